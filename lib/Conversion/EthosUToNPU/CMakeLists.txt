ethosu_add_library(EthosUToNPU MLIR
  EthosUToNPU.cpp
  TableSlots.cpp

  DEPENDS EthosUConversionIncGen
  LINK EthosUTransforms)
