set(LLVM_TARGET_DEFINITIONS NPUOps.td)
mlir_tablegen(NPUDialect.h.inc -gen-dialect-decls -dialect=npu)
mlir_tablegen(NPUDialect.cpp.inc -gen-dialect-defs -dialect=npu)
mlir_tablegen(NPUAttrs.h.inc -gen-attrdef-decls -attrdefs-dialect=npu)
mlir_tablegen(NPUAttrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=npu)
mlir_tablegen(NPUOps.h.inc -gen-op-decls)
mlir_tablegen(NPUOps.cpp.inc -gen-op-defs)
set(LLVM_TARGET_DEFINITIONS NPUInterfaces.td)
mlir_tablegen(NPUInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(NPUInterfaces.cpp.inc -gen-op-interface-defs)
add_public_tablegen_target(EthosUNPUDialectIncGen)

ethosu_add_library(EthosUNPUDialect MLIR
  NPUAttrs.cpp
  NPUOps.cpp
  Weights.cpp

  DEPENDS EthosUNPUDialectIncGen
  LINK EthosUDialect EthosUSimulator)
# Attributes are parsed and printed by a table, not by the generated switches.
set_source_files_properties(NPUAttrs.cpp PROPERTIES COMPILE_OPTIONS -Wno-unused-function)
