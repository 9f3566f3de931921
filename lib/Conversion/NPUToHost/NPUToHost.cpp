//===- NPUToHost.cpp - Leaves a module to another compiler ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/Passes.h"
#include "EthosU/Target/Host/Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {
#define GEN_PASS_DEF_DETACHPROGRAMS
#include "Conversion/Passes.h.inc"
} // namespace ethosu

namespace {
struct DetachPrograms : ethosu::impl::DetachProgramsBase<DetachPrograms> {
  void runOnOperation() override {
    if (failed(ethosu::detachPrograms(getOperation())))
      signalPassFailure();
  }
};
} // namespace
