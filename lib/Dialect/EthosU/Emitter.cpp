//===- Emitter.cpp - A concise builder of ethosu ops ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "Arithmetic.h"
#include "CompositeOps.h"
#include "ComputeOps.h"
#include "Constants.h"
#include "LayerOps.h"
#include "MovementOps.h"
#include "PointwiseOps.h"

using namespace mlir;
using namespace ethosu;

WindowOptions WindowOptions::get(WindowOpInterface op) {
  ArrayRef<int64_t> padding = op.getPadding();
  return {op.getWindow(),
          {padding[0], padding[1], padding[2], padding[3]},
          op.getUpscale()};
}

RankedTensorType Emitter::getType(Ints shape, unsigned bits) {
  return RankedTensorType::get(shape, builder.getIntegerType(bits));
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

static std::vector<uint8_t> pack(ArrayRef<int64_t> values, unsigned bits) {
  std::vector<uint8_t> bytes;
  bytes.reserve(values.size() * bits / 8);
  for (int64_t value : values)
    for (unsigned bit = 0; bit < bits; bit += 8)
      bytes.push_back(value >> bit);
  return bytes;
}

Value Emitter::constant(Ints shape, unsigned bits, Ints values) {
  if (llvm::all_equal(values))
    values = values.take_front();
  return constant(getElementsAttr(getType(shape, bits), pack(values, bits)));
}

Value Emitter::constant(ElementsAttr data) {
  return ConstantOp::create(builder, loc, data.getType(), data);
}

Value Emitter::scalar(Value like, int64_t value) {
  return constant(SmallVector<int64_t>(getShape(like).size(), 1), getBits(like),
                  value);
}

DenseIntElementsAttr Emitter::table(unsigned bits, Ints entries) {
  std::vector<uint8_t> bytes = pack(entries, bits);
  return llvm::cast<DenseIntElementsAttr>(DenseElementsAttr::getFromRawBuffer(
      getType(std::ssize(entries), bits),
      {reinterpret_cast<const char *>(bytes.data()), bytes.size()}));
}

Value Emitter::storeConstant(Value value) {
  std::optional<ConstantView> view = ConstantView::get(value);
  if (!view || view->map.isIdentity())
    return value;
  return constant(getElementsAttr(getTensorType(value), view->readBytes()));
}

OperandScalingAttr Emitter::factors(uint32_t lhs, uint32_t rhs) {
  return builder.getAttr<OperandScalingAttr>(hw::OperandScaling::Factors, lhs,
                                             rhs);
}

//===----------------------------------------------------------------------===//
// Data movement
//===----------------------------------------------------------------------===//

Value Emitter::view(Value source, Ints shape, const IndexMap &map) {
  return builder.createOrFold<ViewOp>(loc, getTensorType(source).clone(shape),
                                      source, map);
}

Value Emitter::reshape(Value source, Ints shape) {
  if (getShape(source) == shape)
    return source;
  return view(source, shape, IndexMap::getIdentity(getNumElements(source)));
}

Value Emitter::slice(Value source, Ints origin, Ints sizes, Ints steps) {
  return view(source, sizes,
              IndexMap::getSlice(getShape(source), origin, sizes, steps));
}

Value Emitter::slice(Value source, unsigned axis, hw::Range range) {
  SmallVector<int64_t> sizes(getShape(source)), origin(sizes.size(), 0);
  origin[axis] = range.begin;
  sizes[axis] = range.size();
  return slice(source, origin, sizes);
}

Value Emitter::transpose(Value source, Ints permutation) {
  Ints shape = getShape(source);
  auto permuted =
      llvm::map_to_vector(permutation, [&](int64_t i) { return shape[i]; });
  return view(source, permuted, IndexMap::getTranspose(shape, permutation));
}

Value Emitter::broadcast(Value source, Ints shape) {
  SmallVector<int64_t> steps;
  for (int64_t size : getShape(source))
    steps.push_back(size != 1);
  return slice(source, SmallVector<int64_t>(shape.size(), 0), shape, steps);
}

Value Emitter::bitcast(Value source, Ints shape, unsigned bits) {
  return BitcastOp::create(builder, loc, getType(shape, bits), source);
}

Value Emitter::assemble(Ints shape, ArrayRef<Piece> pieces) {
  Value first = pieces.front().value;
  if (pieces.size() == 1 && pieces.front().map.isIdentity())
    return reshape(first, shape);
  SmallVector<Value> values;
  SmallVector<Attribute> maps;
  for (const Piece &piece : pieces) {
    values.push_back(piece.value);
    maps.push_back(builder.getAttr<MapAttr>(piece.map));
  }
  return AssembleOp::create(builder, loc, getTensorType(first).clone(shape),
                            values, builder.getArrayAttr(maps));
}

Value Emitter::concat(ArrayRef<Value> values, unsigned axis) {
  SmallVector<int64_t> shape(getShape(values.front()));
  SmallVector<int64_t> origin(shape.size(), 0);
  for (Value value : values.drop_front())
    shape[axis] += getShape(value)[axis];
  SmallVector<Piece> pieces;
  for (Value value : values) {
    pieces.push_back(
        {value, IndexMap::getSlice(shape, origin, getShape(value))});
    origin[axis] += getShape(value)[axis];
  }
  return assemble(shape, pieces);
}

//===----------------------------------------------------------------------===//
// Compute ops
//===----------------------------------------------------------------------===//

static SmallVector<int64_t>
getWindowResultShape(Value input, const WindowOptions &options, int64_t depth) {
  ArrayRef<int64_t> shape = getShape(input);
  const auto &[window, padding, upscale] = options;
  int64_t factor = upscale == hw::Upscale::None ? 1 : 2;
  int64_t height = shape[1] * factor + padding.top + padding.bottom;
  int64_t width = shape[2] * factor + padding.left + padding.right;
  return {shape[0], (height - window.getDilatedHeight()) / window.strideY + 1,
          (width - window.getDilatedWidth()) / window.strideX + 1, depth};
}

template <typename Op>
static void setWindow(Op op, const WindowOptions &options) {
  const auto &[window, padding, upscale] = options;
  op.setStride({window.strideY, window.strideX});
  op.setPadding({padding.top, padding.left, padding.bottom, padding.right});
  op.setUpscale(upscale);
}

/// Creates an op with what all compute ops have; the rest takes its default.
template <typename Op>
static Op createComputeOp(Emitter &emit, ArrayRef<int64_t> shape,
                          ArrayRef<Operand> operands, const Output &output) {
  auto op = Op::create(emit.getBuilder(), emit.getLoc(),
                       TypeRange(emit.getType(shape, output.bits)),
                       ValueRange(llvm::map_to_vector(
                           operands, [](auto x) { return x.value; })));
  op.setInputAttr(operands.front().getFormat());
  op.setOutput(output.stage);
  return op;
}

template <typename Op>
Value Emitter::convolve(Operand input, Operand weights, WindowOptions options,
                        ArrayRef<hw::ChannelScale> channels,
                        const Output &output) {
  Ints filter = getShape(weights.value);
  options.window.height = filter[1];
  options.window.width = filter[2];
  auto op = createComputeOp<Op>(
      *this, getWindowResultShape(input.value, options, filter[0]),
      {input, weights}, output);
  setWindow(op, options);
  op.setDilation({options.window.dilationY, options.window.dilationX});
  op.setWeightInputAttr(weights.getFormat());
  op.setChannelScales(channels);
  return op;
}

Value Emitter::conv(Operand input, Operand weights,
                    const WindowOptions &options,
                    ArrayRef<hw::ChannelScale> channels, const Output &output) {
  return convolve<Conv2DOp>(input, weights, options, channels, output);
}

Value Emitter::depthwise(Operand input, Operand weights,
                         const WindowOptions &options,
                         ArrayRef<hw::ChannelScale> channels,
                         const Output &output) {
  return convolve<DepthwiseConv2DOp>(input, weights, options, channels, output);
}

Value Emitter::pool(PoolingKind kind, Operand input,
                    const WindowOptions &options, const Output &output,
                    hw::Scale scale) {
  int64_t depth =
      kind == PoolingKind::ChannelSum ? 1 : getShape(input.value)[3];
  auto op = createComputeOp<PoolingOp>(
      *this, getWindowResultShape(input.value, options, depth), input, output);
  op.setKind(kind);
  op.setKernel({options.window.height, options.window.width});
  setWindow(op, options);
  op.setScale(scale);
  return op;
}

SmallVector<int64_t> Emitter::align(ArrayRef<Value *> values) {
  size_t rank = 0;
  for (Value *value : values)
    rank = std::max(rank, getShape(*value).size());
  SmallVector<int64_t> shape(rank, 1);
  for (Value *value : values) {
    SmallVector<int64_t> padded(rank - getShape(*value).size(), 1);
    llvm::append_range(padded, getShape(*value));
    *value = reshape(*value, padded);
    for (auto [size, own] : llvm::zip_equal(shape, padded))
      size = std::max(size, own);
  }
  return shape;
}

Value Emitter::binary(BinaryKind kind, Operand lhs, Operand rhs,
                      const Output &output, hw::Scale scale,
                      OperandScalingAttr operandScaling) {
  SmallVector<int64_t> shape = align({&lhs.value, &rhs.value});
  auto op =
      createComputeOp<BinaryElementwiseOp>(*this, shape, {lhs, rhs}, output);
  op.setKind(kind);
  op.setRhsInputAttr(rhs.getFormat());
  op.setOperandScalingAttr(operandScaling);
  op.setScale(scale);
  return op;
}

Value Emitter::unary(UnaryKind kind, Operand input, const Output &output,
                     hw::Scale scale) {
  auto op = createComputeOp<UnaryElementwiseOp>(*this, getShape(input.value),
                                                input, output);
  op.setKind(kind);
  op.setScale(scale);
  return op;
}

Value Emitter::identity(Operand input, const Output &output, hw::Scale scale) {
  auto op =
      createComputeOp<IdentityOp>(*this, getShape(input.value), input, output);
  op.setScale(scale);
  return op;
}

//===----------------------------------------------------------------------===//
// Composite ops
//===----------------------------------------------------------------------===//

Value Emitter::scaledAdd(BinaryKind kind, Operand lhs, Gain lhsGain,
                         Operand rhs, Gain rhsGain, const Output &output,
                         hw::Scale scale) {
  SmallVector<int64_t> shape = align({&lhs.value, &rhs.value});
  auto op = createComputeOp<ScaledAddOp>(*this, shape, {lhs, rhs}, output);
  op.setKind(kind);
  op.setRhsInputAttr(rhs.getFormat());
  op.setLhsGain(lhsGain);
  op.setRhsGain(rhsGain);
  op.setScale(scale);
  return op;
}

Value Emitter::compare(Predicate predicate, Operand lhs, Operand rhs) {
  Type type = getType(align({&lhs.value, &rhs.value}), 8);
  return CompareOp::create(builder, loc, type, predicate, lhs.value, rhs.value,
                           lhs.getFormat(), rhs.getFormat());
}

Value Emitter::select(Value condition, Value onTrue, Value onFalse) {
  Type type = getType(align({&condition, &onTrue, &onFalse}), getBits(onTrue));
  return SelectOp::create(builder, loc, type, condition, onTrue, onFalse);
}

Value Emitter::logic(LogicKind kind, Value lhs, Value rhs, bool isBoolean) {
  Type type = getType(align({&lhs, &rhs}), getBits(lhs));
  return LogicOp::create(builder, loc, type, kind, isBoolean, lhs, rhs);
}

Value Emitter::divide(DivisionKind kind, Value lhs, Value rhs) {
  Type type = getType(align({&lhs, &rhs}), 32);
  return DivideOp::create(builder, loc, type, kind, lhs, rhs);
}

Value Emitter::wrapping(WrappingKind kind, Value lhs, Value rhs,
                        uint32_t shift) {
  Type type = getType(align({&lhs, &rhs}), 32);
  return WrappingOp::create(builder, loc, type, kind, lhs, rhs, shift);
}

Value Emitter::prelu(Operand input, Operand slopes, hw::Scale positive,
                     hw::Scale negative, const OutputStage &stage) {
  SmallVector<int64_t> shape = align({&input.value, &slopes.value});
  auto op = createComputeOp<PReluOp>(*this, shape, {input, slopes},
                                     {getBits(input.value), stage});
  op.setSlopeInputAttr(slopes.getFormat());
  op.setPositive(positive);
  op.setNegative(negative);
  return op;
}

Value Emitter::cast(Value source, unsigned bits) {
  if (getBits(source) == bits)
    return source;
  return ethosu::CastOp::create(builder, loc, getType(getShape(source), bits),
                                source);
}

Value Emitter::lookUp(Value source, Ints entries) {
  return LookupOp::create(builder, loc,
                          getType(getShape(source), 2 * getBits(source)),
                          source, table(16, entries));
}

Value Emitter::rescale(Operand input, ArrayRef<hw::ChannelScale> channels,
                       const Output &output) {
  if (llvm::all_equal(channels) && channels.front().bias == 0 &&
      std::max(getBits(input.value), output.bits) < 64)
    return identity(input, output, channels.front().scale);
  return RescaleOp::create(builder, loc, input, channels, output);
}

Value Emitter::gather(Value source, Value indices) {
  SmallVector<int64_t> shape(getShape(source));
  shape[1] = getShape(indices)[1];
  return GatherOp::create(builder, loc, getType(shape, getBits(source)), source,
                          indices);
}

Value Emitter::pad(Value source, Ints before, Ints after, int64_t value) {
  SmallVector<int64_t> shape(getShape(source));
  for (auto [size, low, high] : llvm::zip_equal(shape, before, after))
    size += low + high;
  if (getShape(source) == Ints(shape))
    return source;
  return PadOp::create(builder, loc, getTensorType(source).clone(shape), source,
                       before, value);
}

Value Emitter::reduce(ReduceKind kind, Operand input, Ints shape,
                      const Output &output, hw::Scale scale) {
  auto op = createComputeOp<ReduceOp>(*this, shape, input, output);
  op.setKind(kind);
  op.setScale(scale);
  return op;
}

Value Emitter::reduceRows(ReduceKind kind, Operand input,
                          const Output &output) {
  SmallVector<int64_t> shape(getShape(input.value));
  shape.back() = 1;
  return reduce(kind, input, shape, output);
}
