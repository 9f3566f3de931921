//===- Rewrite.cpp - Rewrites of ethosu ops -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrite.h"
#include "Budget.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace ethosu;

namespace {
struct FirstMatch : RewritePattern {
  FirstMatch(MLIRContext *context, ArrayRef<RewriteSet::Function> functions,
             const hw::Limits &limits, const Budget &budget)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context),
        functions(functions), limits(limits), budget(budget) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (budget.isSpent())
      return failure();
    Rewriter emit(rewriter, op->getLoc(), limits);
    for (const RewriteSet::Function &function : functions) {
      if (Value replacement = function(op, emit)) {
        assert(replacement.getType() == op->getResult(0).getType());
        rewriter.replaceOp(op, replacement);
        return success();
      }
    }
    return failure();
  }

  ArrayRef<RewriteSet::Function> functions;
  const hw::Limits &limits;
  const Budget &budget;
};
} // namespace

LogicalResult RewriteSet::apply(ModuleOp module) const {
  AnnotationMover mover;
  Budget budget(module, &mover);
  RewritePatternSet patterns(module.getContext());
  patterns.add<FirstMatch>(module.getContext(), functions, limits, budget);
  FrozenRewritePatternSet frozen(std::move(patterns));
  GreedyRewriteConfig config;
  config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
      .setScope(&module.getBodyRegion())
      .setListener(&budget);
  // The driver does not revisit an op when one that it looks through changes.
  for (bool changed = true; changed;) {
    SmallVector<Operation *> ops = collectEthosUOps(module);
    // It starts at the back.
    std::ranges::reverse(ops);
    if (failed(applyOpPatternsGreedily(ops, frozen, config, &changed)) ||
        failed(budget.check()))
      return failure();
  }
  return success();
}

void AnnotationMover::notifyOperationReplaced(Operation *op,
                                              ValueRange replacement) {
  Operation *heir = replacement.front().getDefiningOp();
  if (!isEthosUOp(heir))
    return;
  // A tensor that others already use keeps the name by which they know it.
  bool isShared =
      llvm::any_of(heir->getUsers(), [&](auto *user) { return user != op; });
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (!isa_and_present<EthosUDialect>(attr.getNameDialect()) &&
        !(isShared && heir->hasAttr(attr.getName())))
      heir->setDiscardableAttr(attr.getName(), attr.getValue());
}

bool ethosu::isEthosUOp(Operation *op) {
  return op && isa_and_present<EthosUDialect>(op->getDialect());
}

SmallVector<Operation *> ethosu::collectEthosUOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isEthosUOp(op))
      ops.push_back(op);
  });
  return ops;
}

ComputeOpInterface ethosu::rebuild(Emitter &emit, ComputeOpInterface op,
                                   ValueRange inputs, ArrayRef<int64_t> shape) {
  Operation *copy = op->clone();
  copy->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  copy->setOperands(0, inputs.size(), inputs);
  copy->getResult(0).setType(getTensorType(op->getResult(0)).clone(shape));
  return cast<ComputeOpInterface>(emit.getBuilder().insert(copy));
}
