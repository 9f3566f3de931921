ethosu_add_library(EthosUTosaToEthosU
  Elementwise.cpp
  Convolutions.cpp
  Lowering.cpp
  Movement.cpp
  Reductions.cpp
  Rescale.cpp
  TosaToEthosU.cpp
  Validation.cpp
  Variables.cpp

  DEPENDS EthosUConversionIncGen
  LINK EthosUConversionCommon EthosUTFLDialect MLIRPass
       MLIRQuantDialect MLIRTosaDialect
       MLIRTosaTransforms)

target_precompile_headers(EthosUTosaToEthosU PRIVATE
  <mlir/Dialect/Quant/IR/QuantTypes.h>
  <mlir/Dialect/Tosa/IR/TosaOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/DialectResourceBlobManager.h>
  <mlir/Pass/Pass.h>
  <llvm/Support/FormatVariadic.h>)
