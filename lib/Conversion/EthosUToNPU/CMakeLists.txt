ethosu_add_library(EthosUToNPU MLIR
  EthosUToNPU.cpp

  DEPENDS EthosUConversionIncGen
  LINK EthosUTransforms)
