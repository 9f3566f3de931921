//===- Planner.h - The fastest plan within a budget -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_PLANNER_H
#define ETHOSU_LIB_CASCADER_PLANNER_H

#include "Timeline.h"

#include <memory>
#include <set>

namespace ethosu::cascader {

/// Above this many parts, the search tries fewer stripe heights and layouts.
/// Raising it gives more networks the full search, but compiles them slowly.
constexpr size_t largeGraphParts = 600;
inline bool isLarge(const Graph &graph) {
  return graph.parts.size() > largeGraphParts;
}

/// Chooses cascades, stripes and addresses together, by a beam search over the
/// cuts between the parts. A state at a cut is the addresses of the live
/// tensors and the cycles so far; an edge places one traced run. Every plan
/// thus has its addresses, and needs no more bytes than it reports.
class Planner {
public:
  Planner(const Graph &graph, std::vector<hw::Layout> layouts,
          const hw::System &system, const Kernels &kernels,
          const WeightEstimates &weights);

  /// No plan that keeps all its tensors in SRAM needs less.
  int64_t getLowerBound();
  /// With this much, every part can run whole, on bricks that overlap nothing,
  /// and stage its weights.
  int64_t getAmpleBytes();
  /// How many parts there are to place, over all runs and stripe heights.
  size_t getWork() const;
  /// How many states each cut keeps, besides the fastest, for leaving the most
  /// room now, and for leaving the most as their tensors die. Raising either
  /// finds routes in tighter budgets, but takes longer.
  struct BeamWidth {
    size_t now = 2, later = 0;
    /// How many places between the two ends of SRAM the inputs are tried in.
    int64_t inputPlaces = 0;
  };
  /// With a cache, `budget` is that. A bounded arena may then hold any buffer,
  /// and an endless one only the results of runs.
  std::optional<Route> findRoute(int64_t budget, BeamWidth beam,
                                 int64_t arenaBytes = FreeSpace::endless);
  /// The budget may be above the one for which `route` was found.
  Plan getPlan(const Route &route, int64_t budget);

private:
  /// A run that may be a cascade. Its traces are made when first needed.
  struct Candidate {
    Range run;
    /// Falling, from the tallest that makes sense to 1.
    llvm::SmallVector<int64_t> heights;
    bool gainsBySlices = false;
    /// Whether several parts write one tensor. The peak then depends on whether
    /// the run goes from the top down or from the bottom up.
    bool isDirected = false;
    /// Whether it takes or gives bands, and so must go from the top down.
    bool hasBands = false;
    /// For each height, indexed by 2 * isSliced + bottomUp.
    std::vector<std::array<std::unique_ptr<Trace>, 4>> traces;
  };
  struct State;
  using States = std::vector<std::unique_ptr<State>>;
  /// The owners that are alive at a cut, as pairs of lifetime's end and owner.
  using Alive = std::set<std::pair<int64_t, unsigned>>;

  bool isArenaBounded() const { return arenaBudget != FreeSpace::endless; }
  /// The bytes of both memories, if both are bounded.
  int64_t getTotal(int64_t budget) const {
    return budget + (isArenaBounded() ? arenaBudget : 0);
  }
  int64_t getBytesNear(int64_t cut) const;
  void closeCutsOfBands();
  void addCandidate(Range run);
  const Trace &getTrace(Candidate &candidate, size_t index,
                        bool isSliced = false, bool bottomUp = false);
  int64_t getWantedBytes(unsigned part) const;
  int64_t getWantedBytes(const Trace &trace) const;
  int64_t getCycles(const Trace &trace, const Supply &supply);
  int64_t getUsableGap(const Trace &trace) const;
  int64_t getCycles(const Trace &trace, const Allocations &placed,
                    const Gaps &gaps);
  bool extend(const State &from, const Trace &trace, int64_t budget,
              States &into);
  bool extendBothDirections(const State &from, Candidate &candidate,
                            size_t index, bool isSliced, int64_t budget,
                            States &into);
  void advance(const State &from, Candidate &candidate, int64_t budget,
               States &into);
  void followLifetimes(Alive &alive, unsigned part) const;
  int64_t getFutureRoom(const State &state, const Alive &alive) const;
  void prune(States &states, int64_t budget, BeamWidth beam,
             const Alive &alive) const;

  StorageModel storage;
  CostModel costs;
  unsigned sram;
  /// What getLowerBound found, and the run that sets it.
  int64_t lowerBound = 0;
  Range bottleneck;
  /// Whether to try more ways to place a run, once one has fitted.
  bool isThorough = false;
  int64_t inputPlaces = 0;
  int64_t arenaBudget = FreeSpace::endless;
  /// Whether the current candidate may have any of its buffers in that arena.
  bool mayOverflow = false;
  /// For each cut, whether no run may end there, since all of an input or an
  /// output that goes in bands would then be alive.
  std::vector<bool> isClosed;
  /// For each cut, the next part of its program that has weights, or 0.
  std::vector<unsigned> nextWeights;
  /// By their first part, the shortest first.
  std::vector<llvm::SmallVector<Candidate, 1>> candidates;
  /// Memoised by trace, which of its buffers are in SRAM, and two widest gaps.
  llvm::DenseMap<std::tuple<const Trace *, uint64_t, int64_t, int64_t>, int64_t>
      knownCycles;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_PLANNER_H
