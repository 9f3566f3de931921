//===- Rearrangements.cpp - Operators that reorder, repeat and pad --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

//===----------------------------------------------------------------------===//
// Reordering and repeating
//===----------------------------------------------------------------------===//

/// Like Micro, this takes the shape from the result and not from an operand.
static Value lowerReshape(Operation *op, Lowering &lowering) {
  Value input = lowering.getStorage(op->getOperand(0));
  if (!lowering.requireCount(op->getResult(0), getNumElements(input)))
    return {};
  return lowering.reshape(input, getShape(op->getResult(0)));
}

static Value lowerTranspose(TransposeOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  int64_t rank = getShape(input).size();
  SmallVector<int64_t> order =
      lowering.getList(op.getPerm(), rank, "permutation");
  for (int64_t &axis : order)
    axis = lowering.getAxis(axis, rank);
  if (!lowering.requireValid(
          llvm::SmallDenseSet<int64_t>(llvm::from_range, order).size() ==
              order.size(),
          "{0} is not a permutation", describeList(order)))
    return {};
  return lowering.transpose(input, order);
}

static Value lowerReverse(ReverseV2Op op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  ArrayRef<int64_t> shape = getShape(input);
  SmallVector<int64_t> origin(shape.size(), 0), steps(shape.size(), 1);
  for (int64_t named : lowering.getIntegers(op.getAxis(), "list of axes")) {
    unsigned axis = lowering.getAxis(named, shape.size());
    if (lowering.hasRefused())
      return {};
    origin[axis] = shape[axis] - 1;
    steps[axis] = -1;
  }
  return lowering.slice(input, origin, shape, steps);
}

static Value lowerTile(TileOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  ArrayRef<int64_t> sizes = getShape(input);
  SmallVector<int64_t> shape;
  for (auto [size, copies] :
       llvm::zip_equal(sizes, lowering.getList(op.getMultiples(), sizes.size(),
                                               "multiple")))
    shape.push_back(copies * size);
  if (!lowering.requireShape(op, shape))
    return {};
  return tile(lowering, input, shape);
}

static Value lowerBroadcastTo(BroadcastToOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  ArrayRef<int64_t> from = getShape(input), to = getShape(op);
  SmallVector<int64_t> padded(to.size() - std::min(from.size(), to.size()), 1);
  llvm::append_range(padded, from);
  auto fits = [](int64_t size, int64_t full) {
    return size == 1 || size == full;
  };
  if (!lowering.requireValid(std::ranges::equal(padded, to, fits),
                             "it cannot broadcast {0} to {1}",
                             describeList(from), describeList(to)))
    return {};
  return lowering.broadcast(lowering.reshape(input, padded), to);
}

