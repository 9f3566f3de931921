//===- IntRange.h - The range of an integer type --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_INTRANGE_H
#define ETHOSU_LIB_SUPPORT_INTRANGE_H

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace ethosu {

/// The values that an integer type can hold.
struct IntRange {
  int64_t min, max;

  static IntRange get(unsigned bits, bool isUnsigned) {
    if (isUnsigned)
      return {0, static_cast<int64_t>(llvm::maxUIntN(bits))};
    return {llvm::minIntN(bits), llvm::maxIntN(bits)};
  }
  bool contains(int64_t value) const { return min <= value && value <= max; }
  /// The farthest that a value can be from `zeroPoint`.
  int64_t getMagnitude(int64_t zeroPoint) const {
    return std::max(zeroPoint - min, max - zeroPoint);
  }
};

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_INTRANGE_H
