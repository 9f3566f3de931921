cmake_minimum_required(VERSION 3.25)
# -O3 makes MLIR code slower to build and no faster; hot files ask for it themselves.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a release build")
project(ethosu-mlir VERSION 0.1.0 LANGUAGES C CXX)

option(ETHOSU_BUILD_TESTS "Build the unit tests and configure lit" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(FindDependencies)
include(AddEthosU)

add_subdirectory(include/EthosU)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(python)
if(ETHOSU_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
add_subdirectory(docs)
