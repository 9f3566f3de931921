ethosu_add_unittest(SimulatorTests
  ExecutionTest.cpp
  Machine.cpp
  RulesTest.cpp
  LINK EthosUSimulator EthosUSimulatorC)
