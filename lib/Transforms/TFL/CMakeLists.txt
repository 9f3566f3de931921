ethosu_add_library(EthosUTFLTransforms MLIR
  Entries.cpp
  Evaluate.cpp
  InferShapes.cpp
  QuantizeEdges.cpp
  ResolveShapes.cpp

  DEPENDS EthosUTFLTransformsIncGen
  LINK EthosUTFLDialect MLIRDialect MLIRFuncDialect MLIRPass MLIRQuantDialect)
