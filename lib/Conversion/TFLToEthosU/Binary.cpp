//===- Binary.cpp - Elementwise operators with two inputs -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/Constants.h"
#include "FixedPoint.h"
#include "Patterns.h"
#include "Tables.h"
#include "mlir/Dialect/Traits.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static bool requireBroadcast(Operation *op, Lowering &lowering) {
  ArrayRef<int64_t> lhs = getShape(op->getOperand(0));
  ArrayRef<int64_t> rhs = getShape(op->getOperand(1));
  SmallVector<int64_t> shape;
  return lowering.requireValid(
             OpTrait::util::getBroadcastedShape(lhs, rhs, shape),
             "its inputs of shapes {0} and {1} do not broadcast",
             describeList(lhs), describeList(rhs)) &&
         lowering.requireShape(op->getResult(0), shape);
}

static std::pair<Input, Input> getInputs(Operation *op, Lowering &lowering) {
  requireBroadcast(op, lowering);
  return {lowering.getInput(op->getOperand(0)),
          lowering.getInput(op->getOperand(1), "second input")};
}

/// Both inputs are brought to half of the larger scale, with `headroom` more
/// bits. `Real` is the precision in which the kernel divides the scales.
template <typename Real>
static Value emitSum(Lowering &lowering, BinaryKind kind, Input lhs, Input rhs,
                     float resultScale, const Output &output) {
  int headroom = lhs.bits == 8 ? 20 : 15;
  Real common = 2 * Real(std::max(lhs.scale, rhs.scale));
  hw::Scale finer = lowering.getScale(
      Real(std::min(lhs.scale, rhs.scale)) / common, /*magnitude=*/0);
  hw::Scale scale = lowering.getScale(
      common / (Real(1 << headroom) * Real(resultScale)),
      (lhs.getMagnitude() + rhs.getMagnitude()) << (headroom - 1));
  if (lowering.hasRefused())
    return {};
  auto mode = lhs.scale < rhs.scale ? hw::OperandScaling::ScaleA
                                    : hw::OperandScaling::ScaleB;
  return lowering.binary(kind, lhs, rhs, output, scale,
                         lowering.getBuilder().getAttr<OperandScalingAttr>(
                             mode, finer.multiplier, finer.shift - headroom));
}

template <typename Op, BinaryKind Kind>
static Value lowerSum(Op op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  bool isFloat = Kind == BinaryKind::Sub && !lhs.isUnsigned;
  return (isFloat ? emitSum<float>
                  : emitSum<double>)(lowering, Kind, lhs, rhs,
                                     lowering.getResult(op).scale,
                                     lowering.getOutput(
                                         op, op.getFusedActivationFunction()));
}

/// `a * b / c`, in float32 or in double.
static double getProductRatio(float a, float b, float c, bool isFloat) {
  return isFloat ? a * b / c : double(a) * b / c;
}

static Value lowerMul(MulOp op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  double real = getProductRatio(lhs.scale, rhs.scale,
                                lowering.getResult(op).scale, lhs.isUnsigned);
  return lowering.binary(
      BinaryKind::Mul, lhs, rhs,
      lowering.getOutput(op, op.getFusedActivationFunction()),
      lowering.getScale(real, lhs.getMagnitude() * rhs.getMagnitude()));
}

/// The kernel works on the stored values, and ignores any scales.
template <BinaryKind Kind>
static Value lowerRaw(Operation *op, Lowering &lowering) {
  requireBroadcast(op, lowering);
  Operand lhs = lowering.getRaw(op->getOperand(0));
  Operand rhs = lowering.getRaw(op->getOperand(1), "second input");
  return lowering.binary(Kind, lhs, rhs,
                         {getBits(lhs.value), {.isUnsigned = lhs.isUnsigned}});
}

template <typename Op, BinaryKind Kind>
static Value lowerInt32(Op op, Lowering &lowering) {
  lowering.require(op.getFusedActivationFunction() == Activation::None,
                   "it has the fused activation {0} on int32; remove it",
                   stringifyActivation(op.getFusedActivationFunction()));
  lowering.require(getTensorType(op).getElementType().isInteger(),
                   "its int32 result is quantised; make it int8 or int16");
  return lowerRaw<Kind>(op, lowering);
}

