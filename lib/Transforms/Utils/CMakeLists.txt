ethosu_add_library(EthosUTransformUtils MLIR
  Bounds.cpp
  Budget.cpp
  Forms.cpp
  Rewrite.cpp
  Tiling.cpp
  WindowCall.cpp
  LINK EthosUDialect EthosUSupport MLIRTransformUtils)
