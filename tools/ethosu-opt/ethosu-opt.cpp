//===- ethosu-opt.cpp - Runs passes on MLIR files -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Conversion/Passes.h"
#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Transforms/Passes.h"
#include "EthosU/Transforms/TFL/Passes.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  ethosu::registerDialects(registry);
  ethosu::registerConversionPasses();
  ethosu::registerTransformsPasses();
  ethosu::tfl::registerTFLPasses();
  ethosu::registerPipelines();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Ethos-U pass driver\n", registry));
}
