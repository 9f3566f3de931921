# Only the C functions are exported, so that the copy of LLVM inside cannot
# clash with one that the loading process has.
add_library(EthosUSimulatorC SHARED Simulator.cpp)
target_link_libraries(EthosUSimulatorC PRIVATE EthosUSimulator)
target_link_options(EthosUSimulatorC PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)
set_target_properties(EthosUSimulatorC PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
