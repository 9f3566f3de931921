//===- Binary.cpp - Elementwise operators with two inputs -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Constants.h"
#include "FixedPoint.h"
#include "Patterns.h"
#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static std::pair<Input, Input> getInputs(Operation *op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  return {lowering.getInput(op->getOperand(0)),
          lowering.getInput(op->getOperand(1), "second input")};
}

/// Both inputs are brought to half of the larger scale, with `headroom` more
/// bits.
template <typename Op, BinaryKind Kind>
static Value lowerSum(Op op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  int headroom = lhs.bits == 8 ? 20 : 15;
  double common = 2.0 * std::max(lhs.scale, rhs.scale);
  auto getGain = [&](const Input &input) {
    return Gain::get(1 << headroom,
                     lowering.getScale(input.scale / common, /*magnitude=*/0),
                     hw::Rounding::TFL);
  };
  Gain lhsGain = getGain(lhs), rhsGain = getGain(rhs);
  double real = std::ldexp(common, -headroom) / lowering.getResult(op).scale;
  if (real >= 1)
    lowering.tolerateOverflow(
        lhs.bits,
        "it rescales its sum by {0:E2}, but the kernel can only "
        "scale down; give its result a larger scale",
        real);
  hw::Scale scale = lowering.getResultScale(
      real, (lhs.getMagnitude() + rhs.getMagnitude()) << (headroom - 1),
      lhs.bits);
  Output output = lowering.getOutput(op, op.getFusedActivationFunction());
  if (lowering.hasRefused())
    return {};
  return lowering.scaledAdd(Kind, lhs, lhsGain, rhs, rhsGain, output, scale);
}

static Value lowerMul(MulOp op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  double real = double(lhs.scale) * rhs.scale / lowering.getResult(op).scale;
  Output output = lowering.getOutput(op, op.getFusedActivationFunction());
  hw::Scale scale = lowering.getResultScale(
      real, lhs.getMagnitude() * rhs.getMagnitude(), lhs.bits);
  if (lowering.hasRefused())
    return {};
  if (lowering.isFolded)
    output.stage.rounding = hw::Rounding::Natural;
  return lowering.binary(BinaryKind::Mul, lhs, rhs, output, scale);
}

/// The kernel works on the stored values, and ignores any scales.
template <BinaryKind Kind>
static Value lowerRaw(Operation *op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  Operand lhs = lowering.getRaw(op->getOperand(0));
  Operand rhs = lowering.getRaw(op->getOperand(1), "second input");
  if (lowering.hasRefused())
    return {};
  return lowering.binary(Kind, lhs, rhs,
                         {getBits(lhs.value), {.isUnsigned = lhs.isUnsigned}});
}

template <typename Op>
static void requirePlainInt32(Op op, Lowering &lowering) {
  lowering.require(op.getFusedActivationFunction() == Activation::None,
                   "it has the fused activation {0} on int32; remove it",
                   stringifyActivation(op.getFusedActivationFunction()));
  lowering.require(getTensorType(op).getElementType().isInteger(),
                   "its int32 result is quantised; make it int8 or int16");
}

template <typename Op, BinaryKind Kind>
static Value lowerInt32(Op op, Lowering &lowering) {
  requirePlainInt32(op, lowering);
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
  hw::Scale scale = lowering.getResultScale(
      common * common / (float(1 << 2 * headroom) * result.scale),
      reach * reach, result.bits);
  if (lowering.hasRefused())
    return {};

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
  if (!lowering.require(
          dividend || divisor,
          "neither input is a constant scalar; use MUL by 1 / x instead"))
    return {};
  Quantization result = lowering.getResult(op);
  double real = lhs.scale / (double(rhs.scale) * result.scale);
  lowering.getResultScale(real, /*magnitude=*/1, result.bits);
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
    std::optional<int64_t> value = tfl::divide(a, b, Multiplier::get(real));
    // Without a value, the quotient is less than a step.
    if (!value)
      lowering.tolerateOverflow(
          result.bits,
          "the reference kernel's result is undefined for {0} / {1} "
          "steps; use MUL by a reciprocal instead",
          a, b);
    return std::clamp(value.value_or(0) + result.zeroPoint, clamp.min,
                      clamp.max);
  });
  return quotient ? lowering.reshape(quotient, getShape(op)) : Value();
}

