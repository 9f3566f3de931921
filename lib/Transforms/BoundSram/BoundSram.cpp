//===- BoundSram.cpp - How much SRAM the goals may take -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Peaks.h"
#include "Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {
#define GEN_PASS_DEF_BOUNDSRAM
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
struct BoundSram : ethosu::impl::BoundSramBase<BoundSram> {
  using Base::Base;
  void runOnOperation() override;
};
} // namespace

void BoundSram::runOnOperation() {
  ModuleOp module = getOperation();
  // The source of a module that has its bounds may be gone.
  if (module->hasAttr(performanceBoundAttrName))
    return;
  FailureOr<hw::System> system = getSystem(module);
  if (failed(system))
    return signalPassFailure();

  bounds::Peaks highest{0, 0};
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    bounds::Peaks peaks = bounds::findPeaks(
        bounds::Network::get(function.front(), *system, preserveInputs));
    highest = {std::max(highest.layerByLayer, peaks.layerByLayer),
               std::max(highest.cascaded, peaks.cascaded)};
  }
  Builder builder(module);
  module->setAttr(performanceBoundAttrName,
                  builder.getI64IntegerAttr(highest.layerByLayer));
  module->setAttr(sizeBoundAttrName,
                  builder.getI64IntegerAttr(highest.cascaded));
}
