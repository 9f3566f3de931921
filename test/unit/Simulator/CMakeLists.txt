ethosu_add_unittest(SimulatorTests
  ExecutionTest.cpp
  Machine.cpp
  ProvenGroundTest.cpp
  RulesTest.cpp
  LINK EthosUSimulator EthosUSimulatorC)
