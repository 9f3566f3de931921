ethosu_add_unittest(U85Tests
  Bench.cpp
  ExecutionTest.cpp
  OrientationTest.cpp
  RulesTest.cpp
  StreamTest.cpp
  TimingTest.cpp
  WeightsTest.cpp
  LINK EthosUSimulator)
