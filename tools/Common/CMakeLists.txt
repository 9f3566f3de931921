ethosu_add_library(EthosUToolCommon Output.cpp Progress.cpp Version.cpp
  LINK EthosUHardware)
ethosu_add_library(EthosUToolInference Inference.cpp
  LINK EthosUCompiledModel EthosUToolCommon)
