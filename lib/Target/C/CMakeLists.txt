ethosu_add_library(EthosUCSources
  Export.cpp
  Micro.cpp
  LINK EthosUCompiledModel)
