//===- LayerOps.cpp - Composite ops for whole layers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LayerOps.h"
#include "ChannelScales.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;

#define GET_OP_CLASSES
#include "Dialect/EthosU/LayerOps.cpp.inc"

/// Starts an op that reads `operands` and has an output stage.
template <typename Op>
static typename Op::Properties &
buildLayer(OpBuilder &builder, OperationState &state,
           ArrayRef<Operand> operands, ArrayRef<int64_t> shape,
           const Output &output) {
  for (Operand operand : operands)
    state.addOperands(operand.value);
  state.addTypes(
      RankedTensorType::get(shape, builder.getIntegerType(output.bits)));
  auto &properties = state.getOrAddProperties<typename Op::Properties>();
  properties.input = operands.front().getFormat();
  properties.output = builder.getAttr<OutputAttr>(output.stage);
  return properties;
}

namespace {
/// Lets `writeChannelScales` fill an op that is still being built.
template <typename Properties>
struct ChannelWriter {
  void setBias(ArrayRef<int64_t> values) {
    properties.bias = builder.getDenseI64ArrayAttr(values);
  }
  void setMultiplier(ArrayRef<int64_t> values) {
    properties.multiplier = builder.getDenseI64ArrayAttr(values);
  }
  void setShift(ArrayRef<int64_t> values) {
    properties.shift = builder.getDenseI64ArrayAttr(values);
  }

  Builder &builder;
  Properties &properties;
};
} // namespace

static LogicalResult verifyResultShape(Operation *op, ArrayRef<int64_t> shape) {
  Value result = op->getResult(0);
  if (getShape(result) != shape)
    return op->emitOpError() << "must have the result type "
                             << getTensorType(result).clone(shape);
  return success();
}

//===----------------------------------------------------------------------===//
// MatMulOp
//===----------------------------------------------------------------------===//

static SmallVector<int64_t> getProductShape(Value lhs, Value rhs) {
  SmallVector<int64_t> shape(getShape(lhs));
  for (auto [size, other] : llvm::zip(shape, getShape(rhs).drop_back(2)))
    size = std::max(size, other);
  shape.back() = getShape(rhs).back();
  return shape;
}

void MatMulOp::build(OpBuilder &builder, OperationState &state, Operand lhs,
                     Operand rhs, ArrayRef<hw::ChannelScale> channels,
                     const Output &output) {
  Properties &properties =
      buildLayer<MatMulOp>(builder, state, {lhs, rhs},
                           getProductShape(lhs.value, rhs.value), output);
  properties.rhs_input = rhs.getFormat();
  writeChannelScales(ChannelWriter<Properties>{builder, properties}, channels);
}

std::vector<hw::ChannelScale> MatMulOp::getChannelScales() {
  return readChannelScales(*this);
}

void MatMulOp::setChannelScales(ArrayRef<hw::ChannelScale> channels) {
  writeChannelScales(*this, channels);
}

LogicalResult MatMulOp::verify() {
  ArrayRef<int64_t> lhs = getShape(getLhs()), rhs = getShape(getRhs());
  if (lhs.size() < 2)
    return emitOpError("needs operands of rank 2 or more");
  if (int64_t rows = rhs[rhs.size() - 2]; lhs.back() != rows)
    return emitOpError() << "cannot multiply " << lhs.back() << " columns by "
                         << rows << " rows";
  for (auto [left, right] : llvm::zip(lhs, rhs.drop_back(2)))
    if (left != right && std::min(left, right) != 1)
      return emitOpError() << "cannot broadcast " << left << " and " << right;
  return success(succeeded(verifyInputPair(*this, getInput(), getRhsInput())) &&
                 succeeded(verifyResultShape(
                     *this, getProductShape(getLhs(), getRhs()))) &&
                 succeeded(verifyChannelScales(*this, rhs.back())) &&
                 succeeded(verifyOutput(*this, getOutput())));
}

//===----------------------------------------------------------------------===//
// TransposeConv2DOp
//===----------------------------------------------------------------------===//

