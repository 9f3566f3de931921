//===- BudgetSweep.cpp - Chooses the budgets to plan for ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BudgetSweep.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <deque>

using namespace ethosu;
using namespace ethosu::cascader;

/// Two budgets are bisected until they differ by this share in cycles, in
/// bytes, or in the product of the two shares. Raising any shortens the search,
/// but leaves wider steps in the front, so that a limit may get a slower plan.
constexpr double cycleResolution = 0.015, byteResolution = 1.0 / 512,
                 areaResolution = 0.001;
/// Finding a route takes far longer than staging its weights, so a midpoint
/// gets a new route only above these coarser resolutions. Raising them shortens
/// the search, but misses faster routes.
constexpr double routeResolution = 0.05,
                 routeAreaResolution = 4 * areaResolution;
/// Plans this many times slower than the fastest are bisected only down to
/// `routeResolution`. Raising it refines more of the front, but takes longer.
constexpr int64_t slowPlanFactor = 2;
/// Plans within this share of the cycles that a full cache gives are bisected
/// finely. Raising it serves smaller caches better, but takes longer.
constexpr double nearCacheRange = 0.1;
/// The routes of budgets down to 1 / `smallerRouteRatio` are tried again where
/// the cycles are within `smallerRouteRange` of the fewest. Raising either may
/// find faster plans, but stages more routes.
constexpr int64_t smallerRouteRatio = 2;
constexpr double smallerRouteRange = 0.25;
/// A route's potential is its cycles in this many times its budget. Raising it
/// overlooks fewer routes, but tries more in vain.
constexpr int64_t ampleBudgetFactor = 4;
/// The first step up from the lower bound, in units of `byteResolution`.
/// Raising it reaches a budget that fits sooner, but leaves more to bisect.
constexpr int64_t firstStepResolutions = 4;
/// Where the least budget is 0, doubling starts at the cache divided by this.
/// Raising it samples small caches more finely, but takes more steps.
constexpr int64_t firstBudgetDivisor = 32;
/// Forms after the first start at the cache divided by this. Raising it may
/// serve small caches better, but takes longer.
constexpr int64_t laterFormDivisor = 4;
/// The front goes on past the ample budget, up to `maxExtension` times it, if
/// that saves `minExtensionGain` of the cycles. Raising the first offers faster
/// plans that need more SRAM. Raising the second ends the search sooner.
constexpr int64_t maxExtension = 2;
constexpr double minExtensionGain = 0.05;
/// Resolutions coarsen in proportion to work above this, that of some fifty
/// layers. Raising it gives large networks finer fronts, but takes longer.
constexpr double usualWork = 2000;
/// The work of staging one part's weights. Raising it makes the search of long
/// networks quicker and their fronts coarser.
constexpr double stagingWorkPerPart = 8;

namespace {
class BudgetSweep {
public:
  BudgetSweep(Planner &planner, const Graph &graph, const hw::System &system,
              llvm::ArrayRef<Point> baseline)
      : planner(planner), graph(graph), system(system), baseline(baseline),
        coarseness(std::max(
            1.0, (planner.getWork() + stagingWorkPerPart * graph.parts.size()) /
                     usualWork)) {}

  std::vector<Point> run() &&;

private:
  struct KnownRoute {
    Route route;
    /// The budget for which it was found.
    int64_t bytes;
    /// Its cycles with ample room for weights, or 0 until they are needed.
    int64_t fewestCycles = 0;
  };
  /// A budget, and the best that was found within it.
  struct Sample {
    int64_t bytes, cycles;
    KnownRoute *route;
  };

  int64_t getCacheBytes() const {
    return system.mode.hasFastRegion() ? system.mode.cacheBytes.value_or(0) : 0;
  }
  int64_t getMostBytes();
  bool areNeighbours(int64_t low, int64_t high) const;
  Sample stage(KnownRoute &route, int64_t budget);
  std::optional<Sample> sample(int64_t budget);
  Sample improve(Sample low, int64_t budget, bool reroutes);
  Sample trySmallerRoutes(Sample best);
  Sample findLeast(int64_t bound);
  bool fillsStep(int64_t bound, double margin);
  Sample refine(Sample low, Sample high);

  Planner &planner;
  const Graph &graph;
  const hw::System &system;
  llvm::ArrayRef<Point> baseline;
  /// Multiplies the resolutions, since each sample of a large network is slow.
  double coarseness;
  std::deque<KnownRoute> routes;
  std::vector<Point> points;
  int64_t fewestCycles = INT64_MAX;
  /// The cycles of a plan that has the whole cache, if there is one.
  int64_t cyclesInCache = 0;
};
} // namespace

