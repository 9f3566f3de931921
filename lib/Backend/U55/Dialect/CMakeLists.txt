set(LLVM_TARGET_DEFINITIONS U55Attrs.td)
mlir_tablegen(U55Attrs.h.inc -gen-attrdef-decls -attrdefs-dialect=npu)
mlir_tablegen(U55Attrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=npu)
set(LLVM_TARGET_DEFINITIONS U55Ops.td)
mlir_tablegen(U55Ops.h.inc -gen-op-decls)
mlir_tablegen(U55Ops.cpp.inc -gen-op-defs)
set(LLVM_TARGET_DEFINITIONS U55Enums.td)
mlir_tablegen(U55Enums.cpp.inc -gen-enum-defs)
add_public_tablegen_target(EthosUU55DialectIncGen)

ethosu_add_library(EthosUU55Dialect MLIR
  U55Extension.cpp
  U55Ops.cpp
  DEPENDS EthosUU55DialectIncGen
  LINK EthosUNPUDialect)
# The npu dialect parses and prints by a table, not by the generated switches.
set_source_files_properties(U55Extension.cpp PROPERTIES COMPILE_OPTIONS -Wno-unused-function)
