//===- ArenaSearch.cpp - Plans for a cache and a small arena --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ArenaSearch.h"

using namespace ethosu;
using namespace ethosu::cascader;

/// Bisection ends within this share of the arena. Raising either ends the
/// search sooner, with a larger arena.
constexpr double quickResolution = 1.0 / 4, thoroughResolution = 1.0 / 128;
/// A thorough search that fails is repeated with a beam of `wideBeamWork` over
/// the planner's work. Raising either may find a smaller plan, but takes
/// longer.
constexpr size_t wideBeamWork = 6000, maxWideBeam = 16;

ArenaSearch::ArenaSearch(const Graph &graph, std::vector<hw::Layout> layouts,
                         const hw::System &system, const Kernels &kernels)
    : graph(graph), weights(graph, kernels),
      planner(graph, std::move(layouts), system, kernels, weights) {}

std::optional<Plan> ArenaSearch::planWithin(int64_t cacheBytes,
                                            int64_t arenaBytes,
                                            bool isThorough) {
  cacheBytes = llvm::alignDown(cacheBytes, alignment);
  arenaBytes = llvm::alignDown(arenaBytes, alignment);
  std::optional<Route> route = planner.findRoute(cacheBytes, {}, arenaBytes);
  if (size_t beam = std::min(wideBeamWork / planner.getWork(), maxWideBeam);
      !route && isThorough && beam > 0)
    route = planner.findRoute(cacheBytes, {beam + 1, beam + 1}, arenaBytes);
  if (!route)
    return std::nullopt;
  return planner.getPlan(*route, cacheBytes);
}

std::optional<Plan> ArenaSearch::findLeast(int64_t cacheBytes,
                                           int64_t arenaBytes,
                                           int64_t mostCycles,
                                           bool isThorough) {
  int64_t tooFew = isThorough ? planner.getLowerBound() - cacheBytes : 0;
  for (const Tensor &tensor : graph.tensors)
    if (tensor.isShared && tensor.isPlanned())
      tooFew = std::max(tooFew, tensor.bytes);
  tooFew = std::max<int64_t>(tooFew - alignment, 0);

  double resolution = isThorough ? thoroughResolution : quickResolution;
  std::optional<Plan> least;
  while (arenaBytes - tooFew >
         std::max<double>(2 * alignment, arenaBytes * resolution)) {
    int64_t middle = llvm::alignDown((tooFew + arenaBytes) / 2, alignment);
    std::optional<Plan> plan = planWithin(cacheBytes, middle, isThorough);
    if (plan && plan->cycles <= mostCycles) {
      arenaBytes = plan->getBytes(graph, hw::arenaRegion);
      least = std::move(plan);
    } else {
      tooFew = middle;
    }
  }
  return least;
}
