//===- Arithmetic.h - Scaling and rounding --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_SIMULATOR_ARITHMETIC_H
#define ETHOSU_LIB_BACKEND_U85_SIMULATOR_ARITHMETIC_H

#include "Backend/U85/Model/Commands.h"

namespace ethosu::u85 {

/// Computes `(value * multiplier + bias) >> shift`. Each rounding mode is one
/// bias for negative products, and one for the rest.
class Scaler {
public:
  /// `mode` gives the rounding, and `scale` the numbers.
  Scaler(Scale scale, const RoundedScale &mode);
  explicit Scaler(const RoundedScale &scale) : Scaler(scale, scale) {}

  /// The product must fit 64 bits, as those of the NPU's widths do.
  int64_t operator()(int64_t value) const {
    int64_t product = value * multiplier;
    return (__int128(product) + (product < 0 ? negativeBias : bias)) >> shift;
  }

private:
  int64_t multiplier, bias = 0, negativeBias = 0;
  unsigned shift;
};

inline Scaler::Scaler(Scale scale, const RoundedScale &mode)
    : multiplier(scale.multiplier), shift(scale.shift) {
  int64_t half = uint64_t(1) << shift >> 1;
  // Half a unit of the first of two roundings, if the second drops any bits.
  unsigned firstShift = 31 - mode.headroom;
  int64_t firstHalf = shift > firstShift ? int64_t(1) << (firstShift - 1) : 0;
  switch (mode.rounding) {
  case RoundingMode::Double:
    bias = half + firstHalf;
    negativeBias = half - firstHalf;
    break;
  case RoundingMode::Natural:
    bias = negativeBias = half;
    break;
  case RoundingMode::DoubleUpward:
    bias = negativeBias = half + firstHalf;
    break;
  case RoundingMode::Symmetric:
    bias = half;
    negativeBias = shift ? half - 1 : 0;
    break;
  case RoundingMode::TowardZero:
    negativeBias = (uint64_t(1) << shift) - 1;
    break;
  case RoundingMode::Floor:
    break;
  }
}

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_SIMULATOR_ARITHMETIC_H
