//===- Tables.cpp - Operators that become tables --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each table is filled with the arithmetic of the reference kernel, errors
// included, and not with the real function.
//
//===----------------------------------------------------------------------===//

#include "Tables.h"
#include "Dialect/EthosU/Tabulation.h"
#include "FixedPoint.h"
#include "FixedTensor.h"
#include "Patterns.h"

#include <cfloat>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

Value tfl::lookUp(Lowering &lowering, const Input &input, Quantization result,
                  function_ref<int64_t(int64_t)> function) {
  SmallVector<int64_t> entries;
  for (int64_t index = 0; index < 256; ++index)
    entries.push_back(result.saturate(
        function(input.getRange().min + index - input.zeroPoint)));
  if (lowering.hasRefused())
    return {};
  return lookUpBytes(lowering, {input.value, 0, input.isUnsigned}, result.bits,
                     entries);
}

Output tfl::getWideTable(Emitter &emit, int32_t zeroPoint,
                         function_ref<int64_t(int64_t)> function) {
  Output output{32, {zeroPoint}};
  output.stage.setTable(emit.table(
      32, llvm::map_to_vector(llvm::seq(-128, 128), [&](int64_t index) {
        return function(index - zeroPoint);
      })));
  return output;
}

int64_t tfl::roundToInteger(float value) {
  return std::fmin(std::fmax(std::round(value), INT32_MIN), INT32_MAX);
}

SmallVector<int64_t> tfl::tabulateInt16(Quantization input, Quantization result,
                                        function_ref<float(float)> function) {
  auto getEnds = [](Quantization q) {
    return std::pair(q.scale * float(INT16_MIN - q.zeroPoint),
                     q.scale * float(INT16_MAX - q.zeroPoint));
  };
  auto [first, last] = getEnds(input);
  auto [lowest, highest] = getEnds(result);
  float step = (last - first) / 512, gain = 65536 / (highest - lowest);
  auto sample = [&](float x) { return function(x) * gain; };

  SmallVector<int64_t> points;
  // Where a float overflows a point is not a number, which converts to 0.
  auto addPoint = [&](float point) {
    points.push_back(
        std::isnan(point) ? 0 : result.saturate(roundToInteger(point)));
  };
  for (int i = 0; i < 512; ++i) {
    // Each point gives up half of the error at the middle of its segment.
    float x = first + i * step;
    float value = std::round(sample(x));
    float error = std::round((sample(first + (i + 1) * step) + value) / 2) -
                  std::round(sample(x + step / 2));
    addPoint(value - std::round(error / 2));
  }
  addPoint(sample(last));
  return points;
}

static Value interpolate(Lowering &lowering, const Input &input,
                         Quantization result,
                         function_ref<float(float)> function) {
  SmallVector<int64_t> points = tabulateInt16(input, result, function);
  Output output{16};
  output.stage.setTable(lowering.table(16, points));
  return lowering.identity(input, output);
}

/// The kernel fills a table from the float32 function.
static Value lowerRealFunction(Operation *op, Lowering &lowering) {
  Input input = lowering.getInput(op->getOperand(0));
  Quantization result = lowering.getResult(op->getResult(0));
  if (lowering.hasRefused())
    return {};
  auto function = [&, real = getRealFunction(op)](float x) {
    if (isa<LogOp>(op) && x <= 0)
      return float(result.getRange().min - result.zeroPoint) * result.scale;
    return real(x, 0);
  };
  if (input.bits == 16)
    return interpolate(lowering, input, result, function);
  return lookUp(lowering, input, result, [&](int64_t x) {
    float steps = function(input.scale * x) * (1 / result.scale);
    // This kernel alone converts to an integer before it clamps.
    if (isa<EluOp>(op) && !(std::abs(steps) < 0x1p31f))
      lowering.tolerateOverflow(result.bits,
                                "a result of {0:E2} steps overflows 32 bits; "
                                "give its result a larger scale",
                                steps);
    return roundToInteger(steps) + result.zeroPoint;
  });
}

/// The int8 kernels of LOGISTIC and TANH ignore the result's quantisation.
template <int64_t (*Function)(int64_t, int), int FractionBits, int ZeroPoint>
static Value lowerSigmoidal(Operation *op, Lowering &lowering) {
  constexpr int integerBits = 4;
  Input input = lowering.getInput(op->getOperand(0));
  Multiplier multiplier =
      Multiplier::get(std::ldexp(double(input.scale), 31 - integerBits));
  // Beyond these, the kernel's shift for the radius is undefined.
  if (!lowering.require(0x1p-28 <= input.scale && input.scale < 0x1p35,
                        "its input has the scale {0:E2}; quantise it with data "
                        "that covers its range",
                        input.scale))
    return {};
  double radius =
      std::floor(std::ldexp(15.0, 31 - integerBits - multiplier.exponent));
  return lookUp(lowering, input, lowering.getResult(op->getResult(0)),
                [&](int64_t x) -> int64_t {
                  if (std::abs(x) >= radius)
                    return x <= 0 ? INT8_MIN : INT8_MAX;
                  return shiftRight(Function(multiplier.apply(x), integerBits),
                                    31 - FractionBits) +
                         ZeroPoint;
                });
}

static bool requireShift(Lowering &lowering, int exponent) {
  return lowering.require(
      std::abs(exponent) < 32,
      "its scales make the kernel shift by {0} bits, which is undefined; "
      "quantise it with data that covers its range",
      std::abs(exponent));
}

/// gemmlowp's rounding shift of an int16. From 16 bits on, its mask overflows,
/// and it rounds every value away from zero, and zero up.
static int64_t shiftRight16(int64_t value, int shift) {
  if (shift < 16)
    return shiftRight(value, shift);
  return value < 0 ? -1 : 1;
}

