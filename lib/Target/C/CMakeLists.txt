ethosu_add_library(EthosUCSources
  EntryPoint.cpp
  Export.cpp
  SelfTest.cpp
  TestVector.cpp
  LINK EthosUCompiledModel)
