ethosu_add_library(EthosUCascader
  ArenaSearch.cpp
  BudgetSweep.cpp
  CostModel.cpp
  FreeSpace.cpp
  FreeTimes.cpp
  Graph.cpp
  Placement.cpp
  Plan.cpp
  Planner.cpp
  Replay.cpp
  Route.cpp
  Search.cpp
  Staging.cpp
  StripeOrder.cpp
  Timeline.cpp
  Trace.cpp

  LINK EthosUHardware)

# libstdc++ 12's std::stable_sort uses a function that it has itself deprecated.
target_compile_options(EthosUCascader PRIVATE -Wno-deprecated-declarations)
