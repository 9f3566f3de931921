# What a generation builds on.
ethosu_add_library(EthosULowering MLIR
  KernelSelector.cpp
  Obstacles.cpp
  Overlap.cpp
  Refusals.cpp
  Task.cpp
  LINK EthosUDecompose EthosUNPUDialect)

set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name CodeGeneration)
add_public_tablegen_target(EthosUCodeGenerationIncGen)

# What builds on the generations.
target_sources(EthosUBackends PRIVATE
  CheckExtensions.cpp
  EncodeWeights.cpp
  EthosUToNPU.cpp
  Expansion.cpp
  Prefetch.cpp
  Programs.cpp
  Resident.cpp
  Scoring.cpp
  Synchronize.cpp
  TableSlots.cpp)
add_dependencies(EthosUBackends EthosUCodeGenerationIncGen)
