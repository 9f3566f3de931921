ethosu_add_library(EthosUPipelines MLIR
  Compile.cpp
  Pipeline.cpp
  Registration.cpp

  LINK EthosUCompiledModel EthosUTFLite EthosUTFLToEthosU EthosUToNPU
       EthosUTransforms MLIRFuncDialect MLIRQuantDialect)
