//===- Geometry.h - Shapes, boxes and windows -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_HARDWARE_GEOMETRY_H
#define ETHOSU_HARDWARE_GEOMETRY_H

#include <compare>
#include <cstdint>

namespace ethosu::hw {

/// Height, width and depth: of a feature map, of a block, or of a position.
struct Shape {
  int64_t height = 0;
  int64_t width = 0;
  int64_t depth = 0;

  int64_t getNumElements() const { return height * width * depth; }
  int64_t &operator[](unsigned axis) {
    return axis == 0 ? height : axis == 1 ? width : depth;
  }
  int64_t operator[](unsigned axis) const {
    return axis == 0 ? height : axis == 1 ? width : depth;
  }
  auto operator<=>(const Shape &) const = default;
};

/// A part of a feature map.
struct Box {
  Shape origin;
  Shape size;

  bool operator==(const Box &) const = default;
};

/// The sliding window of a convolution or a pool.
struct Window {
  /// Taps, before dilation.
  int64_t height = 1, width = 1;
  int64_t strideY = 1, strideX = 1;
  int64_t dilationY = 1, dilationX = 1;

  int64_t getDilatedHeight() const { return (height - 1) * dilationY + 1; }
  int64_t getDilatedWidth() const { return (width - 1) * dilationX + 1; }
  auto operator<=>(const Window &) const = default;
};

struct Padding {
  int64_t top = 0, left = 0, bottom = 0, right = 0;

  bool isZero() const { return *this == Padding(); }
  auto operator<=>(const Padding &) const = default;
};

} // namespace ethosu::hw

#endif // ETHOSU_HARDWARE_GEOMETRY_H
