//===- Rewrite.cpp - Rewrites of ethosu ops -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrite.h"
#include "Budget.h"
#include "Dialect/EthosU/Annotations.h"
#include "Support/PatternLog.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace mlir;
using namespace ethosu;

class RewriteSet::FunctionPattern : public RewritePattern {
public:
  FunctionPattern(RewriteSet &set, StringRef root, Function function)
      : RewritePattern(root, getNextBenefit(set), set.module.getContext()),
        set(set), function(std::move(function)) {}
  FunctionPattern(RewriteSet &set, TypeID interface, Function function)
      : RewritePattern(MatchInterfaceOpTypeTag(), interface,
                       getNextBenefit(set), set.module.getContext()),
        set(set), function(std::move(function)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (set.budget->isSpent())
      return failure();
    Rewriter emit(rewriter, op->getLoc(), set.backend,
                  Choice{op, getDebugName(), set.estimate});
    Attribute kept = op->getDiscardableAttr(keptFormAttrName);
    Value replacement = function(op, emit);
    if (!replacement) {
      if (op->getDiscardableAttr(keptFormAttrName) == kept)
        return failure();
      // `improve` has marked the op as the fastest form.
      rewriter.modifyOpInPlace(op, [] {});
      return success();
    }
    assert(replacement.getType() == op->getResult(0).getType());
    set.log(getDebugName(), op);
    set.budget->chargeRewrite(op);
    rewriter.replaceOp(op, replacement);
    return success();
  }

private:
  /// Each pattern ranks below those before it.
  static PatternBenefit getNextBenefit(RewriteSet &set) {
    return INT16_MAX - set.patterns.getNativePatterns().size();
  }

  const RewriteSet &set;
  Function function;
};

void RewriteSet::insert(StringRef name, StringRef root, Function function) {
  patterns.add<FunctionPattern>(*this, root, std::move(function));
  patterns.getNativePatterns().back()->setDebugName(name);
}

void RewriteSet::insert(StringRef name, TypeID root, Function function) {
  patterns.add<FunctionPattern>(*this, root, std::move(function));
  patterns.getNativePatterns().back()->setDebugName(name);
}

bool RewriteSet::declare(StringLiteral name) {
  declared.push_back(name);
  return !llvm::is_contained(disabled, name);
}

void RewriteSet::log(StringRef name, Operation *op) const {
  if (!isReporting)
    return;
  logPattern(pass, name, [&](raw_ostream &os) {
    os << op->getName() << " -> " << op->getResult(0).getType() << " at "
       << op->getLoc();
  });
}

LogicalResult RewriteSet::verifyDisabled(ArrayRef<RewriteSet> others) const {
  std::set<StringRef> names(declared.begin(), declared.end());
  for (const RewriteSet &other : others)
    names.insert(other.declared.begin(), other.declared.end());
  for (StringRef name : disabled)
    if (!names.contains(name))
      return emitError(module->getLoc())
             << "--" << pass << " cannot switch off '" << name
             << "'; the choices are " << llvm::join(names, ", ");
  return success();
}

LogicalResult RewriteSet::apply() {
  return applyTo(module, limits::npuOperations, /*reports=*/true);
}

LogicalResult RewriteSet::applyToTrial(ModuleOp trial, int64_t mostOps) {
  return applyTo(trial, mostOps, /*reports=*/false);
}

LogicalResult RewriteSet::applyTo(ModuleOp target, int64_t mostOps,
                                  bool reports) {
  if (!frozen)
    frozen.emplace(std::move(patterns));
  AnnotationMover mover;
  Budget own(target, &mover, mostOps);
  llvm::SaveAndRestore scope(budget, &own);
  llvm::SaveAndRestore reporting(isReporting, reports);
  GreedyRewriteConfig config;
  config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
      .setScope(&target.getBodyRegion())
      .setListener(budget);

  // The driver does not revisit an op when one that it looks through changes.
  for (bool changed = true; changed;) {
    SmallVector<Operation *> ops = collectEthosUOps(target);
    // It starts at the back.
    std::ranges::reverse(ops);
    if (failed(applyOpPatternsGreedily(ops, *frozen, config, &changed)))
      return failure();
    if (budget->isSpent())
      return reports ? budget->check() : failure();
  }
  return success();
}

void AnnotationMover::notifyOperationReplaced(Operation *op,
                                              ValueRange replacement) {
  Operation *successor = replacement.front().getDefiningOp();
  if (!isEthosUOp(successor))
    return;
  // A tensor that others already use keeps the name by which they know it.
  bool isShared = llvm::any_of(successor->getUsers(),
                               [&](auto *user) { return user != op; });
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (!isa_and_present<EthosUDialect>(attr.getNameDialect()) &&
        !(isShared && successor->hasAttr(attr.getName())))
      successor->setDiscardableAttr(attr.getName(), attr.getValue());
}
