ethosu_add_library(EthosUTFLTransforms MLIR
  Entries.cpp
  Evaluate.cpp
  Facts.cpp
  InferShapes.cpp
  InputShapes.cpp
  QuantizeEdges.cpp
  ResolveShapes.cpp

  DEPENDS EthosUTFLTransformsIncGen
  LINK EthosUSupport EthosUTFLDialect MLIRDialect MLIRFuncDialect MLIRPass MLIRQuantDialect)
