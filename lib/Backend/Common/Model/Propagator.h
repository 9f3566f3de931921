//===- Propagator.h - From an output range to its inputs ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_PROPAGATOR_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_PROPAGATOR_H

#include "llvm/ADT/SmallVector.h"

#include <algorithm>
#include <cstdint>

namespace ethosu::hw {

/// The positions `[begin, end)` along one axis.
struct Range {
  int64_t begin = 0, end = 0;

  int64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  auto operator<=>(const Range &) const = default;
};

/// What a range of the output needs along one axis of an input.
struct Footprint {
  /// The stored positions.
  Range range;
  /// How far the first and the last window overhang the input.
  int64_t padBefore = 0, padAfter = 0;
};

/// Output position `o` reads `extent` positions from `o * stride + offset`, of
/// an input in which each of `size` stored positions counts `upscale` times.
struct AxisPropagator {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t extent = 1;
  int64_t offset = 0;
  int64_t upscale = 1;

  static AxisPropagator getIdentity(int64_t size) { return {size}; }
  /// Every output position reads the whole axis: it is reduced or broadcast.
  static AxisPropagator getWhole(int64_t size) { return {size, 0, size}; }

  Footprint propagate(Range output) const {
    int64_t limit = size * upscale;
    int64_t begin = output.begin * stride + offset;
    int64_t end = (output.end - 1) * stride + offset + extent;
    int64_t first = std::clamp<int64_t>(begin, 0, limit);
    int64_t last = std::clamp<int64_t>(end, 0, limit);
    return {{first / upscale, (last + upscale - 1) / upscale},
            std::max<int64_t>(first - begin, 0),
            std::max<int64_t>(end - last, 0)};
  }
};

/// One entry for each axis of the output.
using Propagator = llvm::SmallVector<AxisPropagator, 4>;

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_PROPAGATOR_H
