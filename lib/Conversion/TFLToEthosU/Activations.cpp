//===- Activations.cpp - Unary operators that the NPU computes ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Arithmetic.h"
#include "FixedPoint.h"
#include "Patterns.h"
#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The multiplier from one scale to another. That of 1 is easy to recognise.
static hw::Scale getRatio(Lowering &lowering, const Input &input,
                          Quantization result, double gain = 1) {
  double real = input.scale * gain / result.scale;
  // 32 bits reach one step further below zero than above it.
  IntRange range = input.getRange();
  int64_t magnitude =
      std::max(range.max - input.zeroPoint, input.zeroPoint - range.min - 1);
  return real == 1 ? hw::Scale()
                   : lowering.getResultScale(real, magnitude, result.bits);
}

static auto lowerRelu(float low, float high) {
  return [=](Operation *op, Lowering &lowering) -> Value {
    Input input = lowering.getInput(op->getOperand(0));
    Quantization result = lowering.getResult(op->getResult(0));
    Output output = lowering.getClamped(result, low, high);
    hw::Scale ratio = getRatio(lowering, input, result);
    if (lowering.hasRefused())
      return {};
    return lowering.identity(input, output, ratio);
  };
}

static Value lowerAbs(AbsOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  hw::Scale ratio = getRatio(lowering, input, result);
  if (lowering.hasRefused())
    return {};
  return lowering.unary(UnaryKind::Abs, input, result.getOutput(), ratio);
}

/// The kernel negates the stored values, and the minimum wraps to itself.
static Value lowerNeg(NegOp op, Lowering &lowering) {
  Value x = lowering.getStorage(op.getInput());
  if (lowering.hasRefused())
    return {};
  if (getBits(x) == 8)
    return lookUp(lowering, {{}, x}, {}, [](int64_t v) { return int8_t(-v); });
  Value negated =
      lowering.binary(BinaryKind::Sub, lowering.scalar(x, 0), x, {getBits(x)});
  if (getBits(x) == 32)
    return negated;
  // This is -1 for the minimum, whose negation has saturated, and 0 elsewhere.
  Value wraps = lowering.identity(x, {16, {.zeroPoint = INT16_MAX, .max = 0}});
  return lowering.scaledAdd(BinaryKind::Add, negated, {}, wraps, {UINT16_MAX},
                            {16});
}

/// The slope's magnitude is in the multiplier, and its sign comes afterwards.
static Value lowerLeakyRelu(LeakyReluOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  float alpha = op.getAlpha();
  hw::Scale above = getRatio(lowering, input, result);
  hw::Scale below = getRatio(lowering, input, result, std::abs(alpha));
  if (lowering.hasRefused())
    return {};
  if (input.bits == 8)
    return lookUp(lowering, input, result, [&](int64_t x) {
      double gain = x < 0 ? std::abs(alpha) : 1;
      int64_t y = Multiplier::get(input.scale * gain / result.scale).apply(x);
      return (x < 0 && alpha < 0 ? -y : y) + result.zeroPoint;
    });
  if (above == hw::Scale() && alpha > 0)
    return lowering.unary(UnaryKind::LeakyRelu, input, result.getOutput(),
                          below);
  Value positive = lowering.identity(input, result.getOutput(0), above);
  Value negative =
      lowering.identity(input, result.getOutput(-INFINITY, 0), below);
  return lowering.binary(alpha < 0 ? BinaryKind::Sub : BinaryKind::Add,
                         positive, negative, result.getOutput());
}

/// Brings an int16 input to the built-in functions' units of 1/12288.
static hw::Scale getSigmoidalScale(float scale, hw::Activation function) {
  // The kernels take a scale that is close to 2^-12, or 2^-11, to be just that.
  float log = std::log(scale) * (1 / std::log(2.0f));
  float doublings = std::round(log) + 12;
  if (std::abs(log - std::round(log)) < 1e-3f &&
      (doublings == 0 || (doublings == 1 && function == hw::Activation::Tanh)))
    return {3u << int(doublings), 0};
  double multiplier = scale * 12288.0;
  uint32_t shift = 0;
  for (; multiplier <= INT16_MAX / 2.0 && shift <= 30; ++shift)
    multiplier *= 2;
  return {uint32_t(multiplier), shift};
}

template <hw::Activation Function>
static Value lowerSigmoidal(Operation *op, Lowering &lowering) {
  Input input = lowering.getInput(op->getOperand(0));
  Quantization result = lowering.getResult(op->getResult(0));
  lowering.require(std::abs(std::log2(result.scale) + 15) < 1e-3,
                   "its result has the scale {0:E2}; make it 1/32768",
                   result.scale);
  // A tiny scale gives the multiplier 0, which the kernels treat specially.
  if (!lowering.require(
          1e-13 < input.scale && input.scale < 5,
          "its input has the scale {0:E2}; keep it below 5, and above 1e-13",
          input.scale))
    return {};
  Output output = Output::getPlain(16);
  output.stage.activation = Function;
  return lowering.identity(input, output,
                           getSigmoidalScale(input.scale, Function));
}

static Value lowerRequantize(QuantizeOp op, Lowering &lowering) {
  Input input{lowering.getQuantization(op.getInput(), "input"),
              lowering.getStorage(op.getInput())};
  Quantization result = lowering.getQuantization(op, "result");
  hw::Scale ratio = getRatio(lowering, input, result);
  if (lowering.hasRefused())
    return {};
  return lowering.identity(input, result.getOutput(), ratio);
}

static Value lowerCast(CastOp op, Lowering &lowering) {
  Operand input = lowering.getRaw(op.getInput());
  unsigned from = getTypes(op.getInput()), to = getTypes(op);
  if (!lowering.requireTypes(op, Narrow | Int32, "result"))
    return {};
  unsigned bits = getSignlessType(op).getElementTypeBitWidth();
  if (!lowering.require(
          bits >= getBits(input.value),
          "it narrows {0} to {1}, which wraps; use QUANTIZE instead",
          describeTypes(from), describeTypes(to)))
    return {};
  if (bits == getBits(input.value))
    return input.value;
  return lowering.identity(input, {bits});
}

void tfl::populateActivationPatterns(Patterns &patterns) {
  const Constraints sigmoidal =
      "The input's scale is below 5, and the result's is 1/32768";
  patterns.add<ReluOp>(Narrow, "", lowerRelu(0, INFINITY));
  patterns.add<Relu6Op>(Narrow, "", lowerRelu(0, 6));
  patterns.add<Relu0To1Op>(Narrow, "", lowerRelu(0, 1));
  patterns.add<ReluN1To1Op>(Narrow, "", lowerRelu(-1, 1));
  patterns.add<LeakyReluOp>(Narrow, "", lowerLeakyRelu);
  patterns.add<AbsOp>(Signed, "", lowerAbs);
  patterns.add<NegOp>(Signed | Int32,
                      "As in LiteRT, it negates the stored values", lowerNeg);
  patterns.add<LogisticOp>(Int16, sigmoidal,
                           lowerSigmoidal<hw::Activation::Sigmoid>);
  patterns.add<TanhOp>(Int16, sigmoidal, lowerSigmoidal<hw::Activation::Tanh>);
  patterns.add<QuantizeOp>(Narrow | Int32, "", lowerRequantize);
  patterns.add<CastOp>(Narrow | Int32 | Bool,
                       "To int8, uint8, int16 or int32, and not to fewer bits",
                       lowerCast);
}
