ethosu_add_library(EthosUPipelines MLIR
  Registration.cpp
  LINK EthosUTFLToEthosU EthosUTransforms MLIRFuncDialect MLIRQuantDialect)
