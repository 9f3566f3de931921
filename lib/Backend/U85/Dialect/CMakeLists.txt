set(LLVM_TARGET_DEFINITIONS U85Ops.td)
mlir_tablegen(U85Dialect.h.inc -gen-dialect-decls -dialect=u85)
mlir_tablegen(U85Dialect.cpp.inc -gen-dialect-defs -dialect=u85)
mlir_tablegen(U85Attrs.h.inc -gen-attrdef-decls -attrdefs-dialect=u85)
mlir_tablegen(U85Attrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=u85)
mlir_tablegen(U85Ops.h.inc -gen-op-decls)
mlir_tablegen(U85Ops.cpp.inc -gen-op-defs)
set(LLVM_TARGET_DEFINITIONS U85Enums.td)
mlir_tablegen(U85Enums.cpp.inc -gen-enum-defs)
add_public_tablegen_target(EthosUU85DialectIncGen)

ethosu_add_library(EthosUU85Dialect MLIR
  U85Dialect.cpp
  U85Ops.cpp
  DEPENDS EthosUU85DialectIncGen
  LINK EthosUNPUDialect)
