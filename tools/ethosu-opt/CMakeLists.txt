ethosu_add_tool(ethosu-opt MLIR
  ethosu-opt.cpp
  LINK EthosUToolCommon EthosUPipelines MLIROptLib MLIRTransforms)