void TransposeConv2DOp::build(OpBuilder &builder, OperationState &state,
                              Operand input, Operand weights,
                              ArrayRef<int64_t> shape, ArrayRef<int64_t> stride,
                              ArrayRef<int64_t> offset,
                              ArrayRef<hw::ChannelScale> channels,
                              const Output &output) {
  Properties &properties = buildLayer<TransposeConv2DOp>(
      builder, state, {input, weights}, shape, output);
  properties.weight_input = weights.getFormat();
  properties.stride = builder.getDenseI64ArrayAttr(stride);
  properties.offset = builder.getDenseI64ArrayAttr(offset);
  writeChannelScales(ChannelWriter<Properties>{builder, properties}, channels);
}

std::vector<hw::ChannelScale> TransposeConv2DOp::getChannelScales() {
  return readChannelScales(*this);
}

void TransposeConv2DOp::setChannelScales(ArrayRef<hw::ChannelScale> channels) {
  writeChannelScales(*this, channels);
}

LogicalResult TransposeConv2DOp::verify() {
  ArrayRef<int64_t> input = getShape(getIfm()), result = getShape(getOfm()),
                    weights = getShape(getWeights());
  if (input.size() != 4 || weights.size() != 4 || result.size() != 4)
    return emitOpError("needs operands and a result of rank 4");
  if (input[3] != weights[3])
    return emitOpError() << "has filters of depth " << weights[3] << " for "
                         << input[3] << " input channels";
  return success(succeeded(verifyResultShape(
                     *this, {input[0], result[1], result[2], weights[0]})) &&
                 succeeded(verifyFilter(*this)) &&
                 succeeded(verifyInput(*this, getIfm(), getInput())) &&
                 succeeded(verifyOutput(*this, getOutput())));
}

//===----------------------------------------------------------------------===//
// RescaleOp and GatherOp
//===----------------------------------------------------------------------===//

void RescaleOp::build(OpBuilder &builder, OperationState &state, Operand input,
                      ArrayRef<hw::ChannelScale> channels,
                      const Output &output) {
  Properties &properties = buildLayer<RescaleOp>(builder, state, input,
                                                 getShape(input.value), output);
  writeChannelScales(ChannelWriter<Properties>{builder, properties}, channels);
}

std::vector<hw::ChannelScale> RescaleOp::getChannelScales() {
  return readChannelScales(*this);
}

void RescaleOp::setChannelScales(ArrayRef<hw::ChannelScale> channels) {
  writeChannelScales(*this, channels);
}

LogicalResult RescaleOp::verify() {
  if (getBits(getIfm()) == 32 && !llvm::all_of(getBias(), llvm::isInt<32>))
    return emitOpError("needs biases of 32 bits, as its input has");
  ArrayRef<int64_t> shape = getShape(getIfm());
  return success(
      succeeded(verifyChannelScales(*this, shape.empty() ? 1 : shape.back())) &&
      succeeded(verifyInput(*this, getIfm(), getInput())) &&
      succeeded(verifyOutput(*this, getOutput())));
}

LogicalResult GatherOp::verify() {
  ArrayRef<int64_t> shape = getShape(getSource()),
                    layout = getShape(getIndices());
  if (shape.size() != 3 || layout.size() != 2)
    return emitOpError("needs a source of rank 3, and indices of rank 2");
  if (shape[0] % layout[0] != 0)
    return emitOpError() << "cannot cut " << shape[0] << " into " << layout[0]
                         << " batches";
  if (std::optional<ConstantView> indices = ConstantView::get(getIndices()))
    for (int64_t index : indices->read<int64_t>())
      if (index < 0 || index >= shape[1])
        return emitOpError() << "takes index " << index << " of " << shape[1];
  return verifyResultShape(*this, {shape[0], layout[1], shape[2]});
}

//===----------------------------------------------------------------------===//
// ResizeOp
//===----------------------------------------------------------------------===//

Sampling Sampling::get(int64_t count, int64_t step, int64_t offset,
                       int64_t unit) {
  return {llvm::map_to_vector(llvm::seq(count),
                              [&](int64_t i) { return i * step + offset; }),
          unit};
}

void Sampling::clamp(int64_t size) {
  for (int64_t &position : positions)
    position = std::clamp<int64_t>(position, 0, (size - 1) * unit);
}

