//===- FixedTensor.h - The kernels' fixed point, on the NPU ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_FIXEDTENSOR_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_FIXEDTENSOR_H

#include "Dialect/EthosU/Arithmetic.h"

namespace ethosu::tfl {

/// As a Q0.
constexpr int64_t rootHalf = 1518500250;

/// Saturating arithmetic on an int32 tensor, with another or with a number.
struct Fixed {
  Fixed apply(BinaryKind kind, int64_t other, uint32_t shift = 0) const {
    return {emit, combine(*emit, kind, value, other, shift)};
  }
  Fixed apply(BinaryKind kind, Fixed other, uint32_t shift = 0) const {
    return {emit, combine(*emit, kind, value, other.value, shift)};
  }
  Fixed operator+(auto other) const { return apply(BinaryKind::Add, other); }
  Fixed operator-(auto other) const { return apply(BinaryKind::Sub, other); }
  /// Multiplies by a Q0.
  Fixed operator*(auto other) const {
    return apply(BinaryKind::Mul, other, 31);
  }
  Fixed times(auto integer) const { return apply(BinaryKind::Mul, integer); }
  Fixed countLeadingZeros() const {
    return {emit, emit->unary(UnaryKind::Clz, value, Output::getPlain(32))};
  }
  /// `2^(value - 1)`.
  Fixed getHalfPower() const {
    return Fixed{emit, emit->scalar(value, 1)}.apply(BinaryKind::Shl,
                                                     *this - 1);
  }

  Emitter *emit;
  mlir::Value value;
};

/// The Q3 `1 / sqrt(4 * half)`, by five steps of Newton's method from 1.
Fixed getInverseRoot(Fixed half);

/// `2^20 / sqrt(x)` as the kernel of RSQRT rounds it, for an int16 `x` that is
/// not negative. For 0 it is at least 2^30.
mlir::Value getScaledInverseRoot(Emitter &emit, Operand x);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_FIXEDTENSOR_H
