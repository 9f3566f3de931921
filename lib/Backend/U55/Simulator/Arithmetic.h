//===- Arithmetic.h - The fixed-point functions of the NPU ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_ARITHMETIC_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_ARITHMETIC_H

#include "Backend/U55/Model/Commands.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace ethosu::u55 {

namespace detail {
/// `applyScale` in a type that holds the product and its rounding.
template <typename Wide>
Wide applyScale(int64_t value, hw::Scale scale, hw::Rounding rounding) {
  Wide product = Wide(value) * scale.multiplier;
  if (rounding == hw::Rounding::Truncate)
    return product < 0 ? -(-product >> scale.shift) : product >> scale.shift;
  Wide half = scale.shift ? Wide(1) << (scale.shift - 1) : 0;
  // TFLite rounds twice: after 31 bits, and then away from zero.
  if (rounding == hw::Rounding::TFL && scale.shift > 31)
    half += product < 0 ? -(1 << 30) : 1 << 30;
  return (product + half) >> scale.shift;
}
} // namespace detail

/// Returns `value * multiplier / 2^shift`, rounded. A result too large for any
/// output to tell the difference is saturated.
inline int64_t applyScale(int64_t value, hw::Scale scale,
                          hw::Rounding rounding) {
  if (LLVM_LIKELY(llvm::isInt<31>(value) && scale.shift < 64))
    return detail::applyScale<int64_t>(value, scale, rounding);
  constexpr __int128 limit = int64_t(1) << 61;
  return std::clamp(detail::applyScale<__int128>(value, scale, rounding),
                    -limit, limit);
}

/// The scale with which a padded average pool divides by `count`.
inline hw::Scale getReciprocal(int64_t count) {
  unsigned bits = llvm::Log2_64_Ceil(count);
  return {uint32_t((((int64_t(1) << 31) + 1) << bits) / count), 31 + bits};
}

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_ARITHMETIC_H
