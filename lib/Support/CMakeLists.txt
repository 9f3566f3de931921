ethosu_add_library(EthosUSupport Limits.cpp WrongFile.cpp)
