ethosu_add_library(EthosUTransforms MLIR
  AttachSystem.cpp
  Fit/Arithmetic.cpp
  Fit/Fit.cpp
  Rewrite.cpp
  Simplify/Simplify.cpp

  DEPENDS EthosUTransformsIncGen
  LINK EthosUDialect MLIRFuncDialect MLIRPass MLIRTransformUtils)
