//===- FixedPoint.cpp - The integer arithmetic of TFLite kernels ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FixedPoint.h"
#include "Dialect/EthosU/Reciprocal.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

using namespace ethosu;
using namespace ethosu::tfl;

/// The Q0 that is nearest to 1.
static constexpr int64_t one = INT32_MAX;

static int64_t toFixed(double real, int integerBits = 0) {
  return std::llround(std::ldexp(real, 31 - integerBits));
}

int64_t tfl::shiftRight(int64_t value, int shift) {
  shift = std::min(shift, 62);
  int64_t magnitude = (std::abs(value) + (int64_t(1) << shift >> 1)) >> shift;
  return value < 0 ? -magnitude : magnitude;
}

int64_t tfl::shiftLeft(int64_t value, int shift, unsigned bits) {
  return std::clamp(value << std::min(shift, 31), llvm::minIntN(bits),
                    llvm::maxIntN(bits));
}

int64_t tfl::multiplyHigh(int64_t a, int64_t b, unsigned bits) {
  return std::min((a * b + (int64_t(1) << (bits - 2))) >> (bits - 1),
                  llvm::maxIntN(bits));
}

Multiplier Multiplier::get(double real) {
  Multiplier result;
  result.fraction = toFixed(std::frexp(real, &result.exponent));
  if (result.fraction > one)
    result = {result.fraction / 2, result.exponent + 1};
  return result.exponent < -31 ? Multiplier() : result;
}

int64_t Multiplier::apply(int64_t value) const {
  return shiftRight(
      multiplyHigh(shiftLeft(value, std::max(exponent, 0)), fraction),
      std::max(-exponent, 0));
}

hw::Scale tfl::reduceTo15Bits(hw::Scale scale) {
  uint32_t multiplier = std::min((scale.multiplier + (1 << 15)) >> 16, 32767u);
  if (scale.shift < 16)
    return {multiplier << (16 - scale.shift), 0};
  return {multiplier, scale.shift - 16};
}

int64_t tfl::getExponential(int64_t x, int integerBits) {
  if (x == 0)
    return one;
  // Whole quarters are taken out, which leaves a number in [-1/4, 0). Its
  // exponential is four terms of the series around -1/8.
  int64_t quarter = toFixed(0.25, integerBits);
  int64_t rest = (x & (quarter - 1)) - quarter;
  int64_t t = shiftLeft(rest, integerBits) + toFixed(0.125);
  int64_t t2 = multiplyHigh(t, t);
  int64_t tail = shiftRight(multiplyHigh(t2, t2), 2) + multiplyHigh(t2, t);
  tail = shiftRight(multiplyHigh(tail, toFixed(1.0 / 3)) + t2, 1);
  int64_t centre = toFixed(std::exp(-0.125));
  int64_t result = centre + multiplyHigh(centre, t + tail);

  for (int bit = 0; bit < std::min(integerBits + 2, 7); ++bit)
    if ((rest - x) & (quarter << bit))
      result = multiplyHigh(result, toFixed(std::exp(-std::ldexp(0.25, bit))));
  return result;
}

/// `2 / (1 + x)` as a Q2, for a Q0 that is not negative.
static int64_t getTwoOverOnePlus(int64_t x) {
  return getReciprocal((x + one + 1) / 2);
}

int64_t tfl::getLogistic(int64_t x, int integerBits) {
  if (x == 0)
    return toFixed(0.5);
  int64_t upper = shiftLeft(
      getTwoOverOnePlus(getExponential(-std::abs(x), integerBits)), 1);
  return x > 0 ? upper : one - upper;
}

int64_t tfl::getTanh(int64_t x, int integerBits) {
  if (x == 0)
    return 0;
  // One more integer bit doubles the argument.
  int64_t exponential = getExponential(-std::abs(x), integerBits + 1);
  int64_t upper = shiftLeft(getTwoOverOnePlus(exponential) - toFixed(1, 2), 2);
  return x > 0 ? upper : -upper;
}

Distances::Distances(double step)
    : multiplier(Multiplier::get(
          std::min<double>(std::ldexp(step, 31 - integerBits), INT32_MAX))) {}

std::optional<int64_t> Distances::rescale(int64_t x) const {
  double radius = std::ldexp(31.0, 31 - integerBits - multiplier.exponent);
  return -x > radius ? std::nullopt : std::optional(multiplier.apply(x));
}

int64_t Distances::exponentiate(int64_t x) const {
  std::optional<int64_t> real = rescale(x);
  return real ? getExponential(*real, integerBits) : 0;
}

std::optional<int64_t> tfl::divide(int64_t a, int64_t b,
                                   Multiplier multiplier) {
  if (b < 0)
    return divide(-a, -b, multiplier);
  int log = llvm::Log2_64(b);
  int64_t reciprocal =
      shiftLeft(getTwoOverOnePlus((b << (31 - log)) - one - 1), 1);
  int headroom = llvm::countl_zero(uint32_t(a < 0 ? ~a : a)) - 1;
  multiplier.exponent -= log + headroom;
  if (a != 0 && multiplier.exponent < -31)
    return std::nullopt;
  return multiplier.apply(multiplyHigh(a << headroom, reciprocal));
}

Multiplier tfl::getInverseSquareRoot(int64_t x) {
  if (x == 1)
    return {one, 0};
  // Brought to [2^27, 2^29) by pairs of bits, x is read as a Q3 and halved.
  int pairs = (28 - llvm::Log2_64(x)) / 2;
  int64_t half = shiftRight(x << 2 * pairs >> 1, 1);
  int64_t r = toFixed(1, 3);
  for (int step = 0; step < 5; ++step) {
    int64_t cube = shiftLeft(multiplyHigh(multiplyHigh(r, r), r), 6);
    r = shiftLeft(multiplyHigh(toFixed(1.5, 3), r) - multiplyHigh(half, cube),
                  3);
  }
  r = multiplyHigh(r, toFixed(std::sqrt(0.5)));
  return {r << std::max(pairs - 11, 0), std::min(pairs - 11, 0)};
}
