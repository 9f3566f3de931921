ethosu_add_library(EthosUDialect MLIR
  Arithmetic.cpp
  CascadeOps.cpp
  Casts.cpp
  CompositeOps.cpp
  ComputeOps.cpp
  Constants.cpp
  Emitter.cpp
  EthosUAttrs.cpp
  EthosUDialect.cpp
  IndexMap.cpp
  LayerOps.cpp
  MovementOps.cpp
  Reciprocal.cpp
  Tabulation.cpp
  Verifiers.cpp

  DEPENDS EthosUDialectIncGen
  LINK EthosUHardware MLIRFunctionInterfaces MLIRInferTypeOpInterface MLIRIR
       MLIRQuantDialect MLIRSideEffectInterfaces)
