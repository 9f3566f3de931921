//===- Products.cpp - Matrix products as convolutions ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A U55 multiplies only by encoded weights, but it can encode them itself. A
// byte of a stream holds one of -127..128, so each element of the right operand
// is such a weight plus a constant offset. The convolution reads the left
// operand twice: once for the offsets, and once for the bytes.
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Codec/ByteSlices.h"
#include "Backend/U55/Model/U55Kernels.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/RowOps.h"
#include "Transforms/Decompose/MatMul.h"
#include "Transforms/Utils/Budget.h"
#include "Transforms/Utils/WindowCall.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using namespace ethosu::u55;

/// The most bytes of weights for one convolution, which all need SRAM at once.
constexpr int64_t mostStreamBytes = 12 << 10;

//===----------------------------------------------------------------------===//
// Streams
//===----------------------------------------------------------------------===//

namespace {
/// Builds the tensor that holds the streams of one convolution.
class StreamBuilder {
public:
  StreamBuilder(Emitter &emit, const U55Target &target, int64_t slabDepth,
                int offset)
      : emit(emit), target(target), slabDepth(slabDepth), offset(offset) {}

  void addScales(ArrayRef<uint8_t> records);
  /// `bytes` is `N x K`, for the channels of one core.
  void addWeights(Value bytes);
  Value finish();

  SmallVector<int64_t, 4> lengths;

private:
  void addConstant(ArrayRef<uint8_t> bytes, int64_t count = 1,
                   int64_t stride = 0);
  void addBlocks(Value bytes, hw::Range channels, int64_t blockDepth,
                 hw::Shape real);

  Emitter &emit;
  const U55Target &target;
  int64_t slabDepth;
  int offset;
  SmallVector<Piece> pieces;
  int64_t end = 0;
};
} // namespace

/// Puts `count` copies of `bytes` from the end on, but does not move that.
void StreamBuilder::addConstant(ArrayRef<uint8_t> bytes, int64_t count,
                                int64_t stride) {
  int64_t size = bytes.size();
  Value constant =
      emit.constant({1, size}, 8, llvm::to_vector_of<int64_t>(bytes));
  pieces.push_back({emit.broadcast(constant, {count, size}),
                    IndexMap(end, {count, size}, {stride, 1})});
}

void StreamBuilder::addScales(ArrayRef<uint8_t> records) {
  addConstant(records);
  end += lengths.emplace_back(records.size());
}

/// Adds the blocks that make up `channels` of the padded `bytes`. Of those,
/// only the width and the depth of `real` are not padding.
void StreamBuilder::addBlocks(Value bytes, hw::Range channels,
                              int64_t blockDepth, hw::Shape real) {
  if (channels.empty())
    return;
  int64_t depth = getShape(bytes)[1], count = channels.size() / blockDepth;
  int64_t outputs = target.config.microBlock.depth,
          lanes = target.getLimits().inputLanes;
  IndexMap order(
      channels.begin * depth,
      {count, depth / slabDepth, blockDepth / outputs, slabDepth / lanes,
       outputs, lanes},
      {blockDepth * depth, slabDepth, outputs * depth, lanes, depth, 1});
  int64_t size = blockDepth * depth;
  SmallVector<bool> isReal;
  order.forEachIndex([&](int64_t index) {
    if (std::ssize(isReal) < size)
      isReal.push_back(index / depth < real.width &&
                       index % depth < real.depth);
  });
  std::vector<uint8_t> opening = hw::openByteSlice(isReal, offset, size);
  int64_t stride = opening.size() + size;
  addConstant(opening, count, stride);
  pieces.push_back(
      {emit.view(bytes, {count, size}, order),
       IndexMap(end + opening.size(), {count, size}, {stride, 1})});
  end += count * stride;
}