static Value lowerSquaredDifference(SquaredDifferenceOp op,
                                    Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  Quantization result = lowering.getResult(op);
  int headroom = lhs.bits == 8 ? 7 : 0;
  double common = 2.0 * std::max(lhs.scale, rhs.scale);
  int64_t reach = 0;
  for (const Input &input : {lhs, rhs})
    reach += Multiplier::get(input.scale / common)
                 .apply(input.getMagnitude() << headroom);
  hw::Scale scale = lowering.getScale(
      common * common / (float(1 << 2 * headroom) * result.scale),
      reach * reach);

  auto align = [&](const Input &input) {
    hw::Scale half = Multiplier::get(input.scale / common).getScale();
    if (headroom == 0)
      return lowering.identity(input, {16}, half);
    Operand factor(lowering.scalar(input.value, 0), -(1 << headroom));
    return lowering.binary(BinaryKind::Mul, input, factor, {16}, half);
  };
  Output wide{llvm::isInt<16>(reach) ? 16u : 32u};
  Value difference =
      headroom != 0 && lhs.scale == rhs.scale
          ? lowering.binary(BinaryKind::Sub, lhs, rhs, wide,
                            {1u << (headroom - 1), 0})
          : lowering.binary(BinaryKind::Sub, {align(lhs)}, {align(rhs)}, wide);
  if (wide.bits == 16)
    return lowering.binary(BinaryKind::Mul, difference, difference,
                           result.getOutput(), scale);
  return lowering.identity(
      lowering.binary(BinaryKind::Mul, difference, difference, wide),
      result.getOutput(), scale);
}

/// Division is a function of one tensor when the other is a scalar.
static Value lowerDiv(DivOp op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  auto getScalar = [](const Input &input) -> std::optional<int64_t> {
    std::optional<ConstantView> view = ConstantView::get(input.value);
    if (!view || getNumElements(input.value) != 1)
      return std::nullopt;
    return *view->getSplat(input.isUnsigned) - input.zeroPoint;
  };
  std::optional<int64_t> dividend = getScalar(lhs), divisor = getScalar(rhs);
  if (!lowering.require(dividend || divisor,
                        "neither input is a constant scalar; multiply by a "
                        "reciprocal, as DIV of 1, instead"))
    return {};
  Quantization result = lowering.getResult(op);
  double real = lhs.scale / (rhs.scale * result.scale);
  lowering.getScale(real, /*magnitude=*/1);
  IntRange clamp =
      lowering.getOutput(op, op.getFusedActivationFunction()).stage.getClamp(8);
  if (lowering.hasRefused())
    return {};

  const Input &input = divisor ? lhs : rhs;
  Value quotient = lookUp(lowering, input, result, [&](int64_t x) {
    int64_t a = divisor ? x : *dividend, b = divisor.value_or(x);
    // The reference has no answer for a divisor of 0.
    if (b == 0)
      return a < 0 ? clamp.min : clamp.max;
    return std::clamp(divide(a, b, Multiplier::get(real)) + result.zeroPoint,
                      clamp.min, clamp.max);
  });
  return lowering.reshape(quotient, getShape(op));
}

//===----------------------------------------------------------------------===//
// PRELU
//===----------------------------------------------------------------------===//

/// Whether, for every input and slope, the larger of the two branches is the
/// one that PRELU takes. That holds for slopes up to about 1.
static bool isMaximum(const Input &input, Operand slopes, Quantization result,
                      Multiplier positive, Multiplier negative) {
  std::optional<ConstantView> view = ConstantView::get(slopes.value);
  if (!view)
    return false;
  // The negative branch grows with the slope, so the steepest one decides.
  int64_t slope = std::ranges::max(view->read<int64_t>(slopes.getFormat()));
  IntRange range = input.getRange();
  return llvm::all_of(
      llvm::seq_inclusive(range.min - input.zeroPoint,
                          range.max - input.zeroPoint),
      [&](int64_t x) {
        int64_t a = result.saturate(positive.apply(x) + result.zeroPoint);
        int64_t b =
            result.saturate(negative.apply(x * slope) + result.zeroPoint);
        return x < 0 ? a <= b : a >= b;
      });
}

