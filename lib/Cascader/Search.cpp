//===- Search.cpp - The front of SRAM against cycles ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <deque>

using namespace ethosu;
using namespace ethosu::cascader;

/// A point must save this share of the cycles of the one before.
constexpr double leastGain = 0.0075;
/// How far the search's estimates for two plans may be off, one against the
/// other, and how far a judge's.
constexpr double searchError = 0.08, judgeError = 0.002;
/// The front is refined until its neighbours are this close in cycles, in
/// bytes, or in the product of the two shares.
constexpr double cycleResolution = 0.015, byteResolution = 1.0 / 512,
                 areaResolution = 0.001;
/// It takes far longer to find a route than to stage its weights, so only
/// neighbours that differ by this share, or lie far apart, get a new route.
constexpr double routeResolution = 0.05;
/// Routes that need less are tried where the cycles are this near the fewest.
constexpr double leanRange = 0.25;
/// Bricks that add more than this share to a tensor cost more than they save.
constexpr double mostPadding = 0.5;
/// Near the least SRAM few states lead anywhere, so there a cut keeps as many
/// as the size of the network allows.
constexpr size_t mostBreadth = 128, mostWork = 6000;
/// That of a network of some fifty layers.
constexpr double usualWork = 2000;

namespace {
/// Tries budgets in an order that depends on nothing but the network.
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
  bool isBeaten(int64_t bytes, int64_t cycles) const;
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

bool Explorer::isBeaten(int64_t bytes, int64_t cycles) const {
  return llvm::any_of(rival, [&](const Point &point) {
    return point.bytes <= bytes && point.plan.cycles <= cycles;
  });
}

Explorer::Sample Explorer::stage(KnownRoute &route, int64_t budget) {
  Plan plan = planner.getPlan(route.route, budget);
  int64_t bytes = plan.getBytes(graph, getSramRegion(system));
  fewestCycles = std::min(fewestCycles, plan.cycles);
  points.push_back({bytes, std::move(plan)});
  return {budget, points.back().plan.cycles, &route};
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
      isBeaten(best.bytes, best.cycles * (1 - routeResolution)))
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
    if (found || isBeaten(bytes, INT64_MAX))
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
      area <= areaResolution || isBeaten(low.bytes, high.cycles))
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
  return keepFront(std::move(points));
}

/// Bricks are read and written in longer bursts, but are padded to 16 channels.
/// This takes them wherever that adds at most the share `padding` to a tensor.
static std::vector<hw::Layout> chooseLayouts(const Graph &graph,
                                             double padding) {
  std::vector<hw::Layout> layouts;
  layouts.reserve(graph.tensors.size());
  for (const Tensor &tensor : graph.tensors)
    layouts.push_back(tensor.allowsBricks &&
                              tensor.getPitch(hw::Layout::NHCWB16) <=
                                  tensor.getPitch(hw::Layout::NHWC) *
                                      (1 + padding)
                          ? hw::Layout::NHCWB16
                          : hw::Layout::NHWC);
  return layouts;
}

std::vector<Point> cascader::findFront(const Graph &graph,
                                       const hw::System &system,
                                       const WeightSizer &sizer,
                                       llvm::ArrayRef<Point> rival) {
  WeightEstimates weights(graph, system, sizer);
  auto explore = [&](std::vector<hw::Layout> layouts,
                     llvm::ArrayRef<Point> known) {
    Planner planner(graph, std::move(layouts), system, weights);
    return Explorer(planner, graph, system, known).explore();
  };
  std::vector<hw::Layout> dense = chooseLayouts(graph, 0),
                          padded = chooseLayouts(graph, mostPadding);
  std::vector<Point> front = explore(dense, rival);
  if (padded != dense && rival.empty() && !isLarge(graph))
    llvm::append_range(front, explore(padded, front));
  return keepFront(std::move(front));
}

std::vector<Point> cascader::keepFront(std::vector<Point> points) {
  std::vector<Point> front;
  llvm::stable_sort(points, [](const Point &a, const Point &b) {
    return std::pair(a.bytes, a.plan.cycles) <
           std::pair(b.bytes, b.plan.cycles);
  });
  for (Point &point : points)
    if (front.empty() ||
        point.plan.cycles < front.back().plan.cycles * (1 - leastGain))
      front.push_back(std::move(point));
  return front;
}

static const Point &pickFastest(llvm::ArrayRef<Point> front, Judge judge) {
  llvm::ArrayRef<Point> close = front.drop_until([&](const Point &point) {
    return point.plan.cycles <= front.back().plan.cycles * (1 + searchError);
  });
  if (close.size() == 1)
    return close.front();
  // A handicap that depends on the point alone keeps the choice monotonic.
  return *std::ranges::min_element(close, {}, [&](const Point &point) {
    return judge(point) * std::pow(1 + judgeError, &point - close.data());
  });
}

const Point *cascader::pick(llvm::ArrayRef<Point> front, Goal goal,
                            std::optional<int64_t> limit, Judge judge) {
  auto trust = [](const Point &point) { return point.plan.cycles; };
  if (!judge)
    judge = trust;
  llvm::ArrayRef<Point> fitting = front.take_while(
      [&](const Point &point) { return !limit || point.bytes <= *limit; });
  if (fitting.empty())
    return nullptr;
  if (goal == Goal::Smallest)
    return &fitting.front();
  if (goal == Goal::Size) {
    int64_t most = 3 * judge(pickFastest(front, judge));
    for (const Point &point : fitting)
      if (point.plan.cycles <= most * (1 + searchError) && judge(point) <= most)
        return &point;
  }
  return &pickFastest(fitting, judge);
}
