ethosu_add_library(EthosUHost MLIR
  Export.cpp
  LINK EthosUCommandStream MLIRFuncDialect)