void StreamBuilder::addWeights(Value bytes) {
  int64_t start = end, channels = getShape(bytes)[0],
          depth = getShape(bytes)[1];
  int64_t padded = roundUp(channels, target.config.microBlock.depth);
  bytes = emit.pad(bytes, {0, 0},
                   {padded - channels, roundUp(depth, slabDepth) - depth},
                   hw::getWeightByte(0));
  // A block with padding among its channels has an opening of its own.
  int64_t blockDepth = encodedBlockDepth / target.getNumCores();
  int64_t whole = llvm::alignDown(channels, blockDepth);
  addBlocks(bytes, {0, whole}, blockDepth, {1, channels, depth});
  addBlocks(bytes, {whole, padded}, padded - whole, {1, channels, depth});

  int64_t last = roundUp(end + 1, U55Target::streamAlignment);
  addConstant(std::vector<uint8_t>(last - end, hw::terminatorByte));
  end = last;
  lengths.push_back(end - start);
}

Value StreamBuilder::finish() {
  constexpr int64_t unit = U55Target::streamAlignment;
  return emit.assemble({1, 1, end / unit, unit}, pieces);
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static int64_t getSlabDepth(Value lhs) {
  return U55Target::getSlabDepth(getBits(lhs) / 8, hw::Traversal::DepthFirst);
}

/// What is left of each element of `rhs` once a byte holds all that it can.
static int getOffset(Operand rhs) {
  return getRange(rhs).min - rhs.zeroPoint - hw::leastByteWeight;
}

static Value encodeBytes(Emitter &emit, Operand rhs) {
  Output output = Output::getPlain(8);

  output.stage.zeroPoint = INT8_MIN - hw::leastByteWeight - getOffset(rhs);
  SmallVector<int64_t, 256> entries;
  for (int index = 0; index < 256; ++index)
    entries.push_back(hw::getWeightByte(hw::leastByteWeight + index));
  output.stage.activation = hw::Activation::Table;
  output.stage.table = emit.table(8, entries);
  return emit.identity(rhs, output);
}

/// Multiplies `M x K` by `N x K`.
static Value convolveMatrix(const Product &product, Rewriter &emit) {
  const auto &[lhs, rhs, channels, output] = product;
  const U55Target &target = getTarget(emit.backend.getSystem());
  int64_t rows = getShape(lhs.value)[0], columns = getShape(rhs.value)[0];
  int64_t depth = product.getDepth(), slab = getSlabDepth(lhs.value),
          padded = roundUp(depth, slab);
  Value twice = emit.concat(
      {emit.pad(lhs.value, {0, 0}, {0, padded - depth}, 0), lhs.value}, 1);
  twice = emit.reshape(twice, {1, 1, rows, padded + depth});

  int64_t most = std::max(encodedBlockDepth, mostStreamBytes / padded);
  int64_t step =
      roundUp(ceilDiv(columns, ceilDiv(columns, most)), encodedBlockDepth);
  int64_t cores = target.getNumCores();
  // All at once, the bytes can take the place of the operand.
  Value bytes = encodeBytes(emit, rhs);
  SmallVector<Value> results;
  for (int64_t first = 0, count = 0; first < columns; first += count) {
    // No core may be left without a channel.
    count = columns - first < step + cores ? columns - first : step;
    std::vector<hw::ChannelScale> own(count, channels.front());
    if (channels.size() > 1)
      own = ArrayRef(channels).slice(first, count);
    StreamBuilder streams(emit, target, slab, getOffset(rhs));
    for (auto [core, records] : llvm::enumerate(target.encodeScales(own))) {
      streams.addScales(records);
      Value some = emit.slice(bytes, {first + int64_t(core), 0},
                              {ceilDiv(count - int64_t(core), cores), depth},
                              {cores, 1});
      streams.addWeights(some);
    }
    results.push_back(EncodedConv2DOp::create(
        emit.getBuilder(), emit.getLoc(),
        emit.getType({1, 1, rows, count}, output.bits), twice, streams.finish(),
        lhs.getFormat(), streams.lengths, encodedBlockDepth,
        /*depthwise=*/false, output.stage));
  }
  return emit.concat(results, 3);
}

/// The unsigned low bytes of int16 values, and their signed high ones.
static std::array<Operand, 2> splitBytes(Emitter &emit, Value value) {
  // Taking half a step away makes natural rounding round down.
  Value high = emit.binary(BinaryKind::Sub, value, emit.scalar(value, 128),
                           Output::getPlain(16), {1, 8});
  Output byte = Output::getPlain(8);
  Value narrowHigh = emit.identity(high, byte);
  byte.stage.isUnsigned = true;
  Value low =
      emit.binary(BinaryKind::Sub, value, high, byte, {}, emit.factors(1, 256));
  return {Operand(low, 0, /*isUnsigned=*/true), narrowHigh};
}

/// Each matrix is finished before the next, so that only its sums have 32 bits.
static Value convolveBytes(const Product &product, Rewriter &emit) {
  if (getBits(product.rhs.value) == 8)
    return convolveMatrix(product, emit);
  // So many products of int16 and a byte fit 32 bits.
  constexpr int64_t step = 256;
  return sumByteProducts(
      product, emit, splitBytes(emit, product.rhs.value), step,
      [&](const Product &part) { return convolveMatrix(part, emit); });
}

static Value convolveMatrices(const Product &product, Rewriter &emit) {
  SmallVector<int64_t> shape = product.getResultShape();
  int64_t depth = product.getDepth(), columns = shape.back();
  // With one right operand, the left ones are just more rows.
  bool isShared = getNumElements(product.rhs.value) == columns * depth;
  ArrayRef<int64_t> batches = ArrayRef(shape).drop_back(2);
  int64_t count = isShared ? 1 : llvm::product_of(batches);
  constexpr int64_t leastOpsEach = 8;
  if (Value standIn = Budget::preempt(emit, leastOpsEach * count, shape,
                                      product.output.bits))
    return standIn;
  auto getMatrices = [&](Value value) {
    SmallVector<int64_t> full(batches);
    llvm::append_range(full, getShape(value).take_back(2));
    if (!isShared)
      value = emit.broadcast(value, full);
    return emit.reshape(value, {getNumElements(value) / depth, depth});
  };
  Value lhs = getMatrices(product.lhs.value),
        rhs = getMatrices(product.rhs.value);
  auto getMatrix = [&](Value matrices, int64_t index) {
    int64_t rows = getShape(matrices)[0] / count;
    return emit.slice(matrices, 0, {index * rows, (index + 1) * rows});
  };
  SmallVector<Value> results;
  for (int64_t index = 0; index < count; ++index)
    results.push_back(convolveBytes({product.lhs.with(getMatrix(lhs, index)),
                                     product.rhs.with(getMatrix(rhs, index)),
                                     product.channels, product.output},
                                    emit));
  return emit.reshape(emit.concat(results, 2), shape);
}

static bool canConvolve(MatMulOp op, const hw::Limits &limits) {
  ArrayRef<int64_t> shape = getShape(op);
  if (ConstantView::get(op.getLhs()) || ConstantView::get(op.getRhs()) ||
      shape.back() < limits.microBlock.depth ||
      llvm::product_of(shape.drop_back()) > limits.extent)
    return false;
  if (getBits(op.getRhs()) == 16)
    return allowsWideSums(op.getChannelScales(), {getBits(op), op.getOutput()});
  int64_t padded =
      roundUp(getShape(op.getLhs()).back(), getSlabDepth(op.getLhs()));
  return padded * encodedBlockDepth <= hw::mostByteWeights &&
         getOffset({op.getRhs(), op.getRhsInput()}) >= hw::leastByteWeight &&
         (getBits(op.getLhs()) == 8 || getBits(op) < 32);
}

static Value convolveProduct(MatMulOp op, Rewriter &emit) {
  if (!canConvolve(op, emit.limits))
    return {};
  auto convolve = [&] {
    return rewriteProduct(op, emit, [&](const Product &product) {
      return convolveMatrices(product, emit);
    });
  };
  // Encoding pays once each weight serves a few rows. From this size on, a
  // trial of the products one by one would only take long, and lose.
  constexpr int64_t clearRows = 16, clearProducts = 1 << 16;
  ArrayRef<int64_t> matrix = getShape(op).take_back(2);
  bool isClear =
      matrix[0] >= clearRows &&
      llvm::product_of(matrix) * getShape(op.getLhs()).back() >= clearProducts;
  return isClear ? convolve() : emit.improve({convolve});
}

void u55::populateProductPatterns(RewriteSet &patterns) {
  patterns.add("convolve-product", convolveProduct);
}
