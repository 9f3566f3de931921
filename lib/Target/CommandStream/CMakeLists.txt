ethosu_add_library(EthosUCommandStream MLIR
  Translation.cpp
  LINK EthosUBackends MLIRTranslateLib)
