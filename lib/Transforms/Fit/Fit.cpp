//===- Fit.cpp - Rewrite ops into those that the target can run -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fit.h"
#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/EthosU/Deployment.h"
#include "EthosU/Transforms/Network.h"
#include "EthosU/Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_FIT
#include "EthosU/Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// A plan is for the ops as they are, so IR that has one is planned again.
static void discardPlan(ModuleOp module) {
  if (Network::dissolveCascades(module).empty())
    return;
  module->removeAttr(separateIoAttrName);
  module->removeAttr(cop2AttrName);
  module.walk([](Operation *op) {
    op->removeDiscardableAttr(scheduleAttrName);
    op->removeDiscardableAttr(buffersAttrName);
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      for (unsigned i = 0; i < function.getNumArguments(); ++i)
        function.removeArgAttr(i, bufferAttrName);
  });
}

/// Goes once from first to last, since an op may follow its producer's choice.
static void chooseShapes(ModuleOp module, const hw::Limits &limits) {
  AnnotationMover mover;
  IRRewriter rewriter(module.getContext(), &mover);
  for (Operation *op : collectEthosUOps(module)) {
    rewriter.setInsertionPoint(op);
    Rewriter emit(rewriter, op->getLoc(), limits);
    Value replacement;
    if (auto compute = dyn_cast<ComputeOpInterface>(op))
      replacement = fit::fillMicroBlocks(compute, emit);
    else if (auto view = dyn_cast<ViewOp>(op);
             view && view.getSource().getDefiningOp<ViewOp>())
      replacement = emit.view(view.getSource(), getShape(view), view.getMap());
    if (replacement)
      rewriter.replaceOp(op, replacement);
  }
}

namespace {
struct Fit : ethosu::impl::FitBase<Fit> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<hw::System> system = getSystem(module);
    if (failed(system))
      return signalPassFailure();
    const hw::Limits &limits = system->target->getLimits();
    discardPlan(module);

    RewriteSet rewrites(limits);
    fit::populateArgMaxRewrites(rewrites);
    fit::populateSumRewrites(rewrites);
    fit::populateElementwiseRewrites(rewrites);
    fit::populateMatMulRewrites(rewrites);
    fit::populatePadRewrites(rewrites);
    fit::populateReduceRewrites(rewrites);
    fit::populateResizeRewrites(rewrites);
    fit::populateSoftmaxRewrites(rewrites);
    fit::populateTransposeConvRewrites(rewrites);
    fit::populateWindowRewrites(rewrites);
    if (failed(rewrites.apply(module)))
      return signalPassFailure();
    // Only now is it known which views are left for a copy to carry out.
    fit::populateShuffleRewrites(rewrites);
    if (failed(rewrites.apply(module)))
      return signalPassFailure();
    for (Operation *op : collectEthosUOps(module))
      if (failed(fit::verifyNative(op, limits)))
        return signalPassFailure();

    chooseShapes(module, limits);
    // This clears away the views that were left over.
    if (failed(RewriteSet(limits).apply(module)))
      return signalPassFailure();
  }
};
} // namespace
