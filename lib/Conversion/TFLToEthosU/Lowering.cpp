//===- Lowering.cpp - What a pattern works with ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/TFL/Tensors.h"
#include "FixedPoint.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

std::string tfl::describeType(Value tensor) {
  return describeStorage(getStorageType(tensor));
}

unsigned tfl::getTypes(Value tensor) {
  return classifyType(getStorageType(tensor));
}

RankedTensorType tfl::getSignlessType(Value tensor) {
  unsigned bits = getStorageType(tensor).getIntOrFloatBitWidth();
  return getTensorType(tensor).clone(
      IntegerType::get(tensor.getContext(), std::max(bits, 8u)));
}

Value tfl::createCast(OpBuilder &builder, Location loc, Value value,
                      Type type) {
  if (value.getType() == type)
    return value;
  for (Type side : {value.getType(), type})
    if (isa<quant::QuantizedType>(cast<ShapedType>(side).getElementType()))
      return quant::StorageCastOp::create(builder, loc, type, value);
  return UnrealizedConversionCastOp::create(builder, loc, type, value)
      .getResult(0);
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

bool Lowering::requireTypes(Value tensor, unsigned types, StringRef role) {
  return requireStorage(getStorageType(tensor), types, role);
}

bool Lowering::requireRank(Value tensor, size_t rank, StringRef role) {
  return requireValid(getShape(tensor).size() == rank,
                      "its {0} has rank {1}, not {2}", role,
                      getShape(tensor).size(), rank);
}

bool Lowering::requireShape(Value result, Ints shape) {
  if (getShape(result) != shape)
    requireValid(false, "its result has the shape {0}, not {1}",
                 describeList(getShape(result)), describeList(shape));
  return !hasRefused();
}

bool Lowering::requireBroadcast(Operation *op) {
  SmallVector<int64_t> shape;
  for (Value operand : op->getOperands()) {
    SmallVector<int64_t> earlier = shape;
    if (!requireValid(OpTrait::util::getBroadcastedShape(
                          earlier, getShape(operand), shape),
                      "its inputs of shapes {0} and {1} do not broadcast",
                      describeList(earlier), describeList(getShape(operand))))
      return false;
  }
  return requireShape(op->getResult(0), shape);
}

bool Lowering::requireCount(Value result, int64_t numElements) {
  return requireValid(getNumElements(result) == numElements,
                      "its result has {0} elements, not {1}",
                      getNumElements(result), numElements);
}

bool Lowering::requirePlain(Value tensor, StringRef role) {
  TensorInfoAttr info = getTensorInfo(tensor);
  require(getNumElements(tensor) != 0,
          "its {0} has no elements; remove the operator", role);
  require(!info.isSparse(), "its {0} is sparse; export it as a dense tensor",
          role);
  return require(!info.getIsVariable(),
                 "its {0} is a variable tensor; keep the state in a resource "
                 "variable",
                 role);
}

bool Lowering::isIgnored(Operation *other) const {
  return findUserRefusal(other, getOperatorName(other), state.ignoredOperators)
      .has_value();
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

static Value createConstant(Emitter &emit, ConstOp op) {
  RankedTensorType type = getSignlessType(op);
  // Booleans and packed integers must be spread out to whole bytes.
  if (getStorageType(op).getIntOrFloatBitWidth() < 8)
    return emit.constant(type.getShape(), 8, *getConstantIntegers(op));
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue()))
    return emit.constant(
        DenseResourceElementsAttr::get(type, resource.getRawHandle()));
  return emit.constant(
      cast<DenseElementsAttr>(op.getValue()).bitcast(type.getElementType()));
}