/// The kernels store 0, whatever the zero point.
static Value lowerZerosLike(ZerosLikeOp op, Lowering &lowering) {
  return lowering.constant(
      getShape(op), getSignlessType(op.getInput()).getElementTypeBitWidth(), 0);
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

namespace {
struct Margins {
  SmallVector<int64_t> before, after;
};
} // namespace

/// Reads a pair for each of the `count` axes from `first`, out of `rank`.
static Margins getMargins(Lowering &lowering, Value pairs, size_t rank,
                          size_t first, size_t count) {
  Margins margins{SmallVector<int64_t>(rank, 0), SmallVector<int64_t>(rank, 0)};
  for (auto [index, size] :
       llvm::enumerate(lowering.getList(pairs, 2 * count, "padding")))
    if (lowering.requireValid(size >= 0, "it has a margin of {0}", size))
      (index % 2 ? margins.after : margins.before)[first + index / 2] = size;
  return margins;
}

static SmallVector<int64_t> getPaddedShape(Value input,
                                           const Margins &margins) {
  SmallVector<int64_t> shape(getShape(input));
  for (auto [axis, size] : llvm::enumerate(shape))
    size += margins.before[axis] + margins.after[axis];
  return shape;
}

/// The margins of an operator that pads every axis of its first operand.
static Margins getMargins(Operation *op, Lowering &lowering) {
  size_t rank = getShape(op->getOperand(0)).size();
  Margins margins = getMargins(lowering, op->getOperand(1), rank, 0, rank);
  lowering.requireShape(op->getResult(0),
                        getPaddedShape(op->getOperand(0), margins));
  return margins;
}

/// The stored value of a real 0.
static int64_t getZero(Value tensor) {
  auto type = dyn_cast<quant::UniformQuantizedType>(
      getTensorType(tensor).getElementType());
  return type ? type.getZeroPoint() : 0;
}

/// Pads with the one element of `value`, which is computed at run time.
static Value surround(Lowering &lowering, Value input, const Margins &margins,
                      Value value) {
  size_t rank = getShape(input).size();
  value = lowering.reshape(value, SmallVector<int64_t>(rank, 1));
  for (size_t axis = rank; axis-- > 0;) {
    auto fill = [&](int64_t size) {
      SmallVector<int64_t> shape(getShape(input));
      shape[axis] = size;
      return lowering.broadcast(value, shape);
    };
    SmallVector<Value> pieces{input};
    if (margins.before[axis] != 0)
      pieces.insert(pieces.begin(), fill(margins.before[axis]));
    if (margins.after[axis] != 0)
      pieces.push_back(fill(margins.after[axis]));
    input = lowering.concat(pieces, axis);
  }
  return input;
}

static Value lowerPad(Operation *op, Lowering &lowering) {
  Value input = lowering.getStorage(op->getOperand(0));
  Margins margins = getMargins(op, lowering);
  int64_t value = getZero(op->getResult(0));
  if (Value given = op->getOperands().back();
      isa<PadV2Op>(op) && !isa<NoneType>(given.getType())) {
    Value stored = lowering.getRaw(given, "value").value;
    if (!lowering.requireValid(getNumElements(given) == 1,
                               "it pads with {0} values",
                               getNumElements(given)))
      return {};
    if (!lowering.isConstant(given))
      return surround(lowering, input, margins, stored);
    value = lowering.getIntegers(given, "value").front();
  }
  if (lowering.hasRefused())
    return {};
  return lowering.pad(input, margins.before, margins.after, value);
}

static Value lowerMirrorPad(MirrorPadOp op, Lowering &lowering) {
  Value result = lowering.getStorage(op.getInput());
  Margins margins = getMargins(op, lowering);
  // REFLECT does not repeat the edge.
  int64_t skip = op.getMode() == MirrorMode::Reflect;
  ArrayRef<int64_t> shape = getShape(op.getInput());
  for (auto [before, after, size] :
       llvm::zip_equal(margins.before, margins.after, shape))
    lowering.requireValid(std::max(before, after) + skip <= size,
                          "it mirrors {0} elements of an axis of {1}",
                          std::max(before, after), size);
  if (lowering.hasRefused())
    return {};

  for (auto [axis, size] : llvm::enumerate(shape)) {
    int64_t before = margins.before[axis], after = margins.after[axis];
    auto mirror = [&](int64_t last, int64_t count) {
      SmallVector<int64_t> sizes(getShape(result));
      SmallVector<int64_t> origin(sizes.size(), 0), steps(sizes.size(), 1);
      std::tie(origin[axis], sizes[axis], steps[axis]) =
          std::tuple(last, count, -1);
      return lowering.slice(result, origin, sizes, steps);
    };
    SmallVector<Value> pieces{result};
    if (before != 0)
      pieces.insert(pieces.begin(), mirror(before - 1 + skip, before));
    if (after != 0)
      pieces.push_back(mirror(size - 1 - skip, after));
    result = lowering.concat(pieces, axis);
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Blocks of pixels
//===----------------------------------------------------------------------===//

constexpr const char *indivisible = "its block does not divide the shape {0}";

/// Splits the axes of `input` into `digits`, permutes them, and regroups them.
static Value shuffle(Lowering &lowering, Value input, ArrayRef<int64_t> digits,
                     ArrayRef<int64_t> order, ArrayRef<int64_t> shape) {
  if (!lowering.requireValid(llvm::product_of(digits) == getNumElements(input),
                             indivisible, describeList(getShape(input))))
    return {};
  return lowering.reshape(
      lowering.transpose(lowering.reshape(input, digits), order), shape);
}

static Value lowerDepthToSpace(DepthToSpaceOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  if (!lowering.requireRank(input, 4, "input"))
    return {};
  ArrayRef<int64_t> s = getShape(input);
  int64_t block = op.getBlockSize(), depth = s[3] / block / block;
  return shuffle(lowering, input, {s[0], s[1], s[2], block, block, depth},
                 {0, 1, 3, 2, 4, 5}, {s[0], s[1] * block, s[2] * block, depth});
}

static Value lowerSpaceToDepth(SpaceToDepthOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  if (!lowering.requireRank(input, 4, "input"))
    return {};
  ArrayRef<int64_t> s = getShape(input);
  int64_t block = op.getBlockSize(), rows = s[1] / block,
          columns = s[2] / block;
  return shuffle(lowering, input, {s[0], rows, block, columns, block, s[3]},
                 {0, 1, 3, 2, 4, 5},
                 {s[0], rows, columns, s[3] * block * block});
}

namespace {
/// The operands of SPACE_TO_BATCH_ND or its inverse, as if they had rank 4.
struct Blocking {
  Value input;
  int64_t height, width;
  Margins margins;
};
} // namespace

static Blocking getBlocking(Operation *op, Lowering &lowering) {
  Value input = lowering.getStorage(op->getOperand(0));
  SmallVector<int64_t> shape(getShape(input));
  size_t count = shape.size() == 3 ? 1 : 2;
  SmallVector<int64_t> block =
      lowering.getList(op->getOperand(1), count, "block");
  block.resize(2, 1);
  if (!lowering.requireRank(input, count + 2, "input") ||
      !lowering.requireValid(std::min(block[0], block[1]) > 0,
                             "its block is {0}", describeList(block)))
    return {};
  if (count == 1)
    shape.insert(shape.begin() + 2, 1);
  return {lowering.reshape(input, shape), block[0], block[1],
          getMargins(lowering, op->getOperand(2), 4, 1, count)};
}

/// Undoes the change of rank.
static Value dropWidth(Lowering &lowering, Value value, Value result) {
  if (lowering.hasRefused() || getShape(result).size() == 4 ||
      getShape(value)[2] != 1)
    return value;
  ArrayRef<int64_t> s = getShape(value);
  return lowering.reshape(value, {s[0], s[1], s[3]});
}

static Value lowerSpaceToBatch(SpaceToBatchNdOp op, Lowering &lowering) {
  auto [input, height, width, margins] = getBlocking(op, lowering);
  if (lowering.hasRefused())
    return {};
  SmallVector<int64_t> s = getPaddedShape(input, margins);
  if (!lowering.requireValid(s[1] % height == 0 && s[2] % width == 0,
                             indivisible, describeList(s)))
    return {};
  input = lowering.pad(input, margins.before, margins.after, getZero(op));
  int64_t rows = s[1] / height, columns = s[2] / width;
  Value dealt =
      shuffle(lowering, input, {s[0], rows, height, columns, width, s[3]},
              {2, 4, 0, 1, 3, 5}, {height * width * s[0], rows, columns, s[3]});
  return dropWidth(lowering, dealt, op);
}

static Value lowerBatchToSpace(BatchToSpaceNdOp op, Lowering &lowering) {
  auto [input, height, width, margins] = getBlocking(op, lowering);
  if (lowering.hasRefused())
    return {};
  ArrayRef<int64_t> s = getShape(input);
  int64_t batches = s[0] / height / width;
  SmallVector<int64_t> shape{batches, s[1] * height, s[2] * width, s[3]};
  Value whole =
      shuffle(lowering, input, {height, width, batches, s[1], s[2], s[3]},
              {2, 3, 0, 4, 1, 5}, shape);
  for (auto [axis, size] : llvm::enumerate(shape)) {
    size -= margins.before[axis] + margins.after[axis];
    if (!lowering.requireValid(size > 0, "it crops all of axis {0}", axis))
      return {};
  }
  return dropWidth(lowering, lowering.slice(whole, margins.before, shape), op);
}

void tfl::populateRearrangementPatterns(Patterns &patterns) {
  patterns.add<ReshapeOp>(Integers, "", lowerReshape);
  patterns.add<SqueezeOp>(Integers, "", lowerReshape);
  patterns.add<ExpandDimsOp>(Integers, "", lowerReshape);
  patterns.add<TransposeOp>(Integers, "Constant permutation", lowerTranspose);
  patterns.add<ReverseV2Op>(Integers, "Constant axes", lowerReverse);
  patterns.add<TileOp>(Integers, "Constant multiples", lowerTile);
  patterns.add<BroadcastToOp>(Integers, "", lowerBroadcastTo);
  patterns.add<ZerosLikeOp>(Integers, "It stores 0, whatever the zero point",
                            lowerZerosLike);
  patterns.add<tfl::PadOp>(Integers, "Constant padding", lowerPad);
  patterns.add<PadV2Op>(Integers, "Constant padding", lowerPad);
  patterns.add<MirrorPadOp>(Integers, "Constant padding", lowerMirrorPad);
  patterns.add<DepthToSpaceOp>(Integers, "", lowerDepthToSpace);
  patterns.add<SpaceToDepthOp>(Integers, "", lowerSpaceToDepth);
  patterns.add<SpaceToBatchNdOp>(
      Integers, "Rank 3 or 4; constant block and padding", lowerSpaceToBatch);
  patterns.add<BatchToSpaceNdOp>(
      Integers, "Rank 3 or 4; constant block and crops", lowerBatchToSpace);
}
