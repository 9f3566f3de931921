cmake_minimum_required(VERSION 3.25)
project(clients LANGUAGES C CXX)

find_package(EthosU 0.1 REQUIRED)

add_executable(client-c client.c)
target_link_libraries(client-c PRIVATE EthosU::CompilerC EthosU::SimulatorC)

add_executable(client-cxx client.cpp)
target_link_libraries(client-cxx PRIVATE EthosU::Pipelines EthosU::Report)
