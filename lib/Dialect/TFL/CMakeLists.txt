ethosu_add_library(EthosUTFLDialect MLIR
  GeneratedOps.cpp
  Slicing.cpp
  TFLDialect.cpp
  TFLOps.cpp
  Tensors.cpp
  DEPENDS EthosUTFLIncGen
  LINK MLIRFunctionInterfaces MLIRIR MLIRQuantDialect MLIRSideEffectInterfaces)
