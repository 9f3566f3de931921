ethosu_add_library(EthosUCSources
  EntryPoint.cpp
  Export.cpp
  LINK EthosUCompiledModel)
