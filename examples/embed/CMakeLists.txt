# An outside project. After `cmake --install build --prefix PREFIX`:
#   cmake -S examples/embed -B build/embed -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/embed
cmake_minimum_required(VERSION 3.25)
project(ethosu-embed LANGUAGES C CXX)

find_package(EthosU 0.1 REQUIRED)

add_executable(compile-and-run compile-and-run.c)
target_link_libraries(compile-and-run PRIVATE EthosU::CompilerC)

add_executable(partition partition.cpp)
target_link_libraries(partition PRIVATE EthosU::Pipelines EthosU::Host)
