ethosu_add_library(EthosUCascader
  Cascade.cpp
  CostModel.cpp
  Graph.cpp
  Placement.cpp
  Plan.cpp
  Planner.cpp
  Replay.cpp
  Search.cpp
  Staging.cpp
  Trace.cpp

  LINK EthosUHardware)
