ethosu_add_library(EthosUTransformUtils MLIR
  Budget.cpp
  Rewrite.cpp
  Tiling.cpp
  WindowCall.cpp
  LINK EthosUDialect EthosUSupport MLIRTransformUtils)
