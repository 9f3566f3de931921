set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Conversion)
add_public_tablegen_target(EthosUConversionIncGen)

add_subdirectory(Common)
add_subdirectory(NPUToHost)
add_subdirectory(TFLToEthosU)
add_subdirectory(TosaToEthosU)
