set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Transforms)
add_public_tablegen_target(EthosUTransformsIncGen)

ethosu_add_library(EthosUTransforms MLIR
  BoundSram/BoundSram.cpp
  BoundSram/Layers.cpp
  BoundSram/Peaks.cpp
  Fit/Fit.cpp
  Fit/Trial.cpp
  Prepare/AttachSystem.cpp
  Prepare/CheckLimits.cpp
  Prepare/SelectOperators.cpp
  Simplify/Chains.cpp
  Simplify/Channels.cpp
  Simplify/Groups.cpp
  Simplify/Identities.cpp
  Simplify/Movement.cpp
  Simplify/Pads.cpp
  Simplify/PRelu.cpp
  Simplify/Ranges.cpp
  Simplify/Rescales.cpp
  Simplify/Simplify.cpp
  Simplify/Transposes.cpp
  Simplify/Widths.cpp
  DEPENDS EthosUTransformsIncGen
  LINK EthosUBackends EthosUTFLDialect MLIRFuncDialect MLIRPass MLIRQuantDialect MLIRTosaDialect)

add_subdirectory(Decompose)
add_subdirectory(Schedule)
add_subdirectory(TFL)
add_subdirectory(Tosa)
add_subdirectory(Utils)
