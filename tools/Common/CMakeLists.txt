ethosu_add_library(EthosUToolCommon Output.cpp)
target_compile_definitions(EthosUToolCommon PRIVATE ETHOSU_VERSION="${PROJECT_VERSION}")
