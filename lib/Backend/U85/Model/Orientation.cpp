//===- Orientation.cpp - Results that are transposed or reversed ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Orientation.h"

using namespace ethosu;
using namespace ethosu::u85;

/// The axis whose elements lie side by side. One of size 1 always does.
static std::optional<unsigned>
findInnerAxis(const Shape &shape, const Shape &strides, int64_t elementBytes) {
  if (shape.depth == 1)
    return 2;
  for (unsigned axis : {2, 1, 0})
    if (shape[axis] > 1 && strides[axis] == elementBytes)
      return axis;
  for (unsigned axis : {1, 0})
    if (shape[axis] == 1)
      return axis;
  return std::nullopt;
}

std::optional<Orientation> Orientation::get(const FeatureMap &map) {
  Orientation result{map};
  if (map.layout == Layout::NHCWB16)
    return result;

  FeatureMap &stored = result.stored;
  Shape shape = map.shape, strides{map.strideY, map.strideX, map.strideC};
  for (unsigned axis : {0, 1, 2}) {
    if (shape[axis] > 1 && strides[axis] < 0) {
      if (std::exchange(result.reversedAxis, axis))
        return std::nullopt;
      stored.bases[0] += (shape[axis] - 1) * strides[axis];
      if (map.height0 < shape.height)
        stored.bases[2] += (shape[axis] - 1) * strides[axis];
    }
    strides[axis] = std::abs(strides[axis]);
  }

  std::optional<unsigned> inner =
      findInnerAxis(shape, strides, map.elementBytes);
  if (!inner)
    return std::nullopt;
  unsigned outer = *inner == 0 ? 1 : 0, middle = *inner == 2 ? 1 : 2;
  if (shape[outer] > 1 && shape[middle] > 1 && strides[outer] < strides[middle])
    std::swap(outer, middle);
  result.order = {outer, middle, *inner};
  if (result.order != naturalOrder && result.reversedAxis)
    return std::nullopt;

  // Each axis steps past all that the ones inside it cover.
  int64_t run = shape[*inner] * map.elementBytes;
  for (unsigned axis : {middle, outer}) {
    if (shape[axis] > 1 && strides[axis] < run)
      return std::nullopt;
    run += (shape[axis] - 1) * strides[axis];
  }

  stored.shape = transpose(shape, result.order);
  stored.strideY = strides[outer];
  stored.strideX = strides[middle];
  stored.strideC = map.elementBytes;
  stored.width0 = stored.shape.width;
  // A rolling buffer always has its rows outermost.
  if (outer != 0)
    stored.height0 = stored.height1 = stored.shape.height;
  return result;
}
