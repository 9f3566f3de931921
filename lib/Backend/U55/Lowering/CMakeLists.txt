set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name U55)
add_public_tablegen_target(EthosUU55PassesIncGen)

ethosu_add_library(EthosUU55Lowering MLIR
  EncodeWeights.cpp
  EthosUToNPU.cpp
  Expansion.cpp
  Obstacles.cpp
  OperandScaling.cpp
  Overlap.cpp
  Prefetch.cpp
  Refusals.cpp
  Scoring.cpp
  Selection.cpp
  Shallow.cpp
  Sums.cpp
  Synchronize.cpp
  TableSlots.cpp
  U55Backend.cpp
  DEPENDS EthosUU55PassesIncGen
  LINK EthosUDecompose EthosUNetwork EthosUNPUDialect EthosUU55Kernels MLIRPass)
