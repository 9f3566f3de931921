ethosu_add_library(EthosUNPUDialect MLIR
  Commands.cpp
  NPUAttrs.cpp
  NPUOps.cpp
  Weights.cpp

  DEPENDS EthosUNPUDialectIncGen
  LINK EthosUDialect EthosUSimulator)
