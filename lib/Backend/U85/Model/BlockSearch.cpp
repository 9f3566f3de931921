//===- BlockSearch.cpp - Choose the block of a chain ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockSearch.h"
#include "BlockRules.h"
#include "Timing.h"
#include "Weights.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;

/// A block's score counts one in this many of its cycles on the ports. Raising
/// it favours blocks that are quick alone, but leaves less room for copies.
constexpr int64_t trafficDivisor = 32;
/// And it counts this for each job, since few large ones hide more latency.
constexpr int64_t jobCycles = 4;

/// Whether the buffers hold the block of the windowed `op` with as much to
/// spare as Arm's compiler leaves: a second block for a convolution, and
/// otherwise the input of one more row of micro-blocks.
static bool fitsWithRoom(const U85Target &target, const KernelOperation &op) {
  int64_t copies =
      isPool(op.kind) || op.kind == OperationKind::Depthwise ? 1 : 2;
  if (copies * getAccumulatorBytes(op) > target.config.accumulatorBytes)
    return false;
  Shape block = op.block;
  if (copies == 1)
    block.height += op.microBlock.height;
  return !op.readsIfm() ||
         copies * getInputBytes(target, op, getInputBlock(target, op, block)) <=
             target.config.inputBufferBytes;
}

Traversal u85::chooseTraversal(const U85Target &target, KernelOperation op) {
  op.block = op.microBlock;
  auto getCost = [&](Traversal traversal) {
    op.traversal = traversal;
    if (!suitsMicroBlock(target, op) ||
        (traversal == Traversal::DepthFirst && !fitsWithRoom(target, op)))
      return std::pair(double(INFINITY), int64_t());
    // Among equals, less filler is quicker to decode and smaller to store.
    return std::pair(getMicroBlockCycles(target, op),
                     WeightFormat::get(target, op).getStreamLength());
  };
  return getCost(Traversal::PartKernelFirst) < getCost(Traversal::DepthFirst)
             ? Traversal::PartKernelFirst
             : Traversal::DepthFirst;
}

/// Sizes that cut `size` into even parts, each a multiple of `unit` and at most
/// `most`. The smallest come first, and each is clearly larger than the last.
static SmallVector<int64_t, 16> getEvenCuts(int64_t size, int64_t unit,
                                            int64_t most) {
  SmallVector<int64_t, 16> cuts;
  for (int64_t limit = alignDown(most, unit); limit >= unit;
       limit = alignDown(cuts.back() * 7 / 8, unit))
    cuts.push_back(roundUp(ceilDiv(size, ceilDiv(size, limit)), unit));
  std::ranges::reverse(cuts);
  return cuts;
}

namespace {
class BlockSearch {
public:
  BlockSearch(MutableArrayRef<KernelOperation> chain, const System &system)
      : chain(chain), head(chain.front()), system(system),
        target(getTarget(system)), pointers(make_pointer_range(chain)) {}

  void run();

private:
  void chooseMicroBlock();
  int64_t getMostDepth() const;
  /// How many bricks of the input a chaining buffer holds.
  int64_t getChainingBricks() const {
    return target.getChainingBufferBytes() /
           (brickDepth * head.ifm.elementBytes);
  }
  Shape getStreamingBlock() const;
  Shape getResizeBlock() const;
  Shape searchWindowed();
  void setBlock(const Shape &block) {
    for (KernelOperation &op : chain) {
      op.block = block;
      op.microBlock = head.microBlock;
    }
  }

  MutableArrayRef<KernelOperation> chain;
  KernelOperation &head;
  const System &system;
  const U85Target &target;
  SmallVector<const KernelOperation *, 4> pointers;
};
} // namespace

int64_t BlockSearch::getMostDepth() const {
  if (head.reversedAxis == 2)
    return brickDepth;
  return head.axisOrder[2] == 2 ? largestBlock.depth : largestBlock.width;
}

/// Takes the one that wastes the fewest cycles on padding.
void BlockSearch::chooseMicroBlock() {
  std::optional<std::tuple<double, Shape, Traversal>> best;
  for (const Shape &microBlock : target.config.microBlocks) {
    head.microBlock = microBlock;
    if (head.kind == OperationKind::Conv)
      head.traversal = chooseTraversal(target, head);
    if (!suitsMicroBlock(target, head) || microBlock.depth > getMostDepth())
      continue;
    double cycles = microBlockOutputCycles * chain.size();
    if (isWindowed(head.kind) && head.readsIfm())
      cycles = std::max(cycles, getMicroBlockCycles(target, head));
    for (unsigned axis : {0, 1, 2})
      cycles *= isResize(head.kind) && axis < 2
                    ? 1.0 / microBlock[axis]
                    : ceilDiv(head.shape[axis], microBlock[axis]);
    if (!best || cycles < std::get<double>(*best))
      best = {cycles, microBlock, head.traversal};
  }
  assert(best && "every operation has a micro-block that is one brick deep");
  std::tie(std::ignore, head.microBlock, head.traversal) = *best;
}

