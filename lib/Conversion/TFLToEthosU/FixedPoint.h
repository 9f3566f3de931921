//===- FixedPoint.h - The integer arithmetic of TFLite kernels ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tables must hold what the reference kernels compute, which is not quite the
// real function. "Qn" is a 32-bit number with n integer bits.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_FIXEDPOINT_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_FIXEDPOINT_H

#include "Backend/Common/Model/Formats.h"

#include <optional>

namespace ethosu::tfl {

/// Divides by `2^shift`, with ties away from zero.
int64_t shiftRight(int64_t value, int shift);
/// Multiplies by `2^shift`, and saturates to `bits`.
int64_t shiftLeft(int64_t value, int shift, unsigned bits = 32);
/// Multiplies by a fraction of `bits`, with ties up.
int64_t multiplyHigh(int64_t a, int64_t b, unsigned bits = 32);

/// The real number `fraction * 2^(exponent - 31)`.
struct Multiplier {
  int64_t fraction = 0;
  int exponent = 0;

  /// `real` is finite and not negative.
  static Multiplier get(double real);

  /// Rounds twice: to the fraction's precision, and then to an integer.
  int64_t apply(int64_t value) const;
  /// The exponent is at most 31.
  hw::Scale getScale() const {
    return {uint32_t(fraction), uint32_t(31 - exponent)};
  }
};

/// The 15-bit form in which kernels apply a scale to a 64-bit sum.
hw::Scale reduceTo15Bits(hw::Scale scale);

/// These take a number with `integerBits` and give a Q0. The exponential takes
/// no positive number.
int64_t getExponential(int64_t x, int integerBits);
int64_t getLogistic(int64_t x, int integerBits);
int64_t getTanh(int64_t x, int integerBits);

/// A softmax reads distances below a row's maximum as Q5s.
struct Distances {
  static constexpr int integerBits = 5;
  /// `step` is the real value of a distance of 1.
  explicit Distances(double step);
  /// Nothing if `x`, which is not positive, is too far to count.
  std::optional<int64_t> rescale(int64_t x) const;
  /// The Q0 exponential of `x`, or else 0.
  int64_t exponentiate(int64_t x) const;

  Multiplier multiplier;
};

/// `a / b`, times `multiplier`. The divisor is not 0. Gives nothing where the
/// kernel shifts by more than 31 bits.
std::optional<int64_t> divide(int64_t a, int64_t b, Multiplier multiplier);
/// Of a positive integer below 2^29.
Multiplier getInverseSquareRoot(int64_t x);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_FIXEDPOINT_H
