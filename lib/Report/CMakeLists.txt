ethosu_add_library(EthosUReport
  Summary.cpp
  SupportedOperators.cpp
  LINK EthosUPipelines EthosUProfile)
