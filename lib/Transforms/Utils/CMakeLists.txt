ethosu_add_library(EthosUTransformUtils MLIR
  Bounds.cpp
  Budget.cpp
  Forms.cpp
  OpUtils.cpp
  Rewrite.cpp
  Tiling.cpp
  WindowCall.cpp
  LINK EthosUDialect EthosUSupport MLIRTransformUtils)
