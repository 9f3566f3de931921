# Each of these three files lists the generations, whose folders add the rest.
ethosu_add_library(EthosUHardware Targets.cpp)
# The codec and the cost model decide how long a compilation takes, in any build.
target_compile_options(EthosUHardware PRIVATE -O2)
ethosu_add_library(EthosUSimulator Machines.cpp LINK EthosUHardware)
ethosu_add_library(EthosUBackends MLIR Backends.cpp LINK EthosUNetwork MLIRPass)

add_subdirectory(Common)
add_subdirectory(U55)
add_subdirectory(U85)
