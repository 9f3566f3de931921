ethosu_add_tool(ethosu-run
  ethosu-run.cpp
  RunModel.cpp
  RunStream.cpp
  LINK EthosUToolInference EthosUInspection EthosURawModel)