void Sampling::reduce() {
  int64_t divisor = unit;
  for (int64_t position : positions)
    divisor = std::gcd(divisor, position);
  unit /= divisor;
  for (int64_t &position : positions)
    position /= divisor;
}

void ResizeOp::build(OpBuilder &builder, OperationState &state, Operand input,
                     const Sampling &rows, const Sampling &columns,
                     std::optional<hw::Scale> scaleOrMean,
                     const Output &output) {
  ArrayRef<int64_t> shape = getShape(input.value);
  Properties &properties =
      buildLayer<ResizeOp>(builder, state, input,
                           {shape[0], std::ssize(rows.positions),
                            std::ssize(columns.positions), shape[3]},
                           output);
  properties.rows = builder.getDenseI64ArrayAttr(rows.positions);
  properties.columns = builder.getDenseI64ArrayAttr(columns.positions);
  properties.units = builder.getDenseI64ArrayAttr({rows.unit, columns.unit});
  properties.mean = scaleOrMean ? nullptr : builder.getUnitAttr();
  properties.scale =
      builder.getAttr<ScaleAttr>(scaleOrMean.value_or(hw::Scale()));
}

Sampling ResizeOp::getSampling(unsigned axis) {
  return {SmallVector<int64_t>(axis == 0 ? getRows() : getColumns()),
          getUnits()[axis]};
}

bool ResizeOp::hasNarrowSums(int64_t total) {
  IntRange range = IntRange::get(getBits(getIfm()), getInput().getIsUnsigned());
  int64_t zeroPoint = getInput().getZeroPoint();
  unsigned bits = getMean() ? 29 : 32;
  return llvm::isIntN(bits, (range.min - zeroPoint) * total) &&
         llvm::isIntN(bits, (range.max - zeroPoint) * total);
}

static LogicalResult verifyWideSums(ResizeOp op) {
  int64_t total = llvm::product_of(op.getUnits());
  if (op.hasNarrowSums(total))
    return success();
  if (op.getMean() ? llvm::isPowerOf2_64(total)
                   : llvm::isUInt<15>(op.getScale().multiplier) &&
                         op.getOutput().rounding == hw::Rounding::Natural)
    return success();
  return op.emitOpError("cannot scale such large sums this way");
}

LogicalResult ResizeOp::verify() {
  ArrayRef<int64_t> shape = getShape(getIfm());
  if (shape.size() != 4)
    return emitOpError("needs an input of rank 4");
  if (!llvm::is_sorted(getRows()) || !llvm::is_sorted(getColumns()))
    return emitOpError("needs positions that never decrease");
  if (*llvm::max_element(getUnits()) > maxUnit)
    return emitOpError() << "needs units of at most " << maxUnit;
  if (getMean() && getScale() != hw::Scale())
    return emitOpError("takes no scale for a mean");
  return success(succeeded(verifyResultShape(
                     *this, {shape[0], std::ssize(getRows()),
                             std::ssize(getColumns()), shape[3]})) &&
                 succeeded(verifyInput(*this, getIfm(), getInput())) &&
                 succeeded(verifyScale(*this, getScale())) &&
                 succeeded(verifyWideSums(*this)) &&
                 succeeded(verifyOutput(*this, getOutput())));
}

//===----------------------------------------------------------------------===//
// ArgMaxOp
//===----------------------------------------------------------------------===//

static SmallVector<int64_t> getShapeWithout(Value value, size_t axis) {
  SmallVector<int64_t> shape(getShape(value));
  shape.erase(shape.begin() + axis);
  return shape;
}

void ArgMaxOp::build(OpBuilder &builder, OperationState &state, Operand input,
                     unsigned axis, bool smallest) {
  build(builder, state,
        RankedTensorType::get(getShapeWithout(input.value, axis),
                              builder.getI32Type()),
        input.value, uint64_t(axis), input.isUnsigned, smallest);
}

LogicalResult ArgMaxOp::verify() {
  if (getAxis() >= getShape(getIfm()).size())
    return emitOpError() << "has no axis " << getAxis();
  return success(
      succeeded(
          verifyResultShape(*this, getShapeWithout(getIfm(), getAxis()))) &&
      succeeded(verifyInput(*this, getIfm(),
                            InputAttr::get(getContext(), 0, getIsUnsigned()))));
}
