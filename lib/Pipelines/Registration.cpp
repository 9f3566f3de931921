//===- Registration.cpp - What the tools register -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Conversion/Passes.h"
#include "EthosU/Dialect/NPU/NPUOps.h"
#include "EthosU/Dialect/TFL/TFLDialect.h"
#include "EthosU/Transforms/Passes.h"
#include "EthosU/Transforms/TFL/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;

void ethosu::registerDialects(DialectRegistry &registry) {
  registry.insert<EthosUDialect, npu::NPUDialect, func::FuncDialect,
                  quant::QuantDialect, tfl::TFLDialect, tosa::TosaDialect>();
}

void ethosu::registerPasses() {
  registerConversionPasses();
  registerTransformsPasses();
  tfl::registerTFLPasses();
  registerPipelines();
}
