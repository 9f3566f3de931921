set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name TFL)
add_public_tablegen_target(EthosUTFLTransformsIncGen)

ethosu_add_library(EthosUTFLTransforms MLIR
  AdaptToMicro.cpp
  Densify.cpp
  Entries.cpp
  InlineComposites.cpp
  InputShapes.cpp
  QuantizeEdges.cpp
  ResolveShapes.cpp

  DEPENDS EthosUTFLTransformsIncGen
  LINK EthosUDialect EthosUSupport EthosUTFLDialect MLIRDialect MLIRDialectUtils
       MLIRFuncDialect MLIRPass MLIRQuantDialect MLIRTransformUtils)
