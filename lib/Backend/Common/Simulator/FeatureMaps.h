//===- FeatureMaps.h - Between memory and dense arrays --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels compute on dense arrays, so that their loops know nothing of layouts,
// tiles or element types, and vectorise.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_FEATUREMAPS_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_FEATUREMAPS_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Formats.h"
#include "Support/IntRange.h"
#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace ethosu::sim {
/// The regions, and the NPU's own memory after them. The static rules have
/// shown that every access lies inside.
class AddressSpace {
public:
  uint8_t *&operator[](unsigned region) { return bases[region]; }
  uint8_t *operator[](unsigned region) const { return bases[region]; }
  llvm::MutableArrayRef<uint8_t> operator[](const hw::Span &span) const {
    if (span.length == 0)
      return {};
    return {bases[span.region] + span.offset, size_t(span.length)};
  }

private:
  std::array<uint8_t *, hw::numRegions + 1> bases = {};
};

/// Dense NHWC values, without their zero point.
template <typename Value>
struct Image {
  explicit Image(hw::Shape shape)
      : shape(shape), values(shape.getNumElements()) {}

  Value *getPixel(int64_t y, int64_t x) {
    return values.data() + (y * shape.width + x) * shape.depth;
  }
  const Value *getPixel(int64_t y, int64_t x) const {
    return values.data() + (y * shape.width + x) * shape.depth;
  }

  hw::Shape shape;
  std::vector<Value> values;
};

/// The least and the greatest value of the element type of `map`.
IntRange getElementRange(const hw::FeatureMap &map);

/// Gathers `map`, upscaled. `Value` is int16_t, int32_t or int64_t, and must
/// hold every element less the zero point.
template <typename Value>
Image<Value> loadImage(const AddressSpace &memory, const hw::FeatureMap &map,
                       hw::Upscale upscale = hw::Upscale::None);

/// Scatters the low bits of `values` to row `y` of `map`.
void storeRow(const AddressSpace &memory, const hw::FeatureMap &map, int64_t y,
              llvm::ArrayRef<int64_t> values);

/// Spoils the unused lanes of the last brick, as the NPU may, so that a caller
/// who tracks no defined bytes still sees what it would lose.
void spoilUnusedLanes(const AddressSpace &memory, const hw::FeatureMap &map);

/// Fills `row` with row `y` of `image`, broadcast to `shape`.
void broadcastRow(const Image<int32_t> &image, int64_t y, hw::Shape shape,
                  llvm::MutableArrayRef<int64_t> row);

/// Adds each element of `map` to its history; see Program::getHistories.
void addToHistories(const AddressSpace &memory, const hw::FeatureMap &map,
                    llvm::MutableArrayRef<uint32_t> histories);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_FEATUREMAPS_H
