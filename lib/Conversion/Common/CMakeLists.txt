ethosu_add_library(EthosUConversionCommon MLIR
  Host.cpp
  Legalizer.cpp
  Recipes.cpp
  LINK EthosUTransforms)
