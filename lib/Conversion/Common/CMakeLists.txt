ethosu_add_library(EthosUConversionCommon MLIR
  Legalizer.cpp
  LINK EthosUDialect)
