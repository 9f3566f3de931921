//===- Slices.cpp - Operators that join, split and select -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Folding.h"
#include "Dialect/TFL/Slicing.h"
#include "Patterns.h"
#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

//===----------------------------------------------------------------------===//
// Joining
//===----------------------------------------------------------------------===//

namespace {
/// An input of a concatenation, and its quantisation if that is not the
/// result's.
struct Joined {
  Value value;
  std::optional<Quantization> own;
};
} // namespace

/// The uint8 kernel rescales its inputs, and the int8 one refuses to.
static Joined getJoinedInput(Operation *op, Value tensor, Lowering &lowering) {
  Value value = lowering.getRaw(tensor).value, whole = op->getResult(0);
  Type from = getTensorType(tensor).getElementType();
  if (from == getTensorType(whole).getElementType() || from.isInteger() ||
      !(getTypes(tensor) & (Int8 | UInt8)))
    return {value};
  Quantization input = lowering.getInput(tensor);
  if (input == lowering.getResult(whole))
    return {value};
  lowering.require(
      input.isUnsigned,
      "an input has the scale {0:E2} and the zero point {1}, unlike its "
      "result; put a QUANTIZE before it",
      input.scale, input.zeroPoint);
  return {value, input};
}

/// The kernel does it in float32.
static Value rescale(Lowering &lowering, const Input &input,
                     Quantization result) {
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
  SmallVector<Joined> inputs;
  for (Value tensor : op.getValues()) {
    if (!lowering.requireRank(tensor, shape.size(), "input"))
      return {};
    SmallVector<int64_t> joined(getShape(tensor));
    if (std::exchange(joined[axis], shape[axis]) != 0 &&
        lowering.requireShape(op, joined))
      inputs.push_back(getJoinedInput(op, tensor, lowering));
  }
  if (!lowering.requireValid(!inputs.empty(), "its inputs are all empty"))
    return {};

  SmallVector<Value> pieces;
  for (auto [value, own] : inputs)
    pieces.push_back(
        own ? rescale(lowering, {*own, value}, lowering.getResult(op)) : value);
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
  if (lowering.hasRefused())
    return {};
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

static Value lowerStridedSlice(StridedSliceOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getInput());
  int64_t entries = getNumElements(op.getBegin());
  SmallVector<int64_t> begins =
      lowering.getList(op.getBegin(), entries, "start");
  SmallVector<int64_t> ends = lowering.getList(op.getEnd(), entries, "end");
  SmallVector<int64_t> strides =
      lowering.getList(op.getStrides(), entries, "stride");
  llvm::Expected<Selection> box =
      getSelection(op, getShape(input), begins, ends, strides);
  if (!box)
    lowering.requireValid(false, "{0}", llvm::toString(box.takeError()));
  if (lowering.hasRefused() ||
      !lowering.requireCount(op, ShapedType::getNumElements(box->sizes)))
    return {};
  return lowering.reshape(
      lowering.slice(input, box->origin, box->sizes, box->steps), getShape(op));
}

/// Rows of a constant are a constant, which a later operator may need.
static Value gather(Emitter &emit, Value source, Value indices) {
  return foldToConstant(emit, emit.gather(source, indices));
}

static Value lowerGather(tfl::GatherOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getParams());
  ArrayRef<int64_t> shape = getShape(input), layout = getShape(op.getIndices());
  lowering.requireTypes(op.getIndices(), Int16 | Int32 | Int64,
                        "list of indices");
  Value indices = lowering.getStorage(op.getIndices(), "list of indices");
  unsigned axis = lowering.getAxis(op.getAxis(), shape.size());
  size_t batchRank =
      op.getBatchDims() + (op.getBatchDims() < 0 ? layout.size() : 0);
  if (!lowering.requireValid(
          batchRank <= std::min<size_t>(axis, layout.size()) &&
              shape.take_front(batchRank) == layout.take_front(batchRank),
          "its inputs do not share {0} batch axes", op.getBatchDims()))
    return {};
  for (int64_t index : evaluateConstant(indices).value_or(Column()))
    lowering.requireIndex(index, shape[axis]);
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
  indices =
      lowering.reshape(indices, {batches, getNumElements(indices) / batches});
  return lowering.reshape(
      gather(lowering, input, foldToConstant(lowering, indices)), getShape(op));
}

