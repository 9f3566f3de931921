//===- Multiples.h - Rounding sizes up ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_MULTIPLES_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_MULTIPLES_H

#include <cstdint>

namespace ethosu::hw {

/// `a / b` rounded up, and `a` rounded up to a multiple of `b`.
constexpr int64_t ceilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t roundUp(int64_t a, int64_t b) { return ceilDiv(a, b) * b; }

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_MULTIPLES_H
