//===- Simplify.cpp - Remove work that need not happen --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplify.h"
#include "Dialect/EthosU/Annotations.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_SIMPLIFY
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
/// Identifies the ops of one block that compute the same value.
struct SameValue : llvm::DenseMapInfo<Operation *> {
  static constexpr auto flags = OperationEquivalence::IgnoreLocations |
                                OperationEquivalence::IgnoreDiscardableAttrs;

  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(
        op, OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue, flags);
  }
  static bool isEqual(Operation *a, Operation *b) {
    for (Operation *op : {a, b})
      if (op == getEmptyKey() || op == getTombstoneKey())
        return a == b;
    return a->getBlock() == b->getBlock() &&
           OperationEquivalence::isEquivalentTo(a, b, flags);
  }
};
} // namespace

constexpr StringLiteral mergeName = "merge-equal-ops";

/// Returns whether it merged any. Upstream's CSE would also merge the host's.
static bool mergeEqualOps(ModuleOp module, const RewriteSet &patterns) {
  AnnotationMover mover;
  IRRewriter rewriter(module.getContext(), &mover);
  llvm::DenseSet<Operation *, SameValue> known;
  bool changed = false;
  for (Operation *op : collectEthosUOps(module)) {
    if (isa<CascadeOp>(op) || op->getNumResults() == 0)
      continue;
    if (auto [first, isNew] = known.insert(op); !isNew) {
      patterns.log(mergeName, op);
      rewriter.replaceOp(op, *first);
      changed = true;
    }
  }
  return changed;
}

/// Fitting has chosen the widths and groups of its ops, so those stay.
static bool isFitted(ModuleOp module, const Backend &backend) {
  return llvm::none_of(collectEthosUOps(module), [&](Operation *op) {
    return backend.findObstacle(op).has_value();
  });
}

namespace {
struct Simplify : ethosu::impl::SimplifyBase<Simplify> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::unique_ptr<Backend> backend = Backend::get(module);
    if (!backend)
      return signalPassFailure();

    auto createSet = [&] {
      return RewriteSet(module, *backend, getArgument(), disabledPatterns);
    };
    // These turn arithmetic on 32 bits back into narrow ops. Each stage ends
    // by itself, and none runs twice.
    RewriteSet stages[] = {createSet(), createSet(), createSet(), createSet(),
                           createSet()};
    auto &[widths, sums, tables, scales, leftovers] = stages;
    // Narrowing comes first, since `fuse-rescale` would undo `narrow-result`.
    simplify::populateRangePatterns(widths);
    simplify::populateWidthPatterns(widths);
    // A sum must take in the scales of its operands before they become tables.
    simplify::populateChainPatterns(sums);
    simplify::populateGainPatterns(sums);
    // A chain must be tabulated before its first link fuses into a producer.
    simplify::populateWideOperandPatterns(tables);
    simplify::populateRescalePatterns(scales);
    simplify::populatePReluPatterns(scales);
    simplify::populateGroupPatterns(scales);
    // A table of int32 is large, so it is the last resort for a scale.
    simplify::populateWideChainPatterns(leftovers);

    RewriteSet patterns = createSet();
    decompose::populateGatherPatterns(patterns);
    simplify::populateMovementPatterns(patterns);
    simplify::populateChainPatterns(patterns);
    simplify::populateIdentityPatterns(patterns);
    simplify::populatePadPatterns(patterns);
    simplify::populateChannelPatterns(patterns);
    backend->populateSimplifyPatterns(patterns);
    // Groups may look alike only once their clamps and pads are fused.
    bool isBeforeFitting = !isFitted(module, *backend);
    if (isBeforeFitting)
      simplify::populateGroupPatterns(patterns);
    bool merges = patterns.declare(mergeName);
    bool transposes = patterns.declare(simplify::transposeName);
    if (failed(patterns.verifyDisabled(stages)))
      return signalPassFailure();

    if (isBeforeFitting)
      for (RewriteSet &stage : stages)
        if (failed(stage.apply()))
          return signalPassFailure();

    // A transpose moves on an estimate of its gain, made before the views fold.
    // Only a gain that comes true earns another round, so none moves for ever.
    auto moveTransposes = [&, before = INT64_MAX]() mutable {
      int64_t now = simplify::countReorderedBytes(module);
      return now < std::exchange(before, now) &&
             simplify::cancelTransposes(module, patterns);
    };
    // A merge opens the way for patterns whose results merge in turn. Each such
    // round goes one layer deeper into two equal networks, and saves little.
    constexpr unsigned mostRounds = 64;
    for (unsigned round = 1;; ++round) {
      if (failed(patterns.apply()))
        return signalPassFailure();
      if (round == mostRounds ||
          !((merges && mergeEqualOps(module, patterns)) ||
            (transposes && moveTransposes())))
        return;
    }
  }
};
} // namespace
