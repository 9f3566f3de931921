ethosu_add_library(EthosUTFLDialect MLIR
  GeneratedOps.cpp
  TFLDialect.cpp
  TFLOps.cpp
  Tensors.cpp
  DEPENDS EthosUTFLIncGen
  LINK MLIRFunctionInterfaces MLIRIR MLIRQuantDialect MLIRSideEffectInterfaces)
