ethosu_add_library(EthosUReport
  Summary.cpp
  LINK EthosUPipelines EthosUProfile)