template <DivisionKind Kind>
static Value lowerDivision(Operation *op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  Value lhs = lowering.getRaw(op->getOperand(0)).value;
  Value rhs = lowering.getRaw(op->getOperand(1), "divisor").value;
  return lowering.hasRefused() ? Value() : lowering.divide(Kind, lhs, rhs);
}

static Value lowerInt32Division(DivOp op, Lowering &lowering) {
  requirePlainInt32(op, lowering);
  return lowerDivision<DivisionKind::Truncate>(op, lowering);
}

static Value lowerPRelu(PReluOp op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  Input input = lowering.getInput(op.getInput());
  lowering.require(getTypes(op.getAlpha()) != Int16,
                   "its alpha is int16, which TFLite Micro refuses and LiteRT "
                   "misreads as int8; make it int8");
  lowering.requireTypes(op.getAlpha(), input.isUnsigned ? UInt8 : Int8,
                        "alpha");
  Input alpha{lowering.getQuantization(op.getAlpha(), "alpha"),
              lowering.getStorage(op.getAlpha(), "alpha")};
  Quantization result = lowering.getResult(op);
  double positive = double(input.scale) / result.scale;
  double negative = double(input.scale) * alpha.scale / result.scale;
  hw::Scale positiveScale =
      lowering.getResultScale(positive, input.getMagnitude(), result.bits);
  hw::Scale negativeScale = lowering.getResultScale(
      negative, input.getMagnitude() * alpha.getMagnitude(), result.bits);
  if (lowering.hasRefused())
    return {};

  return lowering.prelu(input, alpha, positiveScale, negativeScale,
                        result.getOutput().stage);
}

void tfl::populateBinaryPatterns(Patterns &patterns) {
  using enum BinaryKind;
  const Constraints plain =
      "Not quantised, and no fused activation; a result that overflows "
      "saturates";
  patterns.add<AddOp>(Narrow, "", lowerSum<AddOp, Add>);
  patterns.add<SubOp>(Narrow, "", lowerSum<SubOp, Sub>);
  patterns.add<MulOp>(Narrow, "", lowerMul);
  patterns.add<AddOp>(Int32, plain, lowerInt32<AddOp, Add>);
  patterns.add<SubOp>(Int32, plain, lowerInt32<SubOp, Sub>);
  patterns.add<MulOp>(Int32, plain, lowerInt32<MulOp, Mul>);
  patterns.add<DivOp>(Int8 | UInt8,
                      "One input is a constant scalar, and no quotient is so "
                      "small that the reference shifts by more than 31, or "
                      "else `--allow-inexact`",
                      lowerDiv);
  const Constraints divisor("", "The divisor is one positive constant");
  patterns.add<DivOp>(Int32,
                      {"Not quantised, and no fused activation",
                       "The divisor is one positive constant"},
                      lowerInt32Division);
  patterns.add<FloorDivOp>(Int32, divisor, lowerDivision<DivisionKind::Floor>);
  patterns.add<FloorModOp>(Int32, divisor,
                           lowerDivision<DivisionKind::FloorRemainder>);
  patterns.add<MaximumOp>(Narrow | Int32, "", lowerRaw<Max>);
  patterns.add<MinimumOp>(Narrow | Int32, "", lowerRaw<Min>);
  patterns.add<PReluOp>(Narrow, "Alpha has 8 bits", lowerPRelu);
  patterns.add<SquaredDifferenceOp>(Signed, "", lowerSquaredDifference);
}