Value Lowering::getStorage(Value tensor, StringRef role) {
  auto source = tensor.getDefiningOp<ConstOp>();
  if (!source || !getStorageType(tensor).isInteger(4))
    requireTypes(tensor, Integers, role);
  if (requirePlain(tensor, role) && source)
    requireValid(getConstantBytes(tensor).has_value(), "its {0} has no data",
                 role);
  if (hasRefused()) {
    auto atLeastOne = [](int64_t size) { return std::max<int64_t>(size, 1); };
    return constant(llvm::map_to_vector(getShape(tensor), atLeastOne), 8, 0);
  }

  Value &converted = state.converted[tensor];
  if (!converted) {
    OpBuilder builder(tensor.getContext());
    builder.setInsertionPointAfterValue(tensor);
    Emitter emit(builder, tensor.getLoc());
    converted = source ? createConstant(emit, source)
                       : createCast(builder, tensor.getLoc(), tensor,
                                    getSignlessType(tensor));
  }
  return converted;
}

bool Lowering::isConstant(Value tensor) const {
  Value converted = state.converted.lookup(tensor);
  return tensor.getDefiningOp<ConstOp>() ||
         (converted && ConstantView::get(converted));
}

SmallVector<int64_t> Lowering::getIntegers(Value tensor, StringRef role) {
  if (std::optional<SmallVector<int64_t>> values = getConstantIntegers(tensor))
    return std::move(*values);
  // It may be a constant that other operators have only rearranged.
  if (Value converted = state.converted.lookup(tensor))
    if (std::optional<ConstantView> view = ConstantView::get(converted))
      return llvm::to_vector(view->read<int64_t>(InputAttr::get(
          converted.getContext(), 0, getTypes(tensor) == UInt8)));
  return refuse("its {0} is not an integer constant; make it one", role);
}

SmallVector<int64_t> Lowering::getList(Value tensor, size_t count,
                                       StringRef role) {
  SmallVector<int64_t> values = getIntegers(tensor, role);
  requireValid(values.size() == count, "its {0} has {1} entries, not {2}", role,
               values.size(), count);
  values.resize(count);
  // No axis is longer, and products of two such numbers cannot overflow.
  for (int64_t &value : values)
    value = std::clamp<int64_t>(value, INT32_MIN, INT32_MAX);
  return values;
}

unsigned Lowering::getAxis(int64_t axis, size_t rank) {
  int64_t count = rank;
  if (!requireValid(-count <= axis && axis < count,
                    "it names axis {0} of a tensor of rank {1}", axis, rank))
    return 0;
  return axis < 0 ? axis + count : axis;
}

unsigned Lowering::getAxis(Value constant, size_t rank) {
  return getAxis(getList(constant, 1, "axis").front(), rank);
}

Operand Lowering::getRaw(Value tensor, StringRef role) {
  requireTypes(tensor, getTypes(data), role);
  return {getStorage(tensor, role), 0, getTypes(tensor) == UInt8};
}

//===----------------------------------------------------------------------===//
// Quantisation
//===----------------------------------------------------------------------===//

Quantization Lowering::getQuantization(Value tensor, StringRef role) {
  if (!requireTypes(tensor, Narrow | Int32, role))
    return {};
  Type element = getTensorType(tensor).getElementType();
  if (isa<quant::UniformQuantizedPerAxisType>(element))
    return refuse("its {0} has a scale for each channel; give it one scale",
                  role);
  auto type = dyn_cast<quant::UniformQuantizedType>(element);
  if (!type || !std::isfinite(float(type.getScale())) ||
      float(type.getScale()) == 0)
    return refuse(RefusalKind::NoScale,
                  "its {0} has no positive, finite scale; quantise it", role);
  Quantization result{float(type.getScale()), int32_t(type.getZeroPoint()),
                      type.getStorageTypeIntegralWidth(), !type.isSigned()};
  IntRange range = result.bits == 32 ? IntRange{0, 0} : result.getRange();
  if (!range.contains(type.getZeroPoint()))
    return refuse("its {0} has the zero point {1}; bring it within {2}..{3}",
                  role, type.getZeroPoint(), range.min, range.max);
  return result;
}

