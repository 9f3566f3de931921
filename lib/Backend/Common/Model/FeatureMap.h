//===- FeatureMap.h - Where the operands of a command lie -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_FEATUREMAP_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_FEATUREMAP_H

#include "EthosU/Hardware/Geometry.h"
#include "EthosU/Hardware/System.h"

#include <array>

namespace ethosu::hw {

enum class Layout : uint32_t { NHWC, NHCWB16 };
/// The channels of one NHCWB16 brick.
constexpr int64_t brickDepth = 16;

/// Contiguous bytes of one region.
struct Span {
  unsigned region = 0;
  int64_t offset = 0;
  int64_t length = 0;

  auto operator<=>(const Span &) const = default;
};

/// The elements that an operation reads or writes, and where they lie.
struct FeatureMap {
  /// For an input, the stored extent that the operation reaches; a broadcast
  /// axis has size 1.
  Shape shape;
  unsigned elementBytes = 1;
  bool isSigned = true;
  int32_t zeroPoint = 0;

  unsigned region = 0;
  Layout layout = Layout::NHWC;
  int64_t strideY = 0, strideX = 0, strideC = 0;
  /// Tiles 0 and 1 lie side by side, above tiles 2 and 3.
  std::array<int64_t, 4> bases = {};
  int64_t width0 = 0, height0 = 0, height1 = 0;
  /// Instead, tiles 0, 1 and 2 lie one above the other, and the last two start
  /// at rows `height0` and `height1`.
  bool hasThreeTiles = false;

  /// The offset of an element in the region.
  int64_t getAddress(int64_t y, int64_t x, int64_t c) const {
    unsigned tile = !hasThreeTiles && x >= width0;
    if (tile)
      x -= width0;
    if (hasThreeTiles) {
      tile = y >= height1 ? 2 : y >= height0;
      y -= tile == 2 ? height1 : tile * height0;
    } else if (int64_t height = tile ? height1 : height0; y >= height) {
      y -= height;
      tile += 2;
    }
    int64_t row = bases[tile] + y * strideY;
    if (layout == Layout::NHWC)
      return row + x * strideX + c * elementBytes;
    return row + c / 16 * strideC + (16 * x + c % 16) * elementBytes;
  }

  auto operator<=>(const FeatureMap &) const = default;
};

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_FEATUREMAP_H
