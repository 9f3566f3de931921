//===- FeatureMaps.h - Moving elements in and out of memory ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels compute on dense arrays, so that their loops know nothing of layouts,
// tiles or element types, and vectorise.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_FEATUREMAPS_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_FEATUREMAPS_H

#include "Backend/Common/Simulator/Violation.h"
#include "Backend/U55/Model/Commands.h"
#include "Support/IntRange.h"
#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace ethosu::u55 {
using namespace sim;

/// The regions, and SHRAM after them. The static rules have shown that every
/// access lies inside.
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

/// Gathers `map`, upscaled. `Value` is int16_t or int32_t, and must hold every
/// element less the zero point.
template <typename Value>
Image<Value> loadImage(const AddressSpace &memory, const hw::FeatureMap &map,
                       hw::Upscale upscale = hw::Upscale::None);

/// Scatters the low bits of `values` to row `y` of `map`.
void storeRow(const AddressSpace &memory, const hw::FeatureMap &map, int64_t y,
              llvm::ArrayRef<int64_t> values);

/// Adds each element of `map` to its history; see Program::getHistories.
void addToHistories(const AddressSpace &memory, const hw::FeatureMap &map,
                    llvm::MutableArrayRef<uint32_t> histories);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_FEATUREMAPS_H
