find_package(GTest REQUIRED CONFIG)

ethosu_add_unittest(IndexMapTests
  IndexMapTest.cpp
  LINK EthosUDialect)
ethosu_add_unittest(TFLiteTests MLIR
  TFLiteTest.cpp
  LINK EthosUTFLite MLIRParser)
add_subdirectory(Simulator)
add_subdirectory(Hardware)
add_subdirectory(U85)
add_subdirectory(Cascader)
