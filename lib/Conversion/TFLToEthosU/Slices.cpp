//===- Slices.cpp - Operators that join, split and select -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

//===----------------------------------------------------------------------===//
// Joining
//===----------------------------------------------------------------------===//

/// The uint8 kernel rescales in float32, and the int8 one refuses to.
static Value getJoinedInput(Operation *op, Value tensor, Lowering &lowering) {
  Value value = lowering.getRaw(tensor).value, whole = op->getResult(0);
  Type from = getTensorType(tensor).getElementType();
  if (from == getTensorType(whole).getElementType() || from.isInteger() ||
      !(getTypes(tensor) & (Int8 | UInt8)))
    return value;
  Input input = lowering.getInput(tensor);
  Quantization result = lowering.getResult(whole);
  if (Quantization(input) == result ||
      !lowering.require(
          input.isUnsigned,
          "an input has the scale {0:E2} and the zero point {1}, unlike its "
          "result; put a QUANTIZE before it",
          input.scale, input.zeroPoint))
    return value;
  float gain = input.scale * (1 / result.scale);
  return lookUp(lowering, input, result, [&](int64_t x) {
    return roundToInteger((x + input.zeroPoint) * gain -
                          input.zeroPoint * gain) +
           result.zeroPoint;
  });
}

static Value lowerConcatenation(ConcatenationOp op, Lowering &lowering) {
  lowering.require(op.getFusedActivationFunction() == Activation::None,
                   "its fused activation is {0}; make it a separate operator",
                   stringifyActivation(op.getFusedActivationFunction()));
  ArrayRef<int64_t> shape = getShape(op);
  unsigned axis = lowering.getAxis(op.getAxis(), shape.size());
  SmallVector<Value> pieces;
  for (Value tensor : op.getValues()) {
    if (!lowering.requireRank(tensor, shape.size(), "input"))
      return {};
    SmallVector<int64_t> joined(getShape(tensor));
    if (std::exchange(joined[axis], shape[axis]) != 0 &&
        lowering.requireShape(op, joined))
      pieces.push_back(getJoinedInput(op, tensor, lowering));
  }
  if (!lowering.requireValid(!pieces.empty(), "its inputs are all empty"))
    return {};
  return lowering.concat(pieces, axis);
}

static Value lowerPack(PackOp op, Lowering &lowering) {
  SmallVector<Value> pieces;
  for (Value tensor : op.getValues()) {
    SmallVector<int64_t> shape(getShape(tensor));
    unsigned axis = lowering.getAxis(op.getAxis(), shape.size() + 1);
    shape.insert(shape.begin() + axis, op.getValuesCount());
    if (!lowering.requireShape(op, shape))
      return {};
    shape[axis] = 1;
    pieces.push_back(lowering.reshape(lowering.getRaw(tensor).value, shape));
  }
  return lowering.concat(pieces,
                         lowering.getAxis(op.getAxis(), getShape(op).size()));
}

//===----------------------------------------------------------------------===//
// Splitting
//===----------------------------------------------------------------------===//

static SmallVector<Value> split(Lowering &lowering, Value input, unsigned axis,
                                ArrayRef<int64_t> sizes) {
  int64_t whole = getShape(input)[axis];
  auto fits = [&](int64_t size) { return 0 < size && size <= whole; };
  if (!lowering.requireValid(
          llvm::all_of(sizes, fits) && llvm::sum_of(sizes) == whole,
          "it cuts {0} into {1}", whole, describeList(sizes)))
    return {};
  SmallVector<Value> parts;
  int64_t end = 0;
  for (int64_t size : sizes) {
    end += size;
    parts.push_back(lowering.slice(input, axis, {end - size, end}));
  }
  return parts;
}

static SmallVector<Value> lowerSplit(SplitOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getValue());
  unsigned axis = lowering.getAxis(op.getSplitDim(), getShape(input).size());
  if (lowering.hasRefused())
    return {};
  int64_t size = getShape(input)[axis] / op.getNumSplits();
  return split(lowering, input, axis,
               SmallVector<int64_t>(op.getNumSplits(), size));
}

static SmallVector<Value> lowerSplitV(SplitVOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getValue());
  unsigned axis = lowering.getAxis(op.getSplitDim(), getShape(input).size());
  SmallVector<int64_t> sizes =
      lowering.getList(op.getSizeSplits(), op.getNumSplits(), "list of sizes");
  if (lowering.hasRefused())
    return {};
  if (int64_t *rest = llvm::find(sizes, -1); rest != sizes.end())
    *rest = getShape(input)[axis] - llvm::sum_of(sizes) - 1;
  return split(lowering, input, axis, sizes);
}

static SmallVector<Value> lowerUnpack(UnpackOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  SmallVector<int64_t> shape(getShape(input));
  unsigned axis = lowering.getAxis(op.getAxis(), shape.size());
  if (lowering.hasRefused())
    return {};
  shape.erase(shape.begin() + axis);
  return llvm::map_to_vector(
      split(lowering, input, axis, SmallVector<int64_t>(op.getNum(), 1)),
      [&](Value part) { return lowering.reshape(part, shape); });
}

//===----------------------------------------------------------------------===//
// Selecting
//===----------------------------------------------------------------------===//

