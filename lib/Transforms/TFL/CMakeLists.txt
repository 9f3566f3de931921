ethosu_add_library(EthosUTFLTransforms MLIR
  AdaptToMicro.cpp
  Densify.cpp
  Entries.cpp
  Evaluate.cpp
  Facts.cpp
  InferShapes.cpp
  InlineComposites.cpp
  InputShapes.cpp
  QuantizeEdges.cpp
  ResolveShapes.cpp

  DEPENDS EthosUTFLTransformsIncGen
  LINK EthosUDialect EthosUSupport EthosUTFLDialect MLIRDialect MLIRDialectUtils
       MLIRFuncDialect MLIRPass MLIRQuantDialect MLIRTransformUtils)
