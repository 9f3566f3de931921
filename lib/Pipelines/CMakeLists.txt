set(LLVM_TABLEGEN_EXE ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen)
set(LLVM_TARGET_DEFINITIONS Options.td)
tablegen(LLVM Options.inc -gen-opt-parser-defs)
add_public_tablegen_target(EthosUOptionsIncGen)

ethosu_embed_text(SelfTest.mlir)
ethosu_add_library(EthosUPipelines MLIR
  CommandLine.cpp
  Compile.cpp
  FirmwareNeeds.cpp
  InvalidOperators.cpp
  Observer.cpp
  Pipeline.cpp
  Registration.cpp
  Remedies.cpp
  SelfTest.cpp

  DEPENDS EthosUOptionsIncGen
  LINK EthosUCSources EthosURaw LLVMOption EthosUTosaImport MLIRParser
       EthosUCompiledModel EthosUTFLite EthosUTFLToEthosU
       EthosUTosaToEthosU EthosUTFLTransforms EthosUTosaTransforms
       EthosUTransforms EthosUNPUToHost MLIRArithDialect MLIRFuncDialect
       MLIRFuncInlinerExtension MLIRLinalgDialect MLIRMathDialect MLIRQuantDialect
       MLIRSCFDialect MLIRTensorDialect)
target_include_directories(EthosUPipelines SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
