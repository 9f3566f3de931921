//===- Registration.cpp - What the tools register -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Pipelines/Registration.h"
#include "Backend/Common/Lowering/Backend.h"
#include "Backend/Common/Lowering/Passes.h"
#include "Conversion/Passes.h"
#include "Dialect/EthosU/EthosUInterfaces.h"
#include "Dialect/TFL/TFLDialect.h"
#include "Transforms/Passes.h"
#include "Transforms/TFL/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;

void ethosu::registerDialects(DialectRegistry &registry) {
  registry.insert<EthosUDialect, func::FuncDialect, quant::QuantDialect,
                  tfl::TFLDialect, tosa::TosaDialect>();
  Backend::registerDialects(registry);
  // What a host compiler has around its TOSA. A dialect costs nothing until a
  // module uses it.
  registry.insert<arith::ArithDialect, linalg::LinalgDialect, math::MathDialect,
                  scf::SCFDialect, tensor::TensorDialect>();
  func::registerInlinerExtension(registry);
}

void ethosu::registerPasses() {
  registerConversionPasses();
  registerTransformsPasses();
  registerCodeGenerationPasses();
  tfl::registerTFLPasses();
  registerPipelines();
}
