//===- BlockSearch.cpp - The quickest block that fits ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing.h"

using namespace llvm;
using namespace ethosu::u55;
using namespace ethosu::u55::timing;

/// A block's score counts one in this many of its cycles on the ports. Raising
/// it favours blocks that are quick alone, but leaves less room for copies.
constexpr int64_t trafficDivisor = 32;
/// The second traversal is tried if it needs at most this many times the MAC
/// cycles of the first. Raising it may find a quicker block, but takes longer,
/// and admits weight streams with more padding than the estimate assumes.
constexpr double maxTraversalRatio = 1.25;

namespace {
class BlockSearch {
public:
  BlockSearch(const U55Target &target, const KernelOperation &op)
      : target(target), op(op) {}

  void tryTraversal(const OperationModel &model) {
    if (model.getLeastCycles() < bestScore)
      tryDepths(model, model.getEvenCuts(2));
  }
  void tryDepths(const OperationModel &model, ArrayRef<Cut> depths);
  BlockChoice getBest() const { return best; }

private:
  void consider(const Shape &block, Traversal traversal, const Cost &cost);

  const U55Target &target;
  const KernelOperation &op;
  BlockChoice best = {};
  int64_t bestScore = INT64_MAX;
};
} // namespace

void BlockSearch::consider(const Shape &block, Traversal traversal,
                           const Cost &cost) {
  // Among blocks that are nearly as quick, prefer those that stay so when a
  // copy shares the ports: few jobs, which hide more latency, and less traffic.
  int64_t score =
      cost.cycles + stepCycles * cost.numJobs +
      (cost.ports[0].cycles + cost.ports[1].cycles) / trafficDivisor;
  if (score >= bestScore)
    return;
  bestScore = score;
  best = {block, traversal, cost.cycles};
}

void BlockSearch::tryDepths(const OperationModel &model, ArrayRef<Cut> depths) {
  unsigned top = target.getTopBank(op);
  Accumulator accumulator = U55Target::getSafeAccumulator(op);
  auto fits = [&](const Shape &block) {
    return target.getNeededBanks(op, block, model.traversal, accumulator) <=
           top;
  };
  auto heights = model.getEvenCuts(0), widths = model.getEvenCuts(1);
  for (const Cut &z : depths) {
    // The widest block that fits only narrows as the height grows, so the list
    // of widths is trimmed and never searched again.
    ArrayRef<Cut> fitting = widths;
    for (const Cut &y : heights) {
      while (!fitting.empty() &&
             !fits({y.block, fitting.back().block, z.block}))
        fitting = fitting.drop_back();
      for (const Cut &x : fitting)
        consider({y.block, x.block, z.block}, model.traversal,
                 model.getCost(y, x, z));
    }
  }
}

BlockChoice U55Target::chooseBlock(const KernelOperation &op,
                                   const System &system) const {
  BlockSearch search(*this, op);
  OperationModel depthFirst(*this, op, Traversal::DepthFirst, system);
  if (op.kind != OperationKind::Conv) {
    search.tryTraversal(depthFirst);
    return search.getBest();
  }

  // The traversal that pads less goes first, and mostly rules the other out.
  // The other is always tried if no block of the first fits.
  OperationModel partKernel(*this, op, Traversal::PartKernelFirst, system);
  const OperationModel *first = &depthFirst, *second = &partKernel;
  if (second->getLeastCycles() < first->getLeastCycles())
    std::swap(first, second);
  search.tryTraversal(*first);
  if (second->getLeastCycles() <= maxTraversalRatio * first->getLeastCycles() ||
      search.getBest().cycles == 0)
    search.tryTraversal(*second);
  return search.getBest();
}

BlockChoice U55Target::chooseBlockOfDepth(const KernelOperation &op,
                                          int64_t depth,
                                          const System &system) const {
  BlockSearch search(*this, op);
  OperationModel model(*this, op, Traversal::DepthFirst, system);
  // Any block that has all the channels reads them in the same order.
  search.tryDepths(model, op.ofm.shape.depth <= depth
                              ? model.getEvenCuts(2).back()
                              : model.cut(2, depth));
  return search.getBest();
}
