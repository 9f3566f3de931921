//===- MatMul.cpp - Expand matrix products --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A constant operand becomes the weights of a convolution. Otherwise products
// are taken element by element, and summed.
//
//===----------------------------------------------------------------------===//

#include "MatMul.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Transforms/Utils/Budget.h"
#include "Transforms/Utils/WindowCall.h"
#include "WideSum.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

namespace {
/// How many matrices, and rows of each, one multiplication covers.
struct Tile {
  int64_t batches, rows;
};
} // namespace

static Value transposeMatrices(Emitter &emit, Value value) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(getShape(value).size()));
  std::swap(order.back(), order[order.size() - 2]);
  return emit.transpose(value, order);
}

/// The farthest that an element of `operand` is, or can be, from 0.
static int64_t getMagnitude(Operand operand) {
  if (std::optional<ConstantView> constant = ConstantView::get(operand.value)) {
    auto [least, most] =
        std::ranges::minmax(constant->read<int64_t>(operand.getFormat()));
    return std::max(-least, most);
  }
  return getRange(operand).getMagnitude(operand.zeroPoint);
}

//===----------------------------------------------------------------------===//
// Constant operands
//===----------------------------------------------------------------------===//

Value decompose::convolve(const Product &product, Emitter &emit) {
  const auto &[lhs, rhs, channels, output] = product;
  SmallVector<int64_t> shape = product.getResultShape();
  ArrayRef<int64_t> batches = getShape(rhs.value).drop_back(2);
  int64_t depth = product.getDepth(), columns = shape.back();
  Value weights = emit.reshape(
      rhs.value, {llvm::product_of(batches) * columns, 1, 1, depth});

  SmallVector<Piece> pieces;
  for (int64_t batch = 0; batch < llvm::product_of(batches); ++batch) {
    Value rows = lhs.value;
    SmallVector<int64_t> sizes = shape, origin(shape.size(), 0);
    int64_t digits = batch;
    for (size_t axis = batches.size(); axis-- > 0; digits /= batches[axis]) {
      if (batches[axis] == 1)
        continue;
      origin[axis] = digits % batches[axis];
      sizes[axis] = 1;
      if (getShape(rows)[axis] != 1)
        rows = emit.slice(rows, axis, {origin[axis], origin[axis] + 1});
    }
    rows = emit.reshape(rows, {1, 1, getNumElements(rows) / depth, depth});
    Value filter =
        emit.slice(weights, 0, {batch * columns, (batch + 1) * columns});
    pieces.push_back(
        {emit.conv(lhs.with(rows), rhs.with(filter), {}, channels, output),
         IndexMap::getSlice(shape, origin, sizes)});
  }
  return emit.assemble(shape, pieces);
}

//===----------------------------------------------------------------------===//
// Run-time operands
//===----------------------------------------------------------------------===//

/// The NPU broadcasts only one operand, so a tile of several rows needs as many
/// copies of the other. `rowSize` is the number of products for one row.
static Tile chooseTile(int64_t batches, int64_t rows, int64_t rowSize,
                       unsigned productBits) {
  // In units of one product's time. An op also costs flash and compile time.
  constexpr double operationCost = 1500, copyCost = 0.4;
  int64_t maxProducts = (64 << 10) * 8 / productBits;
  Tile best{1, 1};
  double bestCost = INFINITY;
  for (int64_t count = 1; count <= rows; ++count) {
    int64_t room = maxProducts / (count * rowSize);
    if (room == 0)
      break;
    // Strides cannot step through some of the rows of several matrices.
    Tile tile{count == 1 || count == rows ? std::min(room, batches) : 1, count};
    double cost = 2 * operationCost * llvm::divideCeilSigned(rows, count) *
                  llvm::divideCeilSigned(batches, tile.batches);
    if (count > 1)
      cost += copyCost * batches * count * rowSize +
              operationCost * llvm::divideCeilSigned(batches, tile.batches);
    if (cost < bestCost) {
      best = tile;
      bestCost = cost;
    }
  }
  return best;
}

/// `operand` as `B x rows x K`, with `bits`, and stored if its rows are not
/// contiguous, since many operations are going to read it.
static Operand prepare(Emitter &emit, Operand operand,
                       ArrayRef<int64_t> batches, unsigned bits) {
  SmallVector<int64_t> shape(batches);
  ArrayRef<int64_t> matrix = getShape(operand.value).take_back(2);
  if (getBits(operand.value) != bits)
    operand = emit.identity(operand, Output::getPlain(bits));
  if (auto view = operand.value.getDefiningOp<ViewOp>();
      view && !view.isReshape() && !ConstantView::get(view) &&
      (view.getMap().getAxes().empty() ||
       view.getMap().getAxes().back().stride != 1))
    operand.value = emit.copy(view);
  llvm::append_range(shape, matrix);
  return operand.with(
      emit.reshape(emit.broadcast(operand.value, shape),
                   {llvm::product_of(batches), matrix[0], matrix[1]}));
}