/// The kernel works in 16-bit fixed point, on the input times 128.
static Value lowerHardSwish(HardSwishOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  double fine = input.scale / 128.0;
  double toGate = fine / (3.0 / 32768), toResult = fine / result.scale;
  // LiteRT, which has the uint8 kernel, divides in float32.
  if (input.isUnsigned) {
    toGate = float(std::min<double>(toGate, FLT_MAX));
    toResult = float(toResult);
  }
  if (toResult >= 1) {
    lowering.tolerateOverflow(
        result.bits,
        "its input's scale is {0:E2} times its result's; keep "
        "that below 128",
        input.scale / result.scale);
    return lookUp(lowering, input, result, [&](int64_t steps) {
      float x = input.scale * steps;
      return roundToInteger(x * std::clamp(x / 6 + 0.5f, 0.0f, 1.0f) /
                            result.scale) +
             result.zeroPoint;
    });
  }
  Multiplier gating = Multiplier::get(toGate),
             scaling = Multiplier::get(toResult);
  if (!requireShift(lowering, gating.exponent) ||
      !requireShift(lowering, scaling.exponent))
    return {};
  auto multiply = [](int64_t value, Multiplier multiplier) {
    hw::Scale reduced = reduceTo15Bits({uint32_t(multiplier.fraction), 31});
    return multiplyHigh(value, reduced.multiplier, 16);
  };
  return lookUp(lowering, input, result, [&](int64_t x) {
    x *= 128;
    // The gate runs from -1 to 1 as the input runs from -3 to 3.
    int shift = gating.exponent;
    int64_t gate =
        shift > 0
            ? shiftLeft(multiply(shiftLeft(x, shift - 1, 16), gating), 1, 16)
            : shiftRight16(multiply(x, gating), -shift);
    int64_t product = ((gate + 32768) >> 1) * multiply(x, scaling) / 32768;
    return int16_t(shiftRight16(product, -scaling.exponent) + result.zeroPoint);
  });
}

/// For a kernel that stops at a negative input. There, the table repeats what
/// it gives for 0. `compute` takes the place of a table that would not be
/// exact.
static Value lookUpRoot(Lowering &lowering, const Input &input,
                        Quantization result,
                        function_ref<int64_t(int64_t)> function,
                        function_ref<Value()> compute = {}) {
  if (input.bits == 16) {
    Curve curve(input, result, [&](int64_t x) {
      return x < 0 ? std::nullopt : std::optional(function(x));
    });
    return curve.getError() > 0 && compute ? compute()
                                           : curve.emit(lowering, input.value);
  }
  return lookUp(lowering, input, result,
                [&](int64_t x) { return function(std::max<int64_t>(x, 0)); });
}

static Value lowerRsqrt(RsqrtOp op, Lowering &lowering) {
  constexpr int precision = 20;
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  double real = 1.0 / (std::sqrt(double(input.scale)) * result.scale);
  hw::Scale scale = lowering.getResultScale(std::ldexp(real, -precision),
                                            1 << precision, result.bits);
  if (lowering.hasRefused())
    return {};
  // A larger multiplier would saturate the same results.
  Multiplier multiplier = Multiplier::get(std::min(real, 0x1p50));
  multiplier.exponent -= precision;
  if (!requireShift(lowering, multiplier.exponent))
    return {};
  auto getResult = [&](int64_t x) -> int64_t {
    if (x == 0)
      return result.getRange().max;
    Multiplier root = getInverseSquareRoot(x);
    root.exponent += precision;
    return multiplier.apply(root.apply(1)) + result.zeroPoint;
  };
  // With a smaller scale, the computed result for 0 would not saturate.
  if (multiplier.apply(1 << 30) < result.getRange().max)
    return lookUpRoot(lowering, input, result, getResult);
  return lookUpRoot(lowering, input, result, getResult, [&] {
    return lowering.identity(getScaledInverseRoot(lowering, input),
                             result.getOutput(), scale);
  });
}

/// The kernel truncates.
static Value lowerSqrt(SqrtOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  return lookUpRoot(lowering, input, result, [&](int64_t x) {
    float root = std::sqrt(input.scale * x);
    return roundToInteger(std::trunc(root / result.scale)) + result.zeroPoint;
  });
}

void tfl::populateTablePatterns(Patterns &patterns) {
  const Constraints gentle =
      "In int16, the result moves by less than 32768 steps in 128 of the input";
  patterns.add<EluOp>(Int8, "", lowerRealFunction);
  patterns.add<ExpOp>(Signed, gentle, lowerRealFunction);
  patterns.add<GeluOp>(Narrow, gentle, lowerRealFunction);
  patterns.add<LogOp>(Signed, gentle, lowerRealFunction);
  patterns.add<LogisticOp>(Int8, "", lowerSigmoidal<getLogistic, 8, INT8_MIN>);
  patterns.add<LogisticOp>(UInt8, "", lowerRealFunction);
  patterns.add<TanhOp>(Int8, "", lowerSigmoidal<getTanh, 7, 0>);
  patterns.add<TanhOp>(UInt8, "", lowerRealFunction);
  patterns.add<HardSwishOp>(
      Int8 | UInt8, "The input's scale is less than 128 times the result's",
      lowerHardSwish);
  patterns.add<RsqrtOp>(
      Signed, "In int16, an input of one step gives at least 32 steps",
      lowerRsqrt);
  patterns.add<SqrtOp>(Signed, "In int16, `--allow-inexact`", lowerSqrt);
}
