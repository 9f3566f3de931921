ethosu_add_tool(ethosu-run ethosu-run.cpp LINK EthosUToolCommon EthosURawModel EthosUProfile)
