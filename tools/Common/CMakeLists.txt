ethosu_add_library(EthosUToolCommon Output.cpp Progress.cpp)
target_compile_definitions(EthosUToolCommon PRIVATE ETHOSU_VERSION="${PROJECT_VERSION}")
