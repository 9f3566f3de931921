//===- Search.h - The front of SRAM against cycles ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_SEARCH_H
#define ETHOSU_LIB_CASCADER_SEARCH_H

#include "EthosU/Cascader/Goal.h"
#include "Kernels.h"

#include <functional>

namespace ethosu::cascader {

/// Bricks are read and written in longer bursts, but are padded to 16 channels.
/// This takes them wherever that adds at most the share `padding` to a tensor.
std::vector<hw::Layout> chooseLayouts(const Graph &graph, double padding = 0);

/// A plan without cascades, in which no two buffers share a byte.
/// It takes no search, and serves to compare small graphs.
Plan planLayerByLayer(const Graph &graph, const hw::System &system,
                      const Kernels &kernels);

/// The region whose bytes are scarce: the fast region, or else the arena.
inline unsigned getSramRegion(const hw::System &system) {
  return system.mode.hasFastRegion() ? hw::fastRegion : hw::arenaRegion;
}

/// A plan, and the bytes of SRAM that it needs.
struct Point {
  int64_t bytes;
  Plan plan;
  /// An index of the caller's, such as which form of a network it plans.
  unsigned form = 0;
};

/// The Pareto front of `points`, by rising bytes, less those that gain little.
std::vector<Point> keepFront(std::vector<Point> points);

/// Plans with addresses, from the least SRAM to the fewest cycles. Each needs
/// more bytes and fewer cycles than the one before. No goal steers the search,
/// so a higher limit never picks a slower plan.
///
/// It spends little time where it cannot beat `baseline`, the front of another
/// form of the same network.
std::vector<Point> findFront(const Graph &graph, const hw::System &system,
                             const Kernels &kernels,
                             llvm::ArrayRef<Point> baseline = {});

/// The smallest plan for one of `budgets` that a far wider search than that of
/// the front finds. It is for a system without a cache.
std::optional<Point> findSmaller(const Graph &graph, const hw::System &system,
                                 const Kernels &kernels, Range budgets);

/// The front of several networks that each run once. One may call another, so
/// each has its own part of the arena. They share a fast region, which holds
/// nothing between programs.
class JointFront {
public:
  JointFront(llvm::ArrayRef<std::vector<Point>> fronts,
             const hw::System &system, int64_t hostAlignment);

  /// Their plans have only cycles.
  llvm::ArrayRef<Point> getFront() const { return front; }
  /// The point of each network that make up `point`.
  llvm::ArrayRef<const Point *> getMembers(const Point &point) const {
    return members[point.form];
  }

private:
  std::vector<Point> front;
  std::vector<llvm::SmallVector<const Point *, 2>> members;
};

/// Gives the cycles of a point more exactly than the search, but more slowly.
using Scorer = llvm::function_ref<int64_t(const Point &)>;

/// How many times the fewest cycles each goal accepts. Raising one gives that
/// goal smaller and slower plans.
constexpr double performanceSlowdown = 1.03, sizeSlowdown = 3;

/// What to ask of a point.
struct Request {
  Goal goal;
  /// The user's limit on bytes, which no point may exceed.
  std::optional<int64_t> limit;
  /// The bytes that the goal keeps within, if any point does. A limit takes
  /// its place for Goal::Performance.
  std::optional<int64_t> bound;
};

/// The point that best meets `request`, or null if none is within its limit.
/// Points whose estimates are close are given to `score`, some more than once.
const Point *pick(llvm::ArrayRef<Point> front, const Request &request,
                  Scorer score = {});

/// The points that a user might prefer. Each may be the chosen one itself.
struct Alternatives {
  const Point *smallest;
  /// The least SRAM for about a tenth more cycles.
  const Point *cheap;
  /// A point with most of the speed that more SRAM can buy. The last of the
  /// speed often takes far more SRAM.
  const Point *faster;
};

/// `faster` is what a limit of its bytes would pick.
Alternatives findAlternatives(llvm::ArrayRef<Point> front, const Point &chosen,
                              Scorer score);

/// The search reserves staging buffers for estimated sizes. This encodes the
/// weights that `plan` stages, and has those that overflow read in place.
void confirmStaging(const Graph &graph, Plan &plan, const Kernels &kernels);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_SEARCH_H