static Value lowerSlice(SliceOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  ArrayRef<int64_t> shape = getShape(input);
  SmallVector<int64_t> origin =
      lowering.getList(op.getBegin(), shape.size(), "start");
  SmallVector<int64_t> sizes =
      lowering.getList(op.getSize(), shape.size(), "size");
  for (auto [begin, size, whole] : llvm::zip_equal(origin, sizes, shape)) {
    if (size == -1)
      size = whole - begin;
    if (!lowering.requireValid(begin >= 0 && size > 0 && size <= whole - begin,
                               "it takes {0} elements from {1}, out of {2}",
                               size, begin, whole))
      return {};
  }
  return lowering.slice(input, origin, sizes);
}

/// The first index and the count that entry `bit` takes of an axis of `whole`.
static std::pair<int64_t, int64_t> getStridedRange(StridedSliceOp op,
                                                   unsigned bit, int64_t whole,
                                                   int64_t begin, int64_t end,
                                                   int64_t step) {
  int64_t low = step > 0 ? 0 : -1, high = low + whole;
  auto resolve = [&](int64_t index) {
    return std::clamp(index < 0 ? index + whole : index, low, high);
  };
  begin =
      op.getBeginMask() >> bit & 1 ? (step > 0 ? low : high) : resolve(begin);
  if (op.getShrinkAxisMask() >> bit & 1)
    return {begin, step > 0 && begin < whole};
  end = op.getEndMask() >> bit & 1
            ? (step > 0 ? high : low)
            : resolve(op.getOffset() ? begin + end : end);
  return {begin, llvm::divideCeilSigned(end - begin, step)};
}

static Value lowerStridedSlice(StridedSliceOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  int64_t entries = getNumElements(op.getBegin());
  if (!lowering.requireValid(entries < 32, "it has {0} indices", entries))
    return {};
  SmallVector<int64_t> begins =
      lowering.getList(op.getBegin(), entries, "start");
  SmallVector<int64_t> ends = lowering.getList(op.getEnd(), entries, "end");
  SmallVector<int64_t> strides =
      lowering.getList(op.getStrides(), entries, "stride");

  SmallVector<int64_t> sizes(getShape(input));
  int64_t rank = sizes.size(), axis = 0;
  SmallVector<int64_t> origin(rank, 0), steps(rank, 1);
  uint32_t newAxes = op.getNewAxisMask() & ~op.getEllipsisMask() &
                     llvm::maskTrailingOnes<uint32_t>(entries);
  for (int64_t bit = 0; bit < entries; ++bit) {
    if (op.getEllipsisMask() >> bit & 1) {
      int64_t later = entries - bit - 1 - llvm::popcount(newAxes >> bit);
      axis = std::max(axis, rank - later);
    } else if (!(newAxes >> bit & 1)) {
      if (!lowering.requireValid(axis < rank && strides[bit] != 0,
                                 "it indexes axis {0} of {1} with stride {2}",
                                 axis, rank, strides[bit]))
        return {};
      std::tie(origin[axis], sizes[axis]) = getStridedRange(
          op, bit, sizes[axis], begins[bit], ends[bit], strides[bit]);
      if (!lowering.requireValid(sizes[axis] > 0,
                                 "it takes nothing of axis {0}", axis))
        return {};
      steps[axis++] = strides[bit];
    }
  }
  if (!lowering.requireCount(op, ShapedType::getNumElements(sizes)))
    return {};
  return lowering.reshape(lowering.slice(input, origin, sizes, steps),
                          getShape(op));
}

static Value lowerGather(GatherOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getParams());
  ArrayRef<int64_t> shape = getShape(input), layout = getShape(op.getIndices());
  SmallVector<int64_t> indices =
      lowering.getIntegers(op.getIndices(), "list of indices");
  unsigned axis = lowering.getAxis(op.getAxis(), shape.size());
  size_t batchRank =
      op.getBatchDims() + (op.getBatchDims() < 0 ? layout.size() : 0);
  if (!lowering.requireValid(
          batchRank <= std::min<size_t>(axis, layout.size()) &&
              shape.take_front(batchRank) == layout.take_front(batchRank),
          "its inputs do not share {0} batch axes", op.getBatchDims()))
    return {};
  for (int64_t index : indices)
    lowering.requireValid(0 <= index && index < shape[axis],
                          "it takes index {0} of {1}", index, shape[axis]);
  if (!lowering.requireShape(
          op, llvm::to_vector(llvm::concat<const int64_t>(
                  shape.take_front(axis), layout.drop_front(batchRank),
                  shape.drop_front(axis + 1)))))
    return {};

  int64_t batches = llvm::product_of(shape.take_front(batchRank));
  int64_t outer = llvm::product_of(shape.take_front(axis)) / batches;
  input =
      lowering.reshape(input, {batches * outer, shape[axis],
                               llvm::product_of(shape.drop_front(axis + 1))});
  return lowering.reshape(gather(lowering, input, indices, batches),
                          getShape(op));
}

void tfl::populateSlicePatterns(Patterns &patterns) {
  patterns.add<ConcatenationOp>(
      Integers,
      "No fused activation; int8 inputs have the result's quantisation",
      lowerConcatenation);
  patterns.add<PackOp>(Integers, "", lowerPack);
  patterns.add<SplitOp>(Integers, "Constant axis", lowerSplit,
                        /*dataOperand=*/1);
  patterns.add<SplitVOp>(Integers, "Constant axis and sizes", lowerSplitV);
  patterns.add<UnpackOp>(Integers, "", lowerUnpack);
  patterns.add<SliceOp>(Integers, "Constant start and size", lowerSlice);
  patterns.add<StridedSliceOp>(Integers, "Constant start, end and strides",
                               lowerStridedSlice);
  patterns.add<GatherOp>(Integers, "Constant indices", lowerGather);
}
