ethosu_add_library(EthosUTosaTransforms MLIR
  AdoptConstants.cpp
  InferShapes.cpp
  InlineCalls.cpp

  DEPENDS EthosUTransformsIncGen
  LINK EthosUTFLTransforms MLIRArithDialect MLIRTensorDialect MLIRTosaDialect
       MLIRTosaTransforms MLIRTransformUtils)