static int64_t getMidpoint(int64_t low, int64_t high) {
  return llvm::alignDown((low + high) / 2, alignment);
}

bool BudgetSweep::areNeighbours(int64_t low, int64_t high) const {
  return high - low <=
         std::max<double>(alignment, high * byteResolution * coarseness);
}

static bool isDominated(llvm::ArrayRef<Point> points, int64_t bytes,
                        int64_t cycles) {
  return llvm::any_of(points, [&](const Point &point) {
    return point.bytes <= bytes && point.plan.cycles <= cycles;
  });
}

/// Stages the weights of `route` within `budget`, and records the plan.
BudgetSweep::Sample BudgetSweep::stage(KnownRoute &route, int64_t budget) {
  Plan plan = planner.getPlan(route.route, budget);
  int64_t bytes = plan.getBytes(graph, getSramRegion(system)),
          cycles = plan.cycles;
  fewestCycles = std::min(fewestCycles, cycles);
  // Plans take much memory, so keep only those that no other dominates.
  if (!isDominated(points, bytes, cycles)) {
    llvm::erase_if(points, [&](const Point &point) {
      return point.bytes >= bytes && point.plan.cycles >= cycles;
    });
    points.push_back({bytes, std::move(plan)});
  }
  return {budget, cycles, &route};
}

std::optional<BudgetSweep::Sample> BudgetSweep::sample(int64_t budget) {
  std::optional<Route> route = planner.findRoute(budget, {});
  if (!route)
    return std::nullopt;
  return stage(routes.emplace_back(KnownRoute{std::move(*route), budget}),
               budget);
}

/// Samples a larger `budget` on the route of `low`, and perhaps on a new one.
BudgetSweep::Sample BudgetSweep::improve(Sample low, int64_t budget,
                                         bool reroutes) {
  Sample best = stage(*low.route, budget);
  best.cycles = std::min(best.cycles, low.cycles);
  if (std::optional<Sample> other = reroutes ? sample(budget) : std::nullopt;
      other && other->cycles < best.cycles)
    return *other;
  return best;
}

/// A route for a smaller budget leaves more bytes to the weights, which may be
/// worth more than taller stripes. Staging every such route would be slow. So
/// this tries the smallest whose potential is at least halfway from `best` to
/// the best potential, then the smallest that halves the rest, and so on.
BudgetSweep::Sample BudgetSweep::trySmallerRoutes(Sample best) {
  if (best.cycles > fewestCycles * (1 + smallerRouteRange) ||
      isDominated(baseline, best.bytes, best.cycles * (1 - routeResolution)))
    return best;
  llvm::SmallVector<KnownRoute *> known;
  int64_t fewest = best.cycles;
  for (KnownRoute &route : routes) {
    if (route.bytes > best.bytes ||
        smallerRouteRatio * route.bytes < best.bytes)
      continue;
    if (!route.fewestCycles)
      route.fewestCycles =
          planner.getPlan(route.route, ampleBudgetFactor * route.bytes).cycles;
    fewest = std::min(fewest, route.fewestCycles);
    known.push_back(&route);
  }
  std::ranges::stable_sort(known, {}, &KnownRoute::bytes);
  int64_t cyclesToBeat = (fewest + best.cycles) / 2;
  for (KnownRoute *route : known) {
    if (route->fewestCycles * (1 + cycleResolution) >= best.cycles ||
        route->fewestCycles > cyclesToBeat || route == best.route)
      continue;
    cyclesToBeat = (fewest + route->fewestCycles) / 2;
    if (Sample other = stage(*route, best.bytes); other.cycles < best.cycles)
      best = other;
  }
  return best;
}

/// Finds the least budget that has a route: steps up from `bound` in doubling
/// steps until one has, then bisects.
BudgetSweep::Sample BudgetSweep::findLeast(int64_t bound) {
  int64_t budget = bound, tooFew = budget - alignment;
  int64_t step = llvm::alignTo(
      int64_t(firstStepResolutions * budget * byteResolution * coarseness) + 1,
      alignment);
  std::optional<Sample> least;
  for (; !(least = sample(budget)); step *= 2)
    tooFew = std::exchange(budget, budget + step);
  while (!areNeighbours(tooFew, least->bytes)) {
    budget = getMidpoint(tooFew, least->bytes);
    if (std::optional<Sample> fitting = sample(budget))
      least = fitting;
    else
      tooFew = budget;
  }
  return *least;
}

