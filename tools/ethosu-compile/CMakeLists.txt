ethosu_add_tool(ethosu-compile MLIR
  ethosu-compile.cpp
  LINK EthosUToolInference EthosUReport)
