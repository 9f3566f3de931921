ethosu_add_unittest(CascaderTests
  PlanTest.cpp
  SearchTest.cpp
  LINK EthosUU55Kernels)
