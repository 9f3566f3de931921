//===- GroupBuilder.cpp - The integer operators of a group ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GroupBuilder.h"
#include "Conversion/Common/Host.h"
#include "Dialect/TFL/Tensors.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// Each reader of a rearrangement gets a copy of it, so this bounds the work on
/// a long group.
constexpr size_t mostNewOperators = 1024;

std::optional<Quantization> tfl::getByteQuantization(Value tensor) {
  auto type =
      dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(tensor));
  if (!type || !(getTypes(tensor) & (Int8 | UInt8)) || hasOpenShape(tensor) ||
      getTensorInfo(tensor).getIsVariable())
    return std::nullopt;
  return Quantization{float(type.getScale()), int32_t(type.getZeroPoint()), 8,
                      getTypes(tensor) == UInt8};
}

/// The same reals, in bytes of the given sign.
static Quantization withSign(Quantization x, bool isUnsigned) {
  return {x.scale, x.zeroPoint + 128 * (isUnsigned - x.isUnsigned), 8,
          isUnsigned};
}

static bool areFinite(ArrayRef<float> reals) {
  return !reals.empty() &&
         llvm::all_of(reals, [](float x) { return std::isfinite(x); });
}

/// Whether each element of the results is one of a float operand, or a bound.
/// Such an operator gives the same whether QUANTIZE comes before it or after.
static bool isSelection(Operation *op) {
  return isRearrangement(op) ||
         isa<ConcatenationOp, MaxPool2DOp, MaximumOp, MinimumOp, PackOp,
             PadV2Op, ReduceMaxOp, ReduceMinOp, ReluOp, Relu6Op,
             ResizeNearestNeighborOp, SplitOp, SplitVOp, UnpackOp>(op);
}

/// The int8 kernel has positions of ten fractional bits, which drift unless
/// they are exact.
static bool hasExactPositions(ResizeBilinearOp op) {
  if (getShape(op).size() != 4 || getShape(op.getInput()).size() != 4)
    return false;
  return llvm::all_of(ArrayRef({1, 2}), [&](int axis) {
    int64_t corner = op.getAlignCorners() && getShape(op)[axis] > 1;
    return 512 * (getShape(op.getInput())[axis] - corner) %
               (getShape(op)[axis] - corner) ==
           0;
  });
}

//===----------------------------------------------------------------------===//
// New operators
//===----------------------------------------------------------------------===//

Type GroupBuilder::getElementType(Quantization x) {
  return quant::UniformQuantizedType::get(
      x.isUnsigned ? 0 : quant::QuantizationFlags::Signed,
      builder.getIntegerType(x.bits), builder.getF32Type(), x.scale,
      x.zeroPoint, x.getRange().min, x.getRange().max);
}

Value GroupBuilder::record(Operation *op) {
  created.push_back(op);
  return op->getResult(0);
}

Value GroupBuilder::createConstant(ArrayRef<int64_t> shape, Type element,
                                   ArrayRef<int64_t> values) {
  auto type = RankedTensorType::get(shape, element);
  size_t width = getStorageType(element).getIntOrFloatBitWidth() / 8;
  std::vector<uint8_t> bytes;
  for (int64_t value : values)
    for (size_t byte = 0; byte < width; ++byte)
      bytes.push_back(value >> (8 * byte));
  return record(ConstOp::create(builder, loc, type, bytes));
}

Value GroupBuilder::createConstant(Value like, ArrayRef<float> reals,
                                   Quantization result) {
  return createConstant(getShape(like), getElementType(result),
                        llvm::map_to_vector(reals, [&](float real) {
                          return tfl::quantize(real, result);
                        }));
}

Value GroupBuilder::createQuantize(Value tensor, Quantization result) {
  return record(QuantizeOp::create(
      builder, loc, getTensorType(tensor).clone(getElementType(result)),
      tensor));
}

Value GroupBuilder::requantize(Input tensor, Quantization result) {
  return result == tensor ? tensor.value : createQuantize(tensor.value, result);
}

