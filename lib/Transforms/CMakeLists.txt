ethosu_add_library(EthosUTransforms MLIR
  AttachSystem.cpp

  DEPENDS EthosUTransformsIncGen
  LINK EthosUDialect MLIRFuncDialect MLIRPass MLIRTransformUtils)
