ethosu_add_library(EthosUCascader
  Cascade.cpp
  CostModel.cpp
  Explorer.cpp
  Graph.cpp
  Placement.cpp
  Plan.cpp
  Planner.cpp
  Replay.cpp
  Search.cpp
  Skyline.cpp
  Staging.cpp
  Timeline.cpp
  Trace.cpp
  Trail.cpp
  Vacancy.cpp

  LINK EthosUHardware)

# libstdc++ 12's std::stable_sort uses a function that it has itself deprecated.
target_compile_options(EthosUCascader PRIVATE -Wno-deprecated-declarations)
