//===- Explorer.cpp - Chooses the budgets to plan for ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explorer.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <deque>

using namespace ethosu;
using namespace ethosu::cascader;

/// The front is refined until its neighbours are this close in cycles, in
/// bytes, or in the product of the two shares.
constexpr double cycleResolution = 0.015, byteResolution = 1.0 / 512,
                 areaResolution = 0.001;
/// It takes far longer to find a route than to stage its weights, so only
/// neighbours that differ by this share, or lie far apart, get a new route.
constexpr double routeResolution = 0.05;
/// Routes that need less are tried where the cycles are this near the fewest.
constexpr double leanRange = 0.25;
/// The front goes on beyond plenty of SRAM while a quarter more saves this
/// share.
constexpr double leastLateGain = 0.1;
/// Near the least SRAM few states lead anywhere, so there a cut keeps as many
/// as the size of the network allows.
constexpr size_t mostBreadth = 128, mostWork = 6000;
/// The work of a sample of some fifty layers. Above it, the resolutions fall.
constexpr double usualWork = 2000;

namespace {
class Explorer {
public:
  Explorer(Planner &planner, const Graph &graph, const hw::System &system,
           llvm::ArrayRef<Point> rival)
      : planner(planner), graph(graph), system(system), rival(rival),
        coarseness(std::max(
            1.0, (planner.getWork() + 8.0 * graph.parts.size()) / usualWork)) {}

  std::vector<Point> explore() &&;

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

  int64_t getMostBytes();
  bool areNeighbours(int64_t low, int64_t high) const;
  Sample stage(KnownRoute &route, int64_t budget);
  std::optional<Sample> sample(int64_t budget, Planner::Breadth breadth = {});
  Sample improve(Sample low, int64_t budget, bool reroutes);
  Sample tryLeanerRoutes(Sample best);
  Sample findLeast(int64_t bound);
  Sample refine(Sample low, Sample high);

  Planner &planner;
  const Graph &graph;
  const hw::System &system;
  llvm::ArrayRef<Point> rival;
  /// A sample of a large network takes long, so it has to promise more.
  double coarseness;
  std::deque<KnownRoute> routes;
  std::vector<Point> points;
  int64_t fewestCycles = INT64_MAX;
};
} // namespace

static int64_t getMidpoint(int64_t low, int64_t high) {
  return llvm::alignDown((low + high) / 2, alignment);
}

bool Explorer::areNeighbours(int64_t low, int64_t high) const {
  return high - low <=
         std::max<double>(alignment, high * byteResolution * coarseness);
}

static bool isBeaten(llvm::ArrayRef<Point> points, int64_t bytes,
                     int64_t cycles) {
  return llvm::any_of(points, [&](const Point &point) {
    return point.bytes <= bytes && point.plan.cycles <= cycles;
  });
}

Explorer::Sample Explorer::stage(KnownRoute &route, int64_t budget) {
  Plan plan = planner.getPlan(route.route, budget);
  int64_t bytes = plan.getBytes(graph, getSramRegion(system)),
          cycles = plan.cycles;
  fewestCycles = std::min(fewestCycles, cycles);
  // Plans are large, and most are beaten.
  if (!isBeaten(points, bytes, cycles)) {
    llvm::erase_if(points, [&](const Point &point) {
      return point.bytes >= bytes && point.plan.cycles >= cycles;
    });
    points.push_back({bytes, std::move(plan)});
  }
  return {budget, cycles, &route};
}

std::optional<Explorer::Sample> Explorer::sample(int64_t budget,
                                                 Planner::Breadth breadth) {
  std::optional<Route> route = planner.findRoute(budget, breadth);
  if (!route)
    return std::nullopt;
  return stage(routes.emplace_back(KnownRoute{std::move(*route), budget}),
               budget);
}

Explorer::Sample Explorer::improve(Sample low, int64_t budget, bool reroutes) {
  Sample best = stage(*low.route, budget);
  best.cycles = std::min(best.cycles, low.cycles);
  if (std::optional<Sample> other = reroutes ? sample(budget) : std::nullopt;
      other && other->cycles < best.cycles)
    return *other;
  return best;
}

/// A route for fewer bytes leaves the rest to weights throughout, which may be
/// worth more than taller stripes. This tries the leanest that could gain half
/// of what any could, and then a quarter, and so on.
Explorer::Sample Explorer::tryLeanerRoutes(Sample best) {
  if (best.cycles > fewestCycles * (1 + leanRange) ||
      isBeaten(rival, best.bytes, best.cycles * (1 - routeResolution)))
    return best;
  llvm::SmallVector<KnownRoute *> known;
  int64_t fewest = best.cycles;
  for (KnownRoute &route : routes) {
    if (route.bytes > best.bytes || 2 * route.bytes < best.bytes)
      continue;
    if (!route.fewestCycles)
      route.fewestCycles = planner.getPlan(route.route, 4 * route.bytes).cycles;
    fewest = std::min(fewest, route.fewestCycles);
    known.push_back(&route);
  }
  std::ranges::stable_sort(known, {}, &KnownRoute::bytes);
  int64_t bar = (fewest + best.cycles) / 2;
  for (KnownRoute *route : known) {
    if (route->fewestCycles * (1 + cycleResolution) >= best.cycles ||
        route->fewestCycles > bar || route == best.route)
      continue;
    bar = (fewest + route->fewestCycles) / 2;
    if (Sample other = stage(*route, best.bytes); other.cycles < best.cycles)
      best = other;
  }
  return best;
}

