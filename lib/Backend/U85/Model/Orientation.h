//===- Orientation.h - Results that are transposed or reversed --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_ORIENTATION_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_ORIENTATION_H

#include "Commands.h"

namespace ethosu::u85 {

/// How the NPU writes a feature map whose strides are in any order, or
/// negative. Its own strides only go forward, from the channels to the rows.
struct Orientation {
  /// Nothing if no single transposition or reversal gives `map`.
  static std::optional<Orientation> get(const FeatureMap &map);

  bool isNatural() const { return order == naturalOrder && !reversedAxis; }
  bool suitsElementwise() const { return isNatural() || order[2] == 1; }

  /// The same elements, with their axes in `order`.
  FeatureMap stored;
  AxisOrder order = naturalOrder;
  std::optional<unsigned> reversedAxis;
};

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_ORIENTATION_H