/// Whether an input of more than one element is broadcast along `axis`.
static bool broadcasts(const KernelOperation &op, unsigned axis) {
  return any_of(op.getInputs(), [&](const Operand *input) {
    return input->shape.getNumElements() > 1 &&
           input->shape[axis] < op.shape[axis];
  });
}

/// An elementwise operation has no buffer to fit. Like Arm's compiler, this
/// makes a block about as large as the output buffer, and keeps the bricks that
/// are broadcast along the channels or the rows within a chaining buffer.
Shape BlockSearch::getStreamingBlock() const {
  // Longer runs of channels gain the bus nothing.
  constexpr int64_t mostDepth = 128;
  const Shape &unit = head.microBlock;
  int64_t depthUnit = std::max(unit.depth, brickDepth);
  Shape block = unit, largest = largestBlock;
  block.depth = std::min(roundUp(head.shape.depth, depthUnit), mostDepth);
  int64_t elements = std::max<int64_t>(2048, 4 * target.config.macs) /
                     chain.back().ofm.elementBytes;

  int64_t bricks = getChainingBricks();
  if (broadcasts(head, 2)) {
    elements = std::min(elements, bricks * block.depth);
  } else if (broadcasts(head, 0)) {
    int64_t rowElements = bricks / unit.height * brickDepth;
    block.depth = std::clamp<int64_t>(
        alignDown(rowElements / unit.width, depthUnit), depthUnit, block.depth);
    largest.width =
        std::clamp(rowElements / block.depth, unit.width, largest.width);
  }
  for (unsigned axis : {1, 0}) {
    int64_t most = std::clamp(elements / block.getNumElements() * unit[axis],
                              unit[axis], largest[axis]);
    block[axis] = getEvenCuts(head.shape[axis], unit[axis], most).back();
  }
  return block;
}

Shape BlockSearch::getResizeBlock() const {
  auto [divisor, step, offset] = head.sampling[1];
  int64_t most = std::min((getChainingBricks() - 2) * divisor / step + 1,
                          largestBlock.width);
  int64_t unit = std::min(head.microBlock.width, most);
  return {1, getEvenCuts(head.shape.width, unit, most).back(), brickDepth};
}

Shape BlockSearch::searchWindowed() {
  const Shape &unit = head.microBlock;
  auto heights =
      getEvenCuts(head.shape.height, unit.height, largestBlock.height);
  auto widths = getEvenCuts(head.shape.width, unit.width, largestBlock.width);
  auto depths = getEvenCuts(head.shape.depth, std::max(unit.depth, brickDepth),
                            getMostDepth());
  // Arm's compiler lets a product's only block end inside any brick but the
  // first.
  if (head.kind == OperationKind::Conv || head.kind == OperationKind::MatMul)
    depths.back() = std::clamp(roundUp(head.shape.depth, unit.depth),
                               brickDepth, depths.back());

  // The smallest is always legal, even where it leaves no room to spare.
  Shape best{unit.height, unit.width, depths.front()};
  int64_t bestScore = INT64_MAX;
  for (int64_t depth : depths) {
    auto fits = [&](int64_t height, int64_t width) {
      head.block = {height, width, depth};
      return fitsWithRoom(target, head);
    };
    // The widest block that fits only narrows as the height grows.
    ArrayRef<int64_t> fitting = widths;
    for (auto [index, height] : enumerate(heights)) {
      while (!fitting.empty() && !fits(height, fitting.back()))
        fitting = fitting.drop_back();
      if (fitting.empty())
        break;
      // A block that could be taller reads its weights and its halo more often.
      if (index + 1 < heights.size() &&
          fits(heights[index + 1], fitting.back()) && index > 0)
        continue;
      setBlock({height, fitting.back(), depth});
      Cost cost = estimateCost(pointers, system);
      int64_t score =
          cost.cycles + jobCycles * cost.numJobs +
          (cost.ports[0].cycles + cost.ports[1].cycles) / trafficDivisor;
      if (score < bestScore)
        std::tie(best, bestScore) = std::pair(head.block, score);
    }
  }
  return best;
}

void BlockSearch::run() {
  chooseMicroBlock();
  setBlock(isWindowed(head.kind) ? searchWindowed()
           : isResize(head.kind) ? getResizeBlock()
                                 : getStreamingBlock());
}

void u85::chooseBlock(MutableArrayRef<KernelOperation> chain,
                      const System &system) {
  BlockSearch(chain, system).run();
}
