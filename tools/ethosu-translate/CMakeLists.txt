ethosu_add_tool(ethosu-translate MLIR
  ethosu-translate.cpp
  LINK EthosUToolCommon EthosUHost EthosUPipelines EthosUTFLite)
