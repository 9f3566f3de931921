//===- Placement.h - Addresses for the buffers of one run -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_PLACEMENT_H
#define ETHOSU_LIB_CASCADER_PLACEMENT_H

#include "Vacancy.h"

namespace ethosu::cascader {

/// One of the first-fit strategies.
struct Way {
  bool survivorsHigh, othersHigh, survivorsFirst;
  /// Whether the survivors go to the arena although SRAM is another region.
  bool spills;
};

/// Completes `placed`, which has an entry for each occupant of `cascade`, with
/// the buffers that are born there. They go into the gaps of `vacancy`.
std::optional<Residents> place(const Graph &graph, const Cascade &cascade,
                               Residents placed, Vacancy vacancy, Way way);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_PLACEMENT_H
