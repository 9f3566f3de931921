//===- Formats.h - How the NPUs scale, round and order numbers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_FORMATS_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_FORMATS_H

#include <compare>
#include <cstdint>

namespace ethosu::hw {

enum class Rounding : uint32_t { TFL, Truncate, Natural };
enum class Upscale : uint32_t { None, Nearest, Zeros };
enum class Traversal : uint32_t { DepthFirst, PartKernelFirst };
enum class Activation : uint32_t { None, Tanh, Sigmoid, Table };

/// How an addition or a subtraction brings its operands to one scale.
enum class OperandScaling : uint32_t {
  /// Each operand is multiplied by its own 16-bit factor.
  Factors,
  /// Operand A, or B, is shifted up and scaled; the other is only shifted up.
  ScaleA,
  ScaleB,
};

/// Multiplication by `multiplier / 2^shift`.
struct Scale {
  uint32_t multiplier = 1;
  uint32_t shift = 0;

  auto operator<=>(const Scale &) const = default;
};

/// What one output channel does with its sum.
struct ChannelScale {
  int64_t bias = 0;
  Scale scale;

  bool operator==(const ChannelScale &) const = default;
};

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_FORMATS_H
