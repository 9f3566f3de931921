//===- ethosu-opt.cpp - Runs passes on MLIR files -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "../Common/Version.h"
#include "EthosU/Pipelines/Registration.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  ethosu::registerDialects(registry);
  ethosu::registerPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  ethosu::addVersion();
  return ethosu::runKeepingOutput(argc, argv, [&](int count, char **arguments) {
    return mlir::MlirOptMain(count, arguments, "Ethos-U pass driver\n",
                             registry);
  });
}
