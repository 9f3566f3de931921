//===- BlockRules.cpp - Which blocks are legal ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockRules.h"

#include "Backend/Common/Model/Errors.h"
#include "Weights.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;

using Kind = OperationKind;

//===----------------------------------------------------------------------===//
// The input buffer
//===----------------------------------------------------------------------===//

/// The channels for which the input buffer is laid out.
static int64_t getBufferDepth(const U85Target &target,
                              const KernelOperation &op) {
  return isReducing(op.kind) ? getSlabDepth(target, op) : op.block.depth;
}

Shape u85::getInputBlock(const U85Target &target, const KernelOperation &op,
                         Shape block) {
  auto getExtent = [&](int64_t outputs, int64_t stride, int64_t kernel) {
    int64_t extent = (outputs - 1) * stride +
                     std::min(kernel, U85Target::subKernelSize) +
                     (op.upscale == Upscale::Nearest);
    return ceilDiv(extent, op.upscale == Upscale::None ? 1 : 2);
  };
  const Window &window = op.window;
  return {getExtent(block.height, window.strideY, window.getDilatedHeight()),
          getExtent(block.width, window.strideX, window.getDilatedWidth()),
          isReducing(op.kind)
              ? std::min(getSlabDepth(target, op), op.ifm.shape.depth)
              : block.depth};
}

/// The input buffer is allocated in these units, whose depth is in bytes. They
/// are of one size, so deeper ones have fewer pixels.
static Shape getAllocationUnit(const U85Target &target,
                               const KernelOperation &op) {
  int64_t bytes = getBufferDepth(target, op) * op.ifm.elementBytes;
  auto pick = [&](Shape shallow, Shape middle, Shape deep) {
    return bytes <= 16 ? shallow : bytes <= 32 ? middle : deep;
  };
  bool isRow = op.microBlock.height == 1 && op.microBlock.width == 4;
  switch (target.config.macs) {
  case 128:
    return pick({1, 2, 16}, {1, 1, 32}, {1, 1, 32});
  case 1024:
    return pick({2, 4, 16}, isRow ? Shape{1, 4, 32} : Shape{2, 2, 32},
                {1, 2, 64});
  case 2048:
    return pick({4, 4, 16}, {2, 4, 32},
                isRow ? Shape{1, 4, 64} : Shape{2, 2, 64});
  default:
    return pick(isRow ? Shape{1, 4, 16} : Shape{2, 2, 16}, {1, 2, 32},
                {1, 1, 64});
  }
}

int64_t u85::getInputBytes(const U85Target &target, const KernelOperation &op,
                           Shape input) {
  Shape unit = getAllocationUnit(target, op);
  return roundUp(input.height, unit.height) * roundUp(input.width, unit.width) *
         roundUp(input.depth * op.ifm.elementBytes, unit.depth);
}

//===----------------------------------------------------------------------===//
// The rules
//===----------------------------------------------------------------------===//

bool u85::suitsMicroBlock(const U85Target &target, const KernelOperation &op) {
  bool isSmall = target.config.macs <= 256;
  if (target.config.macs == 512 || isElementwise(op.kind) ||
      (op.kind == Kind::Rescale && op.accumulators.areWithheld))
    return true;
  // The configurations up to 256 also have a depth of 8; the rest, of 32 or 64.
  bool isSixteenDeep = op.microBlock.depth == 16;
  if (op.kind == Kind::MatMul)
    return !isSixteenDeep;
  if (!isSmall)
    return op.kind == Kind::Conv || isSixteenDeep;
  if (op.kind == Kind::Conv)
    return !isSixteenDeep || (op.ifm.elementBytes == 2 &&
                              op.window.height * op.window.width == 1 &&
                              op.traversal == Traversal::DepthFirst);
  if (isResize(op.kind))
    return true;
  return isSixteenDeep ==
         (op.kind == Kind::Rescale ||
          (op.kind != Kind::ReduceSum && op.ifm.elementBytes == 1));
}

static bool isSingleBlock(const KernelOperation &op) {
  return op.shape.height <= op.block.height &&
         op.shape.width <= op.block.width && op.shape.depth <= op.block.depth;
}