/// Fills the front between two samples. Returns `high`, perhaps improved.
BudgetSweep::Sample BudgetSweep::refine(Sample low, Sample high) {
  if (low.route != high.route &&
      low.cycles < high.cycles * (1 + cycleResolution))
    if (Sample same = improve(low, high.bytes, /*reroutes=*/false);
        same.cycles < high.cycles)
      high = same;
  double gain = double(low.cycles - high.cycles) / (high.cycles + 1);
  // A cache is there to be filled. Among plans that are clearly slower than one
  // that fills it, a step counts only as its share of the whole cache.
  int64_t scale = high.cycles > cyclesInCache * (1 + nearCacheRange)
                      ? std::max(high.bytes, getCacheBytes())
                      : high.bytes;
  double area = gain * (high.bytes - low.bytes) / (scale + 1) / coarseness;
  // Plans that are far from the fastest matter less.
  double resolution = high.cycles > slowPlanFactor * fewestCycles
                          ? routeResolution
                          : cycleResolution;
  if (gain <= resolution || areNeighbours(low.bytes, high.bytes) ||
      area <= areaResolution || isDominated(baseline, low.bytes, high.cycles))
    return high;
  Sample middle = improve(low, getMidpoint(low.bytes, high.bytes),
                          gain > routeResolution || area > routeAreaResolution);
  return refine(trySmallerRoutes(refine(low, middle)), high);
}

/// The ample budget, or the cache if that is larger. More would only fetch
/// weights earlier, and in an arena the firmware needs those bytes.
int64_t BudgetSweep::getMostBytes() {
  return std::max<int64_t>(planner.getAmpleBytes(),
                           llvm::alignDown(getCacheBytes(), alignment));
}

/// Whether this form is faster than the baseline, by the factor `margin`,
/// halfway up the first step in which the baseline's bytes more than double.
/// Such steps come from weights that layers share, and that fit or do not.
bool BudgetSweep::fillsStep(int64_t bound, double margin) {
  const Point *low =
      llvm::adjacent_find(baseline, [&](const Point &a, const Point &b) {
        return b.bytes > 2 * std::max(a.bytes, bound);
      });
  if (low == baseline.end() || system.mode.hasFastRegion() ||
      llvm::none_of(graph.parts, [](const Part &part) {
        return part.lastSharer.has_value();
      }))
    return false;
  std::optional<Sample> middle = sample(getMidpoint(bound, low[1].bytes));
  return middle && middle->cycles * margin < low->plan.cycles;
}

std::vector<Point> BudgetSweep::run() && {
  int64_t bound = planner.getLowerBound(), most = getMostBytes();
  std::optional<Sample> largest = sample(most);
  // Discard a form of the network that lowers neither the baseline's least SRAM
  // nor its fewest cycles, unless it fills a wide step between the two.
  double margin = 1 + cycleResolution * std::sqrt(coarseness);
  if (largest && !baseline.empty() &&
      bound * margin >= baseline.front().plan.leastBytes &&
      baseline.back().plan.cycles <= largest->cycles * margin &&
      !fillsStep(bound, margin))
    return {};
  int64_t cacheBytes = llvm::alignDown(getCacheBytes(), alignment);
  // Any cache will do, so a further form need only compete where plans are
  // fast.
  if (system.mode.hasFastRegion())
    bound =
        baseline.empty()
            ? 0
            : llvm::alignDown(std::min(cacheBytes, planner.getAmpleBytes()) /
                                  laterFormDivisor,
                              alignment);
  Sample low = findLeast(bound);
  if (!largest)
    largest = low;
  if (cacheBytes)
    cyclesInCache =
        (cacheBytes < most ? sample(cacheBytes) : largest).value_or(low).cycles;
  int64_t first = 1 + (cacheBytes ? cacheBytes : most) * std::sqrt(coarseness) /
                          firstBudgetDivisor;
  while (low.bytes < largest->bytes) {
    int64_t budget =
        llvm::alignTo(low.bytes ? 2 * low.bytes : first, alignment);
    bool reroutes = low.cycles > largest->cycles * (1 + cycleResolution);
    low = trySmallerRoutes(
        refine(low, budget < most ? improve(low, budget, reroutes) : *largest));
  }
  // Even an ample budget may be split into gaps too small for any weights.
  if (int64_t budget = maxExtension * most;
      baseline.empty() && planner.getPlan(low.route->route, budget).cycles <
                              low.cycles * (1 - minExtensionGain))
    refine(low, stage(*low.route, budget));
  return keepFront(std::move(points));
}

std::vector<Point> cascader::sweepBudgets(Planner &planner, const Graph &graph,
                                          const hw::System &system,
                                          llvm::ArrayRef<Point> baseline) {
  return BudgetSweep(planner, graph, system, baseline).run();
}
