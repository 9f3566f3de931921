//===- ArenaSearch.h - Plans for a cache and a small arena ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// With a cache, the front is that of the cache against cycles, and the arena
// takes whatever does not fit. On some boards the arena is on-chip SRAM too, so
// this trades cycles for it, for one size of cache.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_ARENASEARCH_H
#define ETHOSU_LIB_CASCADER_ARENASEARCH_H

#include "Planner.h"

namespace ethosu::cascader {

class ArenaSearch {
public:
  ArenaSearch(const Graph &graph, std::vector<hw::Layout> layouts,
              const hw::System &system, const Kernels &kernels);

  /// The fastest plan that it finds within both sizes.
  std::optional<Plan> planWithin(int64_t cacheBytes, int64_t arenaBytes,
                                 bool isThorough);
  /// The plan with the least arena below `arenaBytes` that takes at most
  /// `mostCycles`. A thorough search finds a smaller one, but takes longer.
  std::optional<Plan> findLeast(int64_t cacheBytes, int64_t arenaBytes,
                                int64_t mostCycles, bool isThorough);

private:
  const Graph &graph;
  WeightEstimates weights;
  Planner planner;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_ARENASEARCH_H
