//===- Normalizations.cpp - L2_NORMALIZATION and LOG_SOFTMAX --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Both kernels sum each row, and apply a fixed-point function to the sum. The
// NPU repeats its steps in int32, for all rows at once. "Qn" is a 32-bit number
// with n integer bits.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Reciprocal.h"
#include "FixedPoint.h"
#include "FixedTensor.h"
#include "Patterns.h"
#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

using enum BinaryKind;

static Fixed sumRows(Emitter &emit, Value terms) {
  return {&emit, emit.reduceRows(ReduceKind::Sum, terms, Output::getPlain(32))};
}

//===----------------------------------------------------------------------===//
// L2_NORMALIZATION
//===----------------------------------------------------------------------===//

static Value lowerL2Normalization(L2NormalizationOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  lowering.requireTypes(op, getTypes(op.getInput()), "result");
  lowering.require(op.getFusedActivationFunction() == Activation::None,
                   "its fused activation is {0}; make it a separate operator",
                   stringifyActivation(op.getFusedActivationFunction()));
  if (!lowering.requireValid(!getShape(input.value).empty(),
                             "its input is a scalar"))
    return {};
  int64_t depth = getShape(input.value).back();
  lowering.require(
      llvm::isInt<32>(depth * input.getMagnitude() * input.getMagnitude()),
      "a sum of {0} squares can overflow 32 bits; shorten its rows", depth);
  if (lowering.hasRefused())
    return {};

  Fixed sums = sumRows(
      lowering, lowering.binary(Mul, input, input, Output::getPlain(32)));
  // A sum is shifted up to [2^29, 2^31) by pairs of bits, and all the other
  // shifts depend on how many.
  Value zeros = lowering.identity(sums.countLeadingZeros().value, {8});
  auto tabulate = [&](auto function) {
    Output table = getWideTable(lowering, 0, [&](int64_t count) {
      return function((std::clamp<int>(count, 1, 32) - 1) / 2);
    });
    return Fixed{&lowering, lowering.identity(zeros, table)};
  };
  Fixed roots = getInverseRoot(
      sums.apply(Mul, tabulate([](int pairs) { return 1 << 2 * pairs; }), 4));

  // The uint8 kernel shifts left by 7 even where it then shifts right.
  auto getLeft = [&](int pairs) {
    return std::max(pairs - 5, input.isUnsigned ? 7 : 0);
  };
  Fixed raised = Fixed{&lowering, widen(lowering, input)}.times(
      tabulate([&](int pairs) { return 1 << getLeft(pairs); }));
  // One more than a power of two takes ties away from zero.
  Fixed divisors = tabulate([&](int pairs) {
    return (1 << (30 - (getLeft(pairs) - (pairs - 5)))) + 1;
  });
  Output output{8, {input.isUnsigned ? 128 : 0, input.isUnsigned}};
  return lowering.binary(Mul, (raised * roots).value, divisors.value, output,
                         {1, 30});
}

//===----------------------------------------------------------------------===//
// LOG_SOFTMAX
//===----------------------------------------------------------------------===//

/// The Q5 logarithm of a Q12 that is at least 1.
static Fixed getLogarithm(Fixed x) {
  // In these, q is the fourth root of 2.
  constexpr int64_t logTwo = 1488522236, overQ = 1805811301;
  constexpr int64_t elevenQOver240 = 117049297, qOver20 = 127690142;
  constexpr int64_t twoOverQLessQ = 1057819769, qOver4 = 638450708;
  constexpr int64_t one = 1 << 25, quarter = one / 4;

  // x is `r * 2^(power + 1/4)`, where the Q6 power is a multiple of 1/2.
  Fixed zeros = x.countLeadingZeros();
  Fixed otherZeros = (x * rootHalf).countLeadingZeros();
  Fixed r = (x.times(zeros.getHalfPower()) * rootHalf).times(2);
  r = r.apply(Min, x.times(otherZeros.getHalfPower()));
  Fixed power = zeros.times(-one) + (12 * one + quarter);
  power = power.apply(Max, otherZeros.times(-one) + (13 * one - quarter));

  // A rational function gives the rest.
  Fixed d = (r - overQ).times(2), square = d * d;
  Fixed numerator = d * r;
  numerator = numerator + d * square * elevenQOver240;
  Fixed denominator = d + twoOverQLessQ;
  denominator = denominator + square * qOver20;
  denominator = denominator * r.apply(Add, overQ, 1);
  denominator = denominator + d * qOver4;
  Emitter &emit = *x.emit;
  Fixed reciprocal{
      &emit, emitReciprocal(emit, denominator.apply(Add, INT32_MAX, 1).value)};
  // The second of two roundings takes ties away from zero.
  Fixed narrowed{&emit,
                 emit.identity(numerator.times(2).value, {32}, {1 << 30, 37})};
  Fixed rest = narrowed * reciprocal.times(2);
  return (power * logTwo + rest).times(2);
}

static Value lowerLogSoftmax(LogSoftmaxOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  lowering.requireTypes(op, getTypes(op.getInput()), "result");
  lowering.require(input.scale < 16,
                   "its input has the scale {0:E2}; keep it below 16",
                   input.scale);
  if (!lowering.requireValid(!getShape(input.value).empty(),
                             "its input is a scalar"))
    return {};
  lowering.require(
      getShape(input.value).back() < 4096,
      "a sum of {0} exponentials can overflow 32 bits; shorten its rows",
      getShape(input.value).back());
  if (lowering.hasRefused())
    return {};

  Operand raw(input.value, 0, input.isUnsigned);
  Output same{8, {.isUnsigned = input.isUnsigned}};
  Operand maxima = raw.with(lowering.reduceRows(ReduceKind::Max, raw, same));
  auto lookUpDistances = [&](auto function) {
    return lowering.binary(Sub, raw, maxima,
                           getWideTable(lowering, INT8_MAX, function));
  };
  Distances distances(input.scale);
  Fixed logarithms =
      getLogarithm(sumRows(lowering, lookUpDistances([&](int64_t x) {
                             return shiftRight(distances.exponentiate(x), 12);
                           })));
  // No result is positive, so one less takes ties away from zero.
  Value reals = lookUpDistances(
      [&](int64_t x) { return distances.rescale(x).value_or(-INT32_MAX) - 1; });
  same.stage.zeroPoint = input.getRange().max;
  return lowering.binary(Sub, reals, logarithms.value, same, {1, 22});
}

void tfl::populateNormalizationPatterns(Patterns &patterns) {
  patterns.add<L2NormalizationOp>(Int8 | UInt8,
                                  "No fused activation; sums that fit 32 bits",
                                  lowerL2Normalization);
  patterns.add<LogSoftmaxOp>(
      Int8 | UInt8, "Rows shorter than 4096; the input's scale is below 16",
      lowerLogSoftmax);
}