static Value widenSlopes(Lowering &lowering, Operand slopes) {
  if (std::optional<ConstantView> view = ConstantView::get(slopes.value))
    return lowering.constant(getShape(slopes.value), 16,
                             view->read<int64_t>(slopes.getFormat()));
  return lowering.identity(slopes, {16});
}

static Value lowerPRelu(PReluOp op, Lowering &lowering) {
  requireBroadcast(op, lowering);
  Input input = lowering.getInput(op.getInput());
  bool hasNarrowSlopes = input.bits == 16 && getTypes(op.getAlpha()) == Int8;
  Input alpha = hasNarrowSlopes
                    ? Input{lowering.getQuantization(op.getAlpha(), "alpha"),
                            lowering.getStorage(op.getAlpha(), "alpha")}
                    : lowering.getInput(op.getAlpha(), "alpha");
  Quantization result = lowering.getResult(op);
  // Micro has the kernels with int8 slopes; LiteRT's work in float32.
  bool isFloat = getTypes(op.getAlpha()) != Int8;
  double positive = getProductRatio(input.scale, 1, result.scale, isFloat);
  double negative =
      getProductRatio(input.scale, alpha.scale, result.scale, isFloat);
  hw::Scale positiveScale = lowering.getScale(positive, input.getMagnitude());
  hw::Scale negativeScale =
      lowering.getScale(negative, input.getMagnitude() * alpha.getMagnitude());
  if (lowering.hasRefused())
    return {};

  Operand slopes =
      hasNarrowSlopes ? widenSlopes(lowering, alpha) : Operand(alpha);
  auto multiply = [&](Value x) {
    return lowering.binary(BinaryKind::Mul, input.with(x), slopes,
                           result.getOutput(), negativeScale);
  };
  if (isMaximum(input, slopes, result, Multiplier::get(positive),
                Multiplier::get(negative))) {
    Operand above = input;
    if (input.scale != result.scale)
      above = result.with(
          lowering.identity(input, result.getOutput(), positiveScale));
    return lowering.binary(BinaryKind::Max, above,
                           result.with(multiply(input.value)),
                           result.getOutput());
  }
  Value below =
      multiply(lowering.identity(input, input.getOutput(-INFINITY, 0)));
  Value above = lowering.identity(input, result.getOutput(0), positiveScale);
  return lowering.binary(BinaryKind::Add, result.with(above),
                         result.with(below), result.getOutput());
}

void tfl::populateBinaryPatterns(Patterns &patterns) {
  using enum BinaryKind;
  constexpr StringLiteral plain =
      "Not quantised, and no fused activation; a result that overflows "
      "saturates";
  patterns.add<AddOp>(Narrow, "", lowerSum<AddOp, Add>);
  patterns.add<SubOp>(Narrow, "", lowerSum<SubOp, Sub>);
  patterns.add<MulOp>(Narrow, "", lowerMul);
  patterns.add<AddOp>(Int32, plain, lowerInt32<AddOp, Add>);
  patterns.add<SubOp>(Int32, plain, lowerInt32<SubOp, Sub>);
  patterns.add<MulOp>(Int32, plain, lowerInt32<MulOp, Mul>);
  patterns.add<DivOp>(Int8 | UInt8, "One input is a constant scalar", lowerDiv);
  patterns.add<MaximumOp>(Narrow, "", lowerRaw<Max>);
  patterns.add<MinimumOp>(Narrow, "", lowerRaw<Min>);
  patterns.add<PReluOp>(Narrow, "", lowerPRelu);
  patterns.add<SquaredDifferenceOp>(Signed, "", lowerSquaredDifference);
}