Explorer::Sample Explorer::findLeast(int64_t bound) {
  int64_t budget = bound, tooFew = budget - alignment;
  int64_t step = llvm::alignTo(
      int64_t(4 * budget * byteResolution * coarseness) + 1, alignment);
  size_t breadth =
      std::clamp<size_t>(mostWork / planner.getWork(), 2, mostBreadth);
  auto attempt = [&](int64_t bytes) {
    std::optional<Sample> found = sample(bytes);
    if (found || isBeaten(rival, bytes, INT64_MAX))
      return found;
    return sample(bytes, {breadth, breadth});
  };
  std::optional<Sample> least;
  for (; !(least = attempt(budget)); step *= 2)
    tooFew = std::exchange(budget, budget + step);
  while (!areNeighbours(tooFew, least->bytes)) {
    budget = getMidpoint(tooFew, least->bytes);
    if (std::optional<Sample> fitting = attempt(budget))
      least = fitting;
    else
      tooFew = budget;
  }
  return *least;
}

/// Fills the front between two samples. Returns `high`, perhaps improved.
Explorer::Sample Explorer::refine(Sample low, Sample high) {
  if (low.route != high.route &&
      low.cycles < high.cycles * (1 + cycleResolution))
    if (Sample same = improve(low, high.bytes, /*reroutes=*/false);
        same.cycles < high.cycles)
      high = same;
  double gain = double(low.cycles - high.cycles) / (high.cycles + 1);
  double area = gain * (high.bytes - low.bytes) / (high.bytes + 1) / coarseness;
  // Plans that are far from the fastest matter less.
  double resolution =
      high.cycles > 2 * fewestCycles ? routeResolution : cycleResolution;
  if (gain <= resolution || areNeighbours(low.bytes, high.bytes) ||
      area <= areaResolution || isBeaten(rival, low.bytes, high.cycles))
    return high;
  Sample middle = improve(low, getMidpoint(low.bytes, high.bytes),
                          gain > routeResolution || area > 4 * areaResolution);
  return refine(tryLeanerRoutes(refine(low, middle)), high);
}

/// More could only hold weights for longer. In an arena, that would take what
/// the rest of the firmware expects to have.
int64_t Explorer::getMostBytes() {
  int64_t cacheBytes =
      system.mode.hasFastRegion() ? system.mode.cacheBytes.value_or(0) : 0;
  return std::max<int64_t>(planner.getPlenty(),
                           llvm::alignDown(cacheBytes, alignment));
}

std::vector<Point> Explorer::explore() && {
  int64_t bound = planner.getLowerBound(), most = getMostBytes();
  std::optional<Sample> roomiest = sample(most);
  // A form that gains at neither end is unlikely to gain between them.
  double margin = 1 + cycleResolution * std::sqrt(coarseness);
  if (roomiest && !rival.empty() &&
      bound * margin >= rival.front().plan.leastBytes &&
      rival.back().plan.cycles <= roomiest->cycles * margin)
    return {};
  Sample low = findLeast(system.mode.hasFastRegion() ? 0 : bound);
  if (!roomiest)
    roomiest = low;
  while (low.bytes < roomiest->bytes) {
    int64_t budget =
        llvm::alignTo(low.bytes ? 2 * low.bytes : most / 32 + 1, alignment);
    bool reroutes = low.cycles > roomiest->cycles * (1 + cycleResolution);
    low = tryLeanerRoutes(refine(
        low, budget < most ? improve(low, budget, reroutes) : *roomiest));
  }
  // Many tensors can leave the rest in pieces too small for any weights.
  while (rival.empty() && low.bytes < 2 * most) {
    int64_t budget = llvm::alignTo(low.bytes + low.bytes / 4 + 1, alignment);
    if (planner.getPlan(low.route->route, budget).cycles >=
        low.cycles * (1 - leastLateGain))
      break;
    low = refine(low, stage(*low.route, budget));
  }
  return keepFront(std::move(points));
}

std::vector<Point> cascader::explore(Planner &planner, const Graph &graph,
                                     const hw::System &system,
                                     llvm::ArrayRef<Point> rival) {
  return Explorer(planner, graph, system, rival).explore();
}
