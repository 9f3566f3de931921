ethosu_add_library(EthosUPipelines MLIR
  Compile.cpp
  Pipeline.cpp
  Registration.cpp

  LINK EthosURaw EthosUTosaImport MLIRParser
       EthosUCompiledModel EthosUTFLite EthosUTFLToEthosU EthosUToNPU
       EthosUTosaToEthosU EthosUTFLTransforms
       EthosUTransforms MLIRFuncDialect MLIRQuantDialect)
