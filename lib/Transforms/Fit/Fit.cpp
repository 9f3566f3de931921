//===- Fit.cpp - Rewrite ops into those that the target can run -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/NPUOps.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Passes.h"
#include "Transforms/Schedule/Network.h"
#include "Transforms/Simplify/Simplify.h"
#include "Trial.h"

namespace ethosu {
#define GEN_PASS_DEF_FIT
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// A plan is for the ops as they are, so IR that has one is planned again.
static void discardPlan(ModuleOp module) {
  bool hadPlan = !Network::dissolveCascades(module).empty();
  module.walk([](ComputeOpInterface op) {
    op->removeDiscardableAttr(chainedAttrName);
  });
  if (!hadPlan)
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

constexpr StringLiteral shapeName = "fill-micro-blocks";

/// Goes once from first to last, since an op may follow its producer's choice.
static void chooseShapes(ModuleOp module, const Backend &backend,
                         const RewriteSet &patterns) {
  AnnotationMover mover;
  IRRewriter rewriter(module.getContext(), &mover);
  for (Operation *op : collectEthosUOps(module)) {
    rewriter.setInsertionPoint(op);
    Rewriter emit(rewriter, op->getLoc(), backend);
    Value replacement;
    if (auto compute = dyn_cast<ComputeOpInterface>(op)) {
      replacement = decompose::fillMicroBlocks(compute, emit);
      if (replacement)
        patterns.log(shapeName, op);
    } else if (auto view = dyn_cast<ViewOp>(op);
               view && view.getSource().getDefiningOp<ViewOp>()) {
      replacement = emit.view(view.getSource(), getShape(view), view.getMap());
    }
    if (replacement)
      rewriter.replaceOp(op, replacement);
  }
}

namespace {
struct Fit : ethosu::impl::FitBase<Fit> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }

  LogicalResult run();
};
} // namespace

LogicalResult Fit::run() {
  ModuleOp module = getOperation();
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend)
    return failure();
  RewriteSet expansions(module, *backend, getArgument(), disabledPatterns);
  RewriteSet movements(module, *backend, getArgument(), disabledPatterns);
  backend->populateFitPatterns(expansions, FitStage::Expansion);
  backend->populateFitPatterns(movements, FitStage::Movement);
  simplify::populateLoneOpPatterns(movements);
  Trials trials({&expansions, &movements}, *backend);
  expansions.estimate =
      movements.estimate = [&](Operation *op, const Candidate &form) {
        return trials.estimate(op, form);
      };
  bool reshapes = movements.declare(shapeName);
  if (failed(movements.verifyDisabled()))
    return failure();

  discardPlan(module);
  for (Operation *op : collectEthosUOps(module))
    if (std::optional<std::string> reason = backend->findRefusal(op))
      return op->emitOpError("cannot run on the NPU: ") << *reason;
  if (failed(expansions.apply()) || failed(movements.apply()))
    return failure();
  for (Operation *op : collectEthosUOps(module)) {
    op->removeDiscardableAttr(keptFormAttrName);
    if (std::optional<std::string> obstacle = backend->findObstacle(op))
      return op->emitOpError("does not fit the NPU: ") << *obstacle;
  }

  if (reshapes)
    chooseShapes(module, *backend, movements);
  // With no pattern, this only clears away the views that were left over.
  return RewriteSet(module, *backend, getArgument(), {}).apply();
}
