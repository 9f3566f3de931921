//===- Placement.h - Addresses for the buffers of one run -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_PLACEMENT_H
#define ETHOSU_LIB_CASCADER_PLACEMENT_H

#include "FreeSpace.h"

namespace ethosu::cascader {

/// How first fit places a run's new buffers: from which end of SRAM those that
/// survive the run go, from which end the others, and which group goes first.
struct FitStrategy {
  bool survivorsHigh, othersHigh, survivorsFirst;
  /// Whether the survivors go to the arena although SRAM is another region.
  bool spills;
  /// Whether any buffer goes there that does not fit in SRAM.
  bool overflows = false;
  /// How often to start again, with the buffer that found no place going first.
  unsigned retries = 0;
  /// No buffer starts below this.
  int64_t lowest = 0;
};

/// Completes `placed`, which has an entry for each buffer of `trace`, with
/// the buffers that are born there. They go into the gaps of `untouched`.
std::optional<Allocations> place(const Graph &graph, const Trace &trace,
                                 Allocations placed, const FreeSpace &untouched,
                                 FitStrategy strategy);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_PLACEMENT_H