Quantization Lowering::getDataQuantization(Value tensor, StringRef role) {
  requireTypes(tensor, getTypes(data), role);
  Quantization result = getQuantization(tensor, role);
  // Some of the int16 kernels refuse a zero point, and others ignore it.
  require(result.bits == 8 || result.zeroPoint == 0,
          "its int16 {0} has the zero point {1}; quantise it symmetrically",
          role, result.zeroPoint);
  return result;
}

/// Converters give a constant of zeros the scale 0, which no type can hold.
static bool isZeroWithoutScale(Value tensor) {
  DictionaryAttr fields = getTensorInfo(tensor).getQuantization();
  if (!fields || !getConstantBytes(tensor))
    return false;
  auto scales = fields.getAs<DenseF32ArrayAttr>("scale");
  auto zeroPoints = fields.getAs<DenseI64ArrayAttr>("zero_point");
  return scales && scales.size() == 1 && scales[0] == 0 && zeroPoints &&
         zeroPoints.size() == 1 && zeroPoints[0] == 0;
}

Input Lowering::getInput(Value tensor, StringRef role) {
  if (isZeroWithoutScale(tensor)) {
    Operand raw = getRaw(tensor, role);
    return {{0, 0, getBits(raw.value), raw.isUnsigned}, raw.value};
  }
  return {getDataQuantization(tensor, role), getStorage(tensor, role)};
}

Quantization Lowering::getResult(Value result) {
  return getDataQuantization(result, "result");
}

std::optional<std::pair<float, float>> tfl::getLimits(Activation activation) {
  switch (activation) {
  case Activation::None:
    return {{-INFINITY, INFINITY}};
  case Activation::Relu:
    return {{0, INFINITY}};
  case Activation::ReluN1To1:
    return {{-1, 1}};
  case Activation::Relu6:
    return {{0, 6}};
  default:
    return std::nullopt;
  }
}

Output Quantization::getOutput(float low, float high) const {
  auto quantize = [&](float real) {
    return zeroPoint + double(std::round(real / scale));
  };
  Output output{bits, {zeroPoint, isUnsigned}};
  if (quantize(low) > getRange().min)
    output.stage.min = quantize(low);
  if (quantize(high) < getRange().max)
    output.stage.max = quantize(high);
  return output;
}

Output Lowering::getClamped(Quantization result, float low, float high) {
  for (float limit : {low, high})
    if (!std::isinf(limit) &&
        std::abs(limit / result.scale) >= 0x1p31f - 0x1p8f)
      tolerateOverflow(
          result.bits,
          "its result has the scale {0:E2}, at which the limits of its "
          "activation overflow; give it a larger one",
          result.scale);
  return result.getOutput(low, high);
}

Output Lowering::getOutput(Value result, Activation activation) {
  Quantization quantization = getResult(result);
  if (auto limits = getLimits(activation))
    return getClamped(quantization, limits->first, limits->second);
  refuse("its fused activation is {0}, which the reference kernels ignore; "
         "make it a separate operator",
         stringifyActivation(activation));
  return quantization.getOutput();
}

/// The reference shifts left before it multiplies, and may overflow there.
static bool canScale(double real, int64_t magnitude) {
  return real >= 0 && real < 0x1p30 &&
         std::ldexp(magnitude, std::max(Multiplier::get(real).exponent, 0)) <=
             INT32_MAX;
}

constexpr const char *scaleOverflow =
    "it rescales by {0:E2}, which can overflow 32 bits; give its result a "
    "larger scale";

hw::Scale Lowering::getScale(double real, int64_t magnitude) {
  if (!canScale(real, magnitude))
    return refuse(scaleOverflow, real);
  return Multiplier::get(real).getScale();
}

hw::Scale Lowering::getResultScale(double real, int64_t magnitude,
                                   unsigned bits) {
  if (canScale(real, magnitude) || !std::isfinite(real) || real < 0)
    return getScale(real, magnitude);
  tolerateOverflow(bits, scaleOverflow, real);
  // This already saturates every value but 0, so a larger scale is no
  // different.
  double largest = std::min<double>(std::ldexp(1, bits), INT32_MAX);
  return Multiplier::get(std::min(real, largest)).getScale();
}
