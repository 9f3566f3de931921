ethosu_add_library(EthosUNPUToHost MLIR
  NPUToHost.cpp

  DEPENDS EthosUConversionIncGen
  LINK EthosUHost MLIRPass)
