ethosu_add_library(EthosUTosaToEthosU
  Activations.cpp
  Arithmetic.cpp
  Bounds.cpp
  Convolutions.cpp
  FusedSum.cpp
  Groups.cpp
  Logic.cpp
  Lowering.cpp
  Movement.cpp
  PRelu.cpp
  Reductions.cpp
  Rescale.cpp
  Shifts.cpp
  Tabulation.cpp
  Term.cpp
  TosaToEthosU.cpp
  Validation.cpp

  DEPENDS EthosUConversionIncGen
  LINK EthosUConversionCommon MLIRPass MLIRQuantDialect MLIRTosaDialect
       MLIRTosaTransforms)

target_precompile_headers(EthosUTosaToEthosU PRIVATE
  <mlir/Dialect/Quant/IR/QuantTypes.h>
  <mlir/Dialect/Tosa/IR/TosaOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/DialectResourceBlobManager.h>
  <mlir/Pass/Pass.h>
  <llvm/Support/FormatVariadic.h>)
