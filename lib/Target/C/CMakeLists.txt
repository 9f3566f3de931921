ethosu_add_library(EthosUCSources
  Export.cpp
  LINK EthosUCompiledModel)
