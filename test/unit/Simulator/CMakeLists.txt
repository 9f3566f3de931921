ethosu_add_unittest(SimulatorTests
  ExecutionTest.cpp
  Bench.cpp
  ProvenGroundTest.cpp
  RulesTest.cpp
  LINK EthosUSimulator EthosUSimulatorC)
