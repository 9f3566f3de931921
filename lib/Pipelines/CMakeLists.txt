ethosu_add_library(EthosUPipelines MLIR
  Registration.cpp
  LINK EthosUTFLDialect EthosUTransforms MLIRFuncDialect MLIRQuantDialect)
