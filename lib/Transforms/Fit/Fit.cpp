//===- Fit.cpp - Rewrite ops into those that the target can run -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fit.h"
#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_FIT
#include "EthosU/Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
struct Fit : ethosu::impl::FitBase<Fit> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<hw::System> system = getSystem(module);
    if (failed(system))
      return signalPassFailure();
    const hw::Limits &limits = system->target->getLimits();

    RewriteSet rewrites(limits);
    if (failed(rewrites.apply(module)))
      return signalPassFailure();
  }
};
} // namespace
