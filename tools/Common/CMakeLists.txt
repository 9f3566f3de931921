ethosu_add_library(EthosUToolCommon Output.cpp Progress.cpp Version.cpp
  LINK EthosUHardware)