/// The last axis of `indices` has a position on each of `axes`. Gives the rows
/// that they name, of all those axes taken as one.
static Value flattenIndices(Emitter &emit, Value indices,
                            ArrayRef<int64_t> axes) {
  int64_t count = std::ssize(axes), numRows = getNumElements(indices) / count;
  SmallVector<int64_t> strides;
  for (int64_t axis = 0; axis < count; ++axis)
    strides.push_back(llvm::product_of(axes.drop_front(axis + 1)));
  Value positions = emit.reshape(emit.cast(indices, 32), {1, numRows, count});
  if (count > 1)
    positions =
        emit.reduceRows(ReduceKind::Sum,
                        combineInRange(emit, BinaryKind::Mul, positions,
                                       emit.constant(count, 32, strides)),
                        Output::getPlain(32));
  return foldToConstant(emit, emit.reshape(positions, {1, numRows}));
}

static Value lowerGatherNd(GatherNdOp op, Lowering &lowering) {
  Value input = lowering.getStorage(op.getParams());
  ArrayRef<int64_t> shape = getShape(input), layout = getShape(op.getIndices());
  lowering.requireTypes(op.getIndices(), Int16 | Int32 | Int64,
                        "list of indices");
  Value indices = lowering.getStorage(op.getIndices(), "list of indices");
  size_t count = layout.empty() ? 0 : layout.back();
  if (!lowering.requireValid(0 < count && count <= shape.size(),
                             "it indexes {0} of {1} axes", count,
                             shape.size()) ||
      !lowering.requireShape(op,
                             llvm::to_vector(llvm::concat<const int64_t>(
                                 layout.drop_back(), shape.drop_front(count)))))
    return {};
  for (auto [position, digit] :
       llvm::enumerate(evaluateConstant(indices).value_or(Column())))
    if (!lowering.requireIndex(digit, shape[position % count]))
      return {};
  input = lowering.reshape(input, {1, llvm::product_of(shape.take_front(count)),
                                   llvm::product_of(shape.drop_front(count))});
  return lowering.reshape(
      gather(lowering, input,
             flattenIndices(lowering, indices, shape.take_front(count))),
      getShape(op));
}

/// Each row of the result is one of the updates, or else zeros.
static Value lowerScatterNd(ScatterNdOp op, Lowering &lowering) {
  Value updates = lowering.getStorage(op.getUpdates(), "updates");
  ArrayRef<int64_t> shape = getShape(op), layout = getShape(op.getIndices());
  SmallVector<int64_t> digits =
      lowering.getIntegers(op.getIndices(), "list of indices");
  SmallVector<int64_t> sizes = lowering.getIntegers(op.getShape(), "shape");
  size_t count = layout.empty() ? 0 : layout.back();
  if (!lowering.requireValid(0 < count && count <= shape.size(),
                             "it indexes {0} of {1} axes", count,
                             shape.size()) ||
      !lowering.requireShape(op, sizes))
    return {};
  int64_t numUpdates = digits.size() / count,
          length = llvm::product_of(shape.drop_front(count));
  if (!lowering.requireValid(getNumElements(updates) == numUpdates * length,
                             "it has {0} updates for {1} elements",
                             getNumElements(updates), numUpdates * length))
    return {};

  // A row that no index names takes a row of zeros, which follow the updates.
  int64_t numRows = llvm::product_of(shape.take_front(count));
  auto sources = llvm::to_vector(llvm::seq(numUpdates, numUpdates + numRows));
  for (int64_t update = 0; update < numUpdates; ++update) {
    int64_t row = 0;
    for (auto [digit, size] :
         llvm::zip(ArrayRef(digits).slice(update * count, count), shape)) {
      if (!lowering.requireIndex(digit, size))
        return {};
      row = row * size + digit;
    }
    if (!lowering.require(
            std::exchange(sources[row], update) >= numUpdates,
            "it adds several updates to one place; make its indices differ"))
      return {};
  }
  Value rows = lowering.pad(lowering.reshape(updates, {1, numUpdates, length}),
                            {0, 0, 0}, {0, numRows, 0}, 0);
  return lowering.reshape(
      gather(lowering, rows, lowering.constant({1, numRows}, 32, sources)),
      shape);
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
  patterns.add<tfl::GatherOp>(Integers, {"", "Constant indices"}, lowerGather);
  patterns.add<GatherNdOp>(Integers, {"", "Constant indices"}, lowerGatherNd);
  patterns.add<ScatterNdOp>(Int8 | UInt8 | Int32 | Int64,
                            "Constant shape; constant indices that all differ",
                            lowerScatterNd, /*dataOperand=*/1);
}