/// Products of two bytes span less than 16 bits, but may need a zero point to
/// lie within int16.
static Output getProductOutput(Operand lhs, Operand rhs) {
  SmallVector<int64_t, 4> corners;
  for (int64_t a : {getRange(lhs).min, getRange(lhs).max})
    for (int64_t b : {getRange(rhs).min, getRange(rhs).max})
      corners.push_back((a - lhs.zeroPoint) * (b - rhs.zeroPoint));
  auto [least, most] = std::ranges::minmax(corners);
  Output output = Output::getPlain(16);
  output.stage.zeroPoint =
      std::clamp<int64_t>(0, INT16_MIN - least, INT16_MAX - most);
  return output;
}

/// Sums `axis` of an image of products, which is its width or its depth.
static Value sumAxis(Emitter &emit, Operand products, unsigned axis,
                     const Output &output, hw::Scale scale) {
  if (axis == 3)
    return emit.pool(PoolingKind::ChannelSum, products, {}, output, scale);
  return emit.pool(PoolingKind::Sum, products,
                   {{1, getShape(products.value)[2]}}, output, scale);
}

/// Multiplies `B x M x K` by `B x N x K`, a tile at a time. If `axis` is not 3
/// but 2, that is by `B x K x N`.
static Value sumProducts(Emitter &emit, Operand lhs, Operand rhs, unsigned axis,
                         const Output &output, hw::Scale scale) {
  ArrayRef<int64_t> left = getShape(lhs.value), right = getShape(rhs.value);
  int64_t batches = left[0], rows = left[1], depth = left[2];
  int64_t columns = right[1] * right[2] / depth;
  Output stored = axis == 2 ? getProductOutput(lhs, rhs) : Output::getPlain(32);
  Tile tile = chooseTile(batches, rows, columns * depth, stored.bits);
  SmallVector<int64_t> shape{batches, rows, columns};
  if (Value standIn = Budget::preempt(
          emit, 2 * (batches / tile.batches) * (rows / tile.rows), shape,
          output.bits))
    return standIn;
  SmallVector<Piece> pieces;
  for (int64_t batch = 0; batch < batches; batch += tile.batches) {
    int64_t count = std::min(tile.batches, batches - batch);
    Value matrices =
        emit.reshape(emit.slice(rhs.value, 0, {batch, batch + count}),
                     {count, 1, right[1], right[2]});
    matrices = emit.broadcast(matrices, {count, tile.rows, right[1], right[2]});
    for (int64_t row = 0; row < rows; row += tile.rows) {
      int64_t height = std::min(tile.rows, rows - row);
      Value vectors =
          emit.slice(lhs.value, {batch, row, 0}, {count, height, depth});
      SmallVector<int64_t> image{1, count * height, 1, 1};
      image[axis] = depth;
      Value products = emit.binary(
          BinaryKind::Mul,
          rhs.with(emit.reshape(emit.slice(matrices, 1, {0, height}),
                                {1, count * height, right[1], right[2]})),
          lhs.with(emit.reshape(vectors, image)), stored);
      pieces.push_back({sumAxis(emit, {products, stored.stage.zeroPoint}, axis,
                                output, scale),
                        IndexMap::getSlice(shape, {batch, row, 0},
                                           {count, height, columns})});
    }
  }
  return emit.assemble(shape, pieces);
}

