set(LLVM_TARGET_DEFINITIONS TFLBase.td)
mlir_tablegen(TFLDialect.h.inc -gen-dialect-decls -dialect=tfl)
mlir_tablegen(TFLDialect.cpp.inc -gen-dialect-defs -dialect=tfl)
mlir_tablegen(TFLEnums.h.inc -gen-enum-decls)
mlir_tablegen(TFLEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(TFLTypes.h.inc -gen-typedef-decls -typedefs-dialect=tfl)
mlir_tablegen(TFLTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=tfl)
mlir_tablegen(TFLAttributes.h.inc -gen-attrdef-decls -attrdefs-dialect=tfl)
mlir_tablegen(TFLAttributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=tfl)
mlir_tablegen(TFLInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(TFLInterfaces.cpp.inc -gen-op-interface-defs)

set(LLVM_TARGET_DEFINITIONS TFLOps.td)
mlir_tablegen(TFLOps.h.inc -gen-op-decls)
mlir_tablegen(TFLOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(EthosUTFLIncGen)

ethosu_add_library(EthosUTFLDialect MLIR
  Evaluate.cpp
  Facts.cpp
  GeneratedOps.cpp
  InferShapes.cpp
  Slicing.cpp
  TFLDialect.cpp
  TFLOps.cpp
  Tensors.cpp
  DEPENDS EthosUTFLIncGen
  LINK EthosUSupport MLIRDialect MLIRFunctionInterfaces MLIRIR
       MLIRQuantDialect MLIRSideEffectInterfaces)
