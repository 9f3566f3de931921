//===- Trail.h - The legs that lead to a cut ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_TRAIL_H
#define ETHOSU_LIB_CASCADER_TRAIL_H

#include "Vacancy.h"

namespace ethosu::cascader {

/// A run whose tensors have their places.
struct Leg {
  const Cascade *cascade;
  /// One for each occupant.
  Residents placed;
};

/// The runs that cover a graph. It says all about a plan but how the weights
/// arrive.
using Route = std::vector<Leg>;

/// The beginning of a route, as its last leg and the trail before that. A null
/// pointer is the trail without legs.
class Trail {
public:
  Trail(const Trail *earlier, Leg leg);

  /// Where a tensor that is still alive was placed. This takes logarithmic time
  /// in the number of legs.
  const Resident &find(const Graph &graph, unsigned owner) const;
  Route getRoute() const;

private:
  Leg leg;
  const Trail *earlier;
  /// Skips `span` legs. The spans are the digits of a skew-binary number.
  const Trail *shortcut;
  unsigned span = 1;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_TRAIL_H