Value GroupBuilder::giveSign(Input tensor, bool isUnsigned) {
  return requantize(tensor, withSign(tensor, isUnsigned));
}

Value GroupBuilder::cloneThrough(Operation *op, ValueRange operands,
                                 Quantization own, Quantization result) {
  return requantize({own, clone(op->getResult(0), operands, own)}, result);
}

Value GroupBuilder::clone(Value real, ValueRange operands,
                          Quantization result) {
  Operation *op = builder.clone(*real.getDefiningOp());
  record(op);
  op->setOperands(operands);
  for (Value each : op->getResults()) {
    each.setType(getTensorType(each).clone(getElementType(result)));
    setTensorInfo(each, TensorInfoAttr::get(op->getContext()));
  }
  return op->getResult(cast<OpResult>(real).getResultNumber());
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

GroupBuilder::Stored GroupBuilder::getStored(Value real) {
  if (std::vector<float> reals = getRealConstant(real); !reals.empty()) {
    if (!areFinite(reals))
      return {};
    Quantization grid = findGrid(reals).value_or(span(reals));
    Stored stored{{grid, createConstant(real, reals, grid)}};
    for (float x : reals)
      stored.error = std::max<double>(
          stored.error, std::abs(grid.toReal(tfl::quantize(x, grid)) - x));
    return stored;
  }
  Operation *op = real.getDefiningOp();
  if (!op || findUserRefusal(op, getOperatorName(op), ignored))
    return {};
  if (auto entrance = dyn_cast<DequantizeOp>(op))
    if (auto quantization = getByteQuantization(entrance.getInput()))
      return {{*quantization, entrance.getInput()}};
  if (!isRearrangement(op) && !isa<ReluOp>(op))
    return {};
  Stored stored = getStored(op->getOperand(0));
  if (stored.value) {
    SmallVector<Value> operands = op->getOperands();
    operands.front() = stored.value;
    stored.value = clone(real, operands, stored);
  }
  return stored;
}

std::pair<Value, Value>
GroupBuilder::createParameters(const Parameters &parameters,
                               ArrayRef<int64_t> shape, unsigned axis) {
  ArrayRef<Quantization> grids = parameters.grids;
  Type element = getElementType(grids.front());
  if (grids.size() > 1)
    element = quant::UniformQuantizedPerAxisType::get(
        quant::QuantizationFlags::Signed, builder.getI8Type(),
        builder.getF32Type(),
        llvm::map_to_vector(grids,
                            [](Quantization x) -> double { return x.scale; }),
        SmallVector<int64_t>(grids.size()), axis, INT8_MIN, INT8_MAX);
  return {createConstant(shape, element, parameters.weights),
          createConstant(shape[axis], builder.getI32Type(), parameters.biases)};
}

//===----------------------------------------------------------------------===//
// The kinds of operator
//===----------------------------------------------------------------------===//

/// The weights are the second operand, and the biases the last.
Value GroupBuilder::buildConvolution(Operation *op, unsigned inputIndex,
                                     Quantization result) {
  SmallVector<Value> operands = op->getOperands();
  std::vector<float> weights = getRealConstant(operands[1]);
  ArrayRef<int64_t> shape = getShape(operands[1]);
  if (!areFinite(weights) || shape.empty())
    return {};
  unsigned axis = isa<tfl::DepthwiseConv2DOp>(op) ? shape.size() - 1 : 0;
  std::vector<float> biases = isa<NoneType>(operands.back().getType())
                                  ? std::vector<float>(shape[axis])
                                  : getRealConstant(operands.back());
  Stored input = getStored(operands[inputIndex]);
  if (!input.value || input.error > 0 || !areFinite(biases) ||
      std::ssize(biases) != shape[axis])
    return {};
  Parameters parameters =
      quantizeParameters(weights, axis ? 1 : weights.size() / biases.size(),
                         biases, input, result.scale);
  errors.emplace_back(op, parameters.error / result.scale);

  // Only the uint8 convolutions take weights with a zero point.
  Quantization &grid = parameters.grids.front();
  bool isUnsigned = grid.zeroPoint != 0 && !isa<FullyConnectedOp>(op);
  if (isUnsigned) {
    grid = withSign(grid, true);
    for (int64_t &weight : parameters.weights)
      weight -= INT8_MIN;
  }
  operands[inputIndex] = giveSign(input, isUnsigned);
  std::tie(operands[1], operands.back()) =
      createParameters(parameters, shape, axis);
  return cloneThrough(op, operands, withSign(result, isUnsigned), result);
}

/// Only FULLY_CONNECTED has a scale for each column of a constant matrix.
Value GroupBuilder::buildMatrixProduct(BatchMatMulOp op, Quantization result) {
  std::vector<float> matrix = getRealConstant(op.getRhs());
  ArrayRef<int64_t> shape = getShape(op.getRhs());
  if (!areFinite(matrix) || shape.size() < 2 || op.getAdjX() ||
      std::ssize(matrix) != shape.back() * shape.end()[-2])
    return buildBinary(op, result);
  Stored input = getStored(op.getLhs());
  if (!input.value || input.error > 0)
    return {};
  int64_t width = op.getAdjY() ? shape.end()[-2] : shape.back();
  int64_t depth = std::ssize(matrix) / width;
  std::vector<float> weights = matrix;
  if (!op.getAdjY())
    for (auto [index, weight] : llvm::enumerate(matrix))
      weights[index % width * depth + index / width] = weight;
  Parameters parameters = quantizeParameters(
      weights, depth, std::vector<float>(width), input, result.scale);
  errors.emplace_back(op, parameters.error / result.scale);

  auto [filter, bias] = createParameters(parameters, {width, depth}, 0);
  Quantization own = withSign(result, false);
  auto product = FullyConnectedOp::create(
      builder, loc, getTensorType(op).clone(getElementType(own)),
      ValueRange{makeSigned(input), filter, bias});
  product.setKeepNumDims(true);
  product->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  product->removeDiscardableAttr(TFLDialect::optionsAttrName);
  setTensorInfo(product, TensorInfoAttr::get(op.getContext()));
  return requantize({own, record(product)}, result);
}

/// An operator of two tensors.
Value GroupBuilder::buildBinary(Operation *op, Quantization result) {
  Stored x = getStored(op->getOperand(0)), y = getStored(op->getOperand(1));
  if (!x.value || !y.value)
    return {};
  double error =
      x.error * (y.getLargestReal() + y.error) + y.error * x.getLargestReal();
  // These kernels align their operands in 20 more bits.
  if (isa<AddOp, SubOp>(op))
    error = x.error + y.error + std::max(x.scale, y.scale) * 0x1p-18;
  else if (isa<tfl::PReluOp>(op))
    error += x.error;
  else if (auto product = dyn_cast<BatchMatMulOp>(op);
           product && getShape(x.value).size() >= 2)
    error *= getShape(x.value).end()[product.getAdjX() ? -2 : -1];
  errors.emplace_back(op, error / result.scale);
  return cloneThrough(op, {makeSigned(x), makeSigned(y)},
                      withSign(result, false), result);
}

/// A sum or an average of one tensor's elements.
Value GroupBuilder::buildAverage(Operation *op, Quantization result) {
  Stored input = getStored(op->getOperand(0));
  if (!input.value || input.error > 0)
    return {};
  // Pools and resizes cannot change the scale, so they round to their input's.
  Quantization own = withSign(isa<MeanOp, SumOp>(op) ? result : input, false);
  bool roundsFirst = own != withSign(result, false);
  errors.emplace_back(op, roundsFirst ? 0.5 * own.scale / result.scale : 0);
  SmallVector<Value> operands = op->getOperands();
  operands.front() = makeSigned(input);
  return cloneThrough(op, operands, own, result);
}

/// The kernel fixes the scale of its result, so that goes by way of int16.
Value GroupBuilder::buildSoftmax(tfl::SoftmaxOp op, Quantization result) {
  Stored input = getStored(op.getInput());
  if (!input.value || input.error > 0 || getShape(op).empty())
    return {};
  Quantization own{0x1p-16, INT16_MIN, 16};
  // Each term of its sum has 19 fractional bits.
  double error = 2 * own.scale + getShape(op).back() * 0x1p-20;
  errors.emplace_back(op, error / result.scale);
  Quantization narrow = withSign(result, false);
  return requantize({narrow, cloneThrough(op, makeSigned(input), own, narrow)},
                    result);
}

Value GroupBuilder::buildSelection(Value real, Quantization result) {
  SmallVector<Value> operands = real.getDefiningOp()->getOperands();
  for (Value &operand : operands) {
    if (isReal(operand))
      operand = quantize(operand, result);
    if (!operand)
      return {};
  }
  return clone(real, operands, result);
}

bool tfl::isTable(Value real) {
  SmallVector<Operation *> island = getIsland(real);
  DenseSet<Value> sources;
  for (Operation *member : island)
    for (Value operand : member->getOperands())
      if (!llvm::is_contained(island, operand.getDefiningOp()) &&
          !(getNumElements(operand) == 1 && getConstantBytes(operand)))
        sources.insert(operand);
  return sources.size() == 1 &&
         llvm::none_of(island, llvm::IsaPred<MeanOp, SumOp>);
}

Value GroupBuilder::quantize(Value real, Quantization result) {
  while (llvm::is_contained(spelling, real.getDefiningOp()))
    real = real.getDefiningOp()->getOperand(0);
  std::pair key(real, getElementType(result));
  if (Value known = built.lookup(key))
    return known;
  Value integers = build(real, result);
  if (integers) {
    built[key] = integers;
    keys.push_back(key);
  }
  return integers;
}

Value GroupBuilder::buildResult(Quantization result) {
  Value integers = quantize(end->getOperand(0), result);
  if (!integers)
    return {};
  // A tensor has only one name.
  return llvm::is_contained(created, integers.getDefiningOp())
             ? integers
             : createQuantize(integers, result);
}

void GroupBuilder::undo() {
  for (const auto &key : keys)
    built.erase(key);
  for (Operation *op : llvm::reverse(created))
    op->erase();
}

Value GroupBuilder::build(Value real, Quantization result) {
  if (hasOpenShape(real) || getNumElements(real) == 0 ||
      created.size() > mostNewOperators)
    return {};
  Operation *op = real.getDefiningOp();
  // The CPU quantises an input, so it should have no more to do than before.
  if (!op)
    return getNumElements(real) == getNumElements(end->getResult(0))
               ? createQuantize(real, result)
               : Value();
  if (findUserRefusal(op, getOperatorName(op), ignored))
    return {};
  if (std::vector<float> reals = getRealConstant(real); !reals.empty())
    return createConstant(real, reals, result);
  if (auto entrance = dyn_cast<DequantizeOp>(op);
      entrance && getByteQuantization(entrance.getInput()) == result)
    return entrance.getInput();
  if (isTable(real))
    return createQuantize(real, result);
  if (isSelection(op))
    return buildSelection(real, result);
  loc = op->getLoc();
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<tfl::Conv2DOp, tfl::DepthwiseConv2DOp, FullyConnectedOp>(
          [&](auto) { return buildConvolution(op, 0, result); })
      .Case(
          [&](tfl::TransposeConvOp) { return buildConvolution(op, 2, result); })
      .Case([&](BatchMatMulOp product) {
        return buildMatrixProduct(product, result);
      })
      .Case<AddOp, SubOp, MulOp, tfl::PReluOp>(
          [&](auto) { return buildBinary(op, result); })
      .Case<AveragePool2DOp, MeanOp, SumOp>(
          [&](auto) { return buildAverage(op, result); })
      .Case([&](ResizeBilinearOp resize) {
        return hasExactPositions(resize) ? buildAverage(op, result) : Value();
      })
      .Case(
          [&](tfl::SoftmaxOp softmax) { return buildSoftmax(softmax, result); })
      .Default(Value());
}
