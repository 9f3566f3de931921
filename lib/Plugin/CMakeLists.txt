# The plugin must use the MLIR and LLVM that mlir-opt has loaded. With the shared
# libraries first on the line, the linker takes nothing from their archives.
add_library(EthosUPlugin MODULE Plugin.cpp)
target_link_libraries(EthosUPlugin PRIVATE MLIR LLVM EthosUPipelines)
target_link_options(EthosUPlugin PRIVATE LINKER:--no-undefined)
target_precompile_headers(EthosUPlugin REUSE_FROM EthosUPrecompiled)
set_target_properties(EthosUPlugin PROPERTIES DEFINE_SYMBOL "" INSTALL_RPATH ${LLVM_LIBRARY_DIR})
target_compile_definitions(EthosUPlugin PRIVATE ETHOSU_VERSION="${PROJECT_VERSION}")
ethosu_install(EthosUPlugin C)
