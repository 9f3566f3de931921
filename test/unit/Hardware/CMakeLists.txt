ethosu_add_unittest(HardwareTests
  CommandsTest.cpp
  TimingTest.cpp
  WeightsTest.cpp
  LINK EthosUHardware EthosUSimulator)
