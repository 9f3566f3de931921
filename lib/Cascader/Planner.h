//===- Planner.h - The fastest plan within a budget -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_PLANNER_H
#define ETHOSU_LIB_CASCADER_PLANNER_H

#include "Staging.h"

#include <memory>

namespace ethosu::cascader {

/// Chooses cascades, stripes, addresses and staging together, by walking the
/// cuts between the parts. A state at a cut is the places of the live tensors
/// and the cycles so far; an edge places one traced run. Only placed plans
/// exist, so the bytes promised are the bytes delivered.
class Planner {
public:
  Planner(const Graph &graph, std::vector<hw::Layout> layouts,
          const hw::System &system, const WeightEstimates &weights);

  /// No plan needs less SRAM.
  int64_t getLowerBound();
  /// With this much, every part can run whole and stage its weights.
  int64_t getPlenty();
  /// How many parts there are to place, over all runs and stripe heights.
  size_t getWork() const;
  /// Each cut keeps the fastest states, and `breadth` that leave the most room.
  std::optional<Plan> plan(int64_t budget, size_t breadth);

private:
  /// A run that may be a cascade. Its traces are made when first needed.
  struct Candidate {
    Range run;
    /// Falling, from the tallest that makes sense to 1.
    llvm::SmallVector<int64_t> heights;
    bool gainsBySlices = false;
    /// For each height, one for each manner.
    std::vector<std::array<std::unique_ptr<Cascade>, 4>> traces;
  };
  struct State;
  using States = std::vector<std::unique_ptr<State>>;

  void addCandidate(Range run);
  const Cascade &getTrace(Candidate &candidate, size_t index,
                          bool isSliced = false, bool bottomUp = false);
  int64_t getWantedBytes(const Cascade &cascade) const;
  bool extend(const State &from, const Cascade &cascade, int64_t budget,
              States &into);
  bool extendBothWays(const State &from, Candidate &candidate, size_t index,
                      bool isSliced, int64_t budget, States &into);
  void advance(const State &from, Candidate &candidate, int64_t budget,
               States &into);
  static void prune(States &states, size_t breadth);
  Plan getPlan(const State &last);

  Storage storage;
  CostModel costs;
  unsigned sram;
  /// By their first part, the shortest first.
  std::vector<llvm::SmallVector<Candidate, 1>> candidates;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_PLANNER_H
