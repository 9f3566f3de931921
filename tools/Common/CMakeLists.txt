ethosu_add_library(EthosUToolCommon Output.cpp Progress.cpp Version.cpp)
target_compile_definitions(EthosUToolCommon PRIVATE ETHOSU_VERSION="${PROJECT_VERSION}")
