//===- Simplify.cpp - Remove work that need not happen --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplify.h"
#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_SIMPLIFY
#include "EthosU/Transforms/Passes.h.inc"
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

/// Returns whether it merged any. Upstream's CSE would also merge the host's.
static bool mergeEqualOps(ModuleOp module) {
  AnnotationMover mover;
  IRRewriter rewriter(module.getContext(), &mover);
  llvm::DenseSet<Operation *, SameValue> known;
  bool changed = false;
  for (Operation *op : collectEthosUOps(module)) {
    if (isa<CascadeOp, YieldOp>(op))
      continue;
    if (auto [first, isNew] = known.insert(op); !isNew) {
      rewriter.replaceOp(op, *first);
      changed = true;
    }
  }
  return changed;
}

namespace {
struct Simplify : ethosu::impl::SimplifyBase<Simplify> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<hw::System> system = getSystem(module);
    if (failed(system))
      return signalPassFailure();

    RewriteSet rewrites(system->target->getLimits());
    simplify::populateMovementRewrites(rewrites);
    simplify::populateChainRewrites(rewrites);
    simplify::populateIdentityRewrites(rewrites);
    simplify::populatePadRewrites(rewrites);
    simplify::populateChannelRewrites(rewrites);
    simplify::populateSumRewrites(rewrites);
    // A transpose moves on an estimate of its gain, made before the views fold.
    // Only a gain that comes true earns another round, so none moves for ever.
    auto moveTransposes = [&, before = INT64_MAX]() mutable {
      int64_t now = simplify::countReorderedBytes(module);
      return now < std::exchange(before, now) &&
             simplify::cancelTransposes(module);
    };
    do {
      if (failed(rewrites.apply(module)))
        return signalPassFailure();
    } while (mergeEqualOps(module) || moveTransposes());
  }
};
} // namespace
