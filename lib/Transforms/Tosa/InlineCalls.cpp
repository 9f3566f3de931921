//===- InlineCalls.cpp - One graph out of several functions ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Passes.h"
#include "Utils.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Inliner.h"

namespace ethosu {
#define GEN_PASS_DEF_INLINECALLS
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

static bool hasTosa(Region &region) {
  return region
      .walk([](Operation *op) {
        return isTosa(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// The inliner works from the leaves up, so a function that only calls one with
/// TOSA has that by its own turn.
static bool isWanted(const Inliner::ResolvedCall &call) {
  return hasTosa(*call.targetNode->getCallableRegion());
}

namespace {
struct InlineCalls : ethosu::impl::InlineCallsBase<InlineCalls> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    WalkResult search =
        module.walk([](func::CallOp) { return WalkResult::interrupt(); });
    if (!search.wasInterrupted() || !hasTosa(module.getBodyRegion()))
      return markAllAnalysesPreserved();
    InlinerConfig config(/*defaultPipeline=*/nullptr,
                         /*maxInliningIterations=*/1);
    Inliner inliner(
        module, getAnalysis<CallGraph>(), *this, getAnalysisManager(),
        [&](Pass &, OpPassManager &passes, Operation *op) {
          return runPipeline(passes, op);
        },
        config, isWanted);
    if (failed(inliner.doInlining()))
      signalPassFailure();
  }
};
} // namespace