static void checkShape(Checker &check, const KernelOperation &op) {

  constexpr StringLiteral names[] = {"height", "width", "depth"};
  Shape stored = transpose(op.block, op.axisOrder);
  for (auto [axis, name] : enumerate(names)) {
    int64_t size = std::max(op.block[axis], stored[axis]);
    check.require(op.block[axis] > 0 && size <= largestBlock[axis],
                  "B1: block {0} {1} is outside 1..{2}", name, size,
                  largestBlock[axis]);
    int64_t unit = op.microBlock[axis];
    // An operation that does not use the MAC array may have just whole bricks.
    if (axis == 2 && (isElementwise(op.kind) || op.kind == Kind::Rescale))
      unit = std::min(unit, brickDepth);
    check.require(isResize(op.kind) || op.block[axis] % unit == 0,
                  "B2: block {0} {1} is not a multiple of {2}", name,
                  op.block[axis], unit);
  }
  check.require(
      op.shape.depth <= op.block.depth || op.block.depth % brickDepth == 0,
      "B3: block depth {0} is below the OFM's {1}, and not a multiple of 16",
      op.block.depth, op.shape.depth);
  check.require(op.axisOrder == naturalOrder || op.ofm.layout == Layout::NHWC ||
                    stored.depth % brickDepth == 0,
                "B4: the transposed block is {0} deep, which splits a brick",
                stored.depth);
  // Whole bricks and whole micro-blocks can be reversed in any layout and
  // block.
  if (op.reversedAxis == 2 &&
      op.shape.depth % std::max(brickDepth, op.microBlock.depth))
    check.require(
        op.block.depth <= brickDepth && op.ofm.layout == Layout::NHWC,
        "B5: reversing {0} channels needs NHWC and a block at most 16 deep",
        op.shape.depth);
}

static void checkBuffers(Checker &check, const U85Target &target,
                         const KernelOperation &op) {
  int64_t sumBytes = getAccumulatorBytes(op);
  check.require(sumBytes <= target.config.accumulatorBytes,
                "B6: the block's accumulators take {0} bytes of {1}", sumBytes,
                target.config.accumulatorBytes);

  int64_t inputBytes =
      getInputBytes(target, op, getInputBlock(target, op, op.block));
  // A block may be larger than the OFM, but cannot read more than the IFM.
  if (isSingleBlock(op) && (op.kind == Kind::Depthwise || isPool(op.kind)))
    inputBytes = std::min(inputBytes, getInputBytes(target, op, op.ifm.shape));
  check.require(!op.readsIfm() || inputBytes <= target.config.inputBufferBytes,
                "B7: the block's input takes {0} bytes of {1}", inputBytes,
                target.config.inputBufferBytes);

  bool isKept =
      op.accumulators.areWithheld || op.startsFrom(Accumulators::Start::Keep);
  check.require(!isKept || isSingleBlock(op),
                "B9: accumulators can be kept only for a single block");
}

/// A resize holds one row of its input, a brick deep, in a chaining buffer.
static void checkResizeBlock(Checker &check, const U85Target &target,
                             const KernelOperation &op) {
  check.require(op.block.height == 1 && op.block.depth <= brickDepth,
                "B8: the block of a resize is one row, at most 16 deep");
  int64_t columns =
      target.getChainingBufferBytes() / (brickDepth * op.ifm.elementBytes);
  const Sampling &sampling = op.sampling[1];
  check.require((op.block.width - 1) * sampling.step <=
                    (columns - 2) * sampling.divisor,
                "B8: a block {0} wide samples more than {1} columns",
                op.block.width, columns);
}

Error u85::checkBlock(const U85Target &target, const KernelOperation &op) {
  auto [height, width, depth] = op.microBlock;
  if (!is_contained(target.config.microBlocks, op.microBlock))
    return makeError("micro-block: {0} has none of {1}x{2}x{3}",
                     target.getName(), height, width, depth);
  if (!suitsMicroBlock(target, op))
    return makeError("micro-block: this operation cannot run on {0}x{1}x{2}",
                     height, width, depth);
  Checker check;
  checkShape(check, op);
  if (isWindowed(op.kind))
    checkBuffers(check, target, op);
  else if (isResize(op.kind))
    checkResizeBlock(check, target, op);
  return check.getError();
}