static Value multiplyElements(const Product &product, Rewriter &emit) {
  auto [lhs, rhs, channels, output] = product;
  SmallVector<int64_t> shape = product.getResultShape();
  SmallVector<int64_t> batches(ArrayRef(shape).drop_back(2));
  // With one right operand, the left ones are just more rows.
  int64_t depth = product.getDepth();
  if (getNumElements(rhs.value) == shape.back() * depth) {
    for (Value *value : {&lhs.value, &rhs.value})
      *value = emit.reshape(*value, {getNumElements(*value) / depth, depth});
    batches.clear();
  }
  unsigned bits = std::max(getBits(lhs.value), getBits(rhs.value));
  lhs = prepare(emit, lhs, batches, bits);
  // Narrow products are best summed along the width, since the bus then moves
  // whole rows. That takes enough columns to fill the channels.
  unsigned axis = bits == 8 && shape.back() >= emit.limits.brickDepth &&
                          depth <= emit.limits.kernelArea &&
                          emit.backend.allowsExtensions()
                      ? 2
                      : 3;
  if (axis == 2)
    rhs.value = transposeMatrices(emit, rhs.value);
  rhs = prepare(emit, rhs, batches, bits);
  if (llvm::all_equal(channels) && channels.front().bias == 0)
    return emit.reshape(
        sumProducts(emit, lhs, rhs, axis, output, channels.front().scale),
        shape);
  Value sums = sumProducts(emit, lhs, rhs, axis, Output::getPlain(32), {});
  return emitRescale(emit, emit.reshape(sums, shape), channels, output);
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

bool decompose::hasWeights(const Product &product) {
  return ConstantView::get(product.rhs.value) &&
         (getBits(product.lhs.value) == 8 ||
          getMagnitude(product.rhs) <= maxWeight);
}

static Value multiply(const Product &product, Rewriter &emit) {
  return hasWeights(product) ? convolve(product, emit)
                             : multiplyElements(product, emit);
}

static bool needsWideSums(const Product &product, const hw::Limits &limits) {
  if (getBits(product.lhs.value) == 8 && getBits(product.rhs.value) == 8)
    return false;
  std::optional<int64_t> bias =
      getBiasOfWideSums(product.channels, product.output);
  if (!bias)
    return false;
  int64_t bound = *bias + product.getDepth() * getMagnitude(product.lhs) *
                              getMagnitude(product.rhs);
  bool hasAccumulators = hasWeights(product) && product.output.bits < 32 &&
                         getBits(product.lhs.value) == 16;
  return !llvm::isIntN(hasAccumulators ? limits.sumBits : 32, bound);
}

/// The low and the high byte of an int16 operand, each within -128..128.
static SmallVector<Operand> splitBytes(Emitter &emit, Value value) {
  if (std::optional<ConstantView> constant = ConstantView::get(value)) {
    std::vector<int64_t> low = constant->read<int64_t>(), high = low;
    for (auto [lower, upper] : llvm::zip_equal(low, high)) {
      upper = (upper + 128) >> 8;
      lower -= 256 * upper;
    }
    return {emit.constant(getShape(value), 16, low),
            emit.constant(getShape(value), 16, high)};
  }
  Output plain = Output::getPlain(16);
  value = prepare(emit, value, getShape(value).drop_back(2), 16).value;
  Value high = emit.identity(value, plain, {1, 8});
  auto factors = emit.factors(1, 256);
  return {emit.binary(BinaryKind::Sub, value, high, plain, {}, factors), high};
}

Value decompose::sumByteProducts(
    const Product &product, Emitter &emit, ArrayRef<Operand> bytes,
    int64_t step, function_ref<Value(const Product &)> multiply) {
  int64_t depth = product.getDepth();
  unsigned last = getShape(product.lhs.value).size() - 1;
  auto getTerm = [&](Operand byte, hw::Range range) {
    Value rhs = emit.reshape(byte.value, getShape(product.rhs.value));
    return multiply(
        {product.lhs.with(emit.slice(product.lhs.value, last, range)),
         byte.with(emit.slice(rhs, last, range)),
         {{}},
         Output::getPlain(32)});
  };

  auto [bias, scale] = product.channels.front();
  while (scale.shift > byteSumShifts.max && scale.multiplier % 2 == 0)
    scale = {scale.multiplier / 2, scale.shift - 1};
  if (bytes.size() == 2 && llvm::all_equal(product.channels) && bias == 0 &&
      depth <= step && byteSumShifts.contains(scale.shift) &&
      depth * getMagnitude(product.lhs) * 256 <= 1 << 30) {
    Value low = getTerm(bytes[0], {0, depth});
    return rescaleByteSums(emit, low, getTerm(bytes[1], {0, depth}), scale,
                           product.output);
  }

  WideSum sum(emit);
  for (auto [index, byte] : llvm::enumerate(bytes))
    for (int64_t begin = 0; begin < depth; begin += step)
      sum.add(getTerm(byte, {begin, std::min(begin + step, depth)}), 8 * index);
  return sum.rescale(product.channels, product.output);
}

static Value multiplyWide(const Product &product, Rewriter &emit) {
  auto multiplyPart = [&](const Product &part) { return multiply(part, emit); };
  if (getBits(product.rhs.value) == 8)
    return sumByteProducts(product, emit, product.rhs, 256, multiplyPart);
  return sumByteProducts(product, emit, splitBytes(emit, product.rhs.value),
                         511, multiplyPart);
}

Value decompose::rewriteProduct(MatMulOp op, Emitter &emit,
                                function_ref<Value(const Product &)> multiply) {
  Product product{{op.getLhs(), op.getInput()},
                  {transposeMatrices(emit, op.getRhs()), op.getRhsInput()},
                  op.getChannelScales(),
                  {getBits(op), op.getOutput()}};
  bool swaps = ConstantView::get(op.getLhs()) &&
               !ConstantView::get(op.getRhs()) &&
               llvm::all_equal(product.channels);
  if (swaps) {
    std::swap(product.lhs, product.rhs);
    product.channels.resize(1);
  }
  product.rhs.value = emit.storeConstant(product.rhs.value);
  Value result = multiply(product);
  return swaps ? transposeMatrices(emit, result) : result;
}

static Value expandMatMul(MatMulOp op, Rewriter &emit) {
  return rewriteProduct(op, emit, [&](const Product &product) {
    return needsWideSums(product, emit.limits) ? multiplyWide(product, emit)
                                               : multiply(product, emit);
  });
}

void decompose::populateMatMulPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-matmul", expandMatMul);
}
