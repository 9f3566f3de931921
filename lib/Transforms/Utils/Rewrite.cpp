//===- Rewrite.cpp - Rewrites of ethosu ops -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrite.h"
#include "Budget.h"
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
    Value replacement = function(op, emit);
    if (!replacement)
      return failure();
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

bool ethosu::isSeenByHost(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return !isEthosUOp(user) ||
           (isa<ViewOp, AssembleOp>(user) && isSeenByHost(user->getResult(0)));
  });
}

Value ethosu::skipViews(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>())
    value = view.getSource();
  return value;
}

Value ethosu::getSoleSource(Value value) {
  for (; value.hasOneUse(); value = value.getDefiningOp<ViewOp>().getSource())
    if (!value.getDefiningOp<ViewOp>())
      return value;
  return {};
}

Value ethosu::repeatViews(Emitter &emit, Value value, Value source) {
  auto view = value.getDefiningOp<ViewOp>();
  if (!view)
    return source;
  return emit.view(repeatViews(emit, view.getSource(), source), getShape(view),
                   view.getMap());
}

Operation *ethosu::rebuild(Emitter &emit, Operation *op, ValueRange inputs,
                           Type type) {
  Operation *copy = op->clone();
  copy->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  copy->setOperands(0, inputs.size(), inputs);
  copy->getResult(0).setType(type);
  return emit.getBuilder().insert(copy);
}

ScaledOpInterface ethosu::rebuild(Emitter &emit, ScaledOpInterface op,
                                  const Output &output) {
  auto copy = cast<ScaledOpInterface>(rebuild(
      emit, op, {}, emit.getType(getShape(op->getResult(0)), output.bits)));
  copy.setOutput(output.stage);
  return copy;
}

ComputeOpInterface ethosu::rebuild(Emitter &emit, ComputeOpInterface op,
                                   ValueRange inputs, ArrayRef<int64_t> shape) {
  return cast<ComputeOpInterface>(
      rebuild(emit, op, inputs, getTensorType(op->getResult(0)).clone(shape)));
}

hw::Shape ethosu::getFeatureMapShape(Value value) {
  ArrayRef<int64_t> shape = getShape(value);
  int64_t depth = shape.empty() ? 1 : shape.back();
  int64_t width = shape.size() < 2 ? 1 : shape[shape.size() - 2];
  return {getNumElements(value) / (width * depth), width, depth};
}
