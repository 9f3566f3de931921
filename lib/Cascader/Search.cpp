//===- Search.cpp - The front of SRAM against cycles ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BudgetSweep.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace ethosu;
using namespace ethosu::cascader;

/// A point must save this share of the cycles of the one before. Raising it
/// leaves fewer points to score, but drops slightly faster plans.
constexpr double leastGain = 0.0075;
/// How far the search's estimates of two plans may be off against each other.
/// Raising it misses the best plan less often, but scores more plans.
constexpr double searchError = 0.08;
/// The same for their scores. Raising it saves SRAM on near ties, but gives up
/// real gains of that size.
constexpr double scoreError = 0.002;
/// The largest share that bricks may add to a tensor in the padded form.
/// Raising it speeds up the accesses to more tensors, but takes more SRAM.
constexpr double maxPadding = 0.5;
/// The cheap alternative may take this share more cycles, and the faster one
/// has this share of the possible gain. Raising the first suggests a smaller
/// and slower plan; raising the second, a faster and larger one.
constexpr double tolerableDelay = 0.1, mostOfTheGain = 0.8;
/// The search for a smaller plan tries so many budgets, each with a beam of
/// `widestBeamWork` over the planner's work and with so many places for the
/// inputs. Raising any may find a smaller plan, but takes longer.
constexpr int64_t smallerBudgets = 12, inputPlaces = 12;
constexpr size_t minWidestBeam = 32, maxWidestBeam = 256,
                 widestBeamWork = 100'000;
/// Goals other than the smallest try one budget, and with a beam this much
/// narrower.
constexpr size_t singleBudgetBeamDivisor = 16;

std::vector<hw::Layout> cascader::chooseLayouts(const Graph &graph,
                                                double padding) {
  std::vector<hw::Layout> layouts;
  layouts.reserve(graph.tensors.size());
  for (const Tensor &tensor : graph.tensors) {
    bool isWorthIt =
        tensor.getPitch(hw::Layout::NHCWB16) <=
            tensor.getPitch(hw::Layout::NHWC) * (1 + padding) ||
        (graph.hasPlainRings && tensor.allowsRing && tensor.shape.height > 1);
    layouts.push_back(tensor.allowsBricks && isWorthIt ? hw::Layout::NHCWB16
                                                       : hw::Layout::NHWC);
  }
  return layouts;
}

Plan cascader::planLayerByLayer(const Graph &graph, const hw::System &system,
                                const Kernels &kernels) {
  unsigned sram = getSramRegion(system);
  int64_t end = 0;
  auto allocate = [&](int64_t bytes) {
    return std::exchange(end, end + llvm::alignTo(bytes, alignment));
  };
  Plan plan;
  for (auto [tensor, layout] :
       llvm::zip_equal(graph.tensors, chooseLayouts(graph, /*padding=*/0)))
    plan.buffers.push_back({tensor.isConstant ? hw::constantRegion
                            : tensor.isShared ? hw::arenaRegion
                                              : sram,
                            allocate(tensor.bytes), layout});

  WeightEstimates weights(graph, kernels);
  for (auto [index, part] : llvm::enumerate(graph.parts)) {
    plan.cascades.push_back({{int64_t(index), int64_t(index) + 1}});
    Schedule &schedule = plan.schedules.emplace_back(Schedule{part.getShape()});
    if (!part.kernel)
      continue;
    Workload work{part.kernel->id,
                  locateOperands(graph, part, {{0, 0, 0}, schedule.stripe},
                                 plan.buffers)};
    if (part.hasWeights())
      work.weights = schedule.encoded = weights.getMean(index, 0);
    Configuration configuration = kernels.choose(work);
    int64_t cycles = kernels.estimate(work, configuration).cycles;
    if (part.hasWeights()) {
      work.weightRegion = sram;
      Configuration staged = kernels.choose(work);
      if (int64_t faster = kernels.estimate(work, staged).cycles +
                           kernels.estimateCopy(work.weights.getTotal());
          faster < cycles) {
        int64_t bytes = weights.getSlicings(index).front().reserve;
        schedule.staging = {sram, {allocate(bytes)}, bytes};
        configuration = staged;
        cycles = faster;
      }
    }
    schedule.configuration = configuration;
    plan.cycles += cycles;
  }
  return plan;
}

std::vector<Point> cascader::findFront(const Graph &graph,
                                       const hw::System &system,
                                       const Kernels &kernels,
                                       llvm::ArrayRef<Point> baseline) {
  WeightEstimates weights(graph, kernels);
  auto search = [&](std::vector<hw::Layout> layouts,
                    llvm::ArrayRef<Point> known) {
    Planner planner(graph, std::move(layouts), system, kernels, weights);
    return sweepBudgets(planner, graph, system, known);
  };
  std::vector<hw::Layout> dense = chooseLayouts(graph, 0),
                          padded = chooseLayouts(graph, maxPadding);
  std::vector<Point> front = search(dense, baseline);
  if (padded != dense && baseline.empty() && !isLarge(graph))
    llvm::append_range(front, search(padded, front));
  return keepFront(std::move(front));
}

static std::optional<Plan> searchWidely(const Graph &graph,
                                        const hw::System &system,
                                        const Kernels &kernels, Range budgets) {
  WeightEstimates weights(graph, kernels);
  Planner planner(graph, chooseLayouts(graph), system, kernels, weights);
  int64_t bound = std::max<int64_t>(planner.getLowerBound(),
                                    llvm::alignDown(budgets.begin, alignment));
  size_t beam = std::clamp<size_t>(widestBeamWork / planner.getWork(),
                                   minWidestBeam, maxWidestBeam);
  if (budgets.size() == 1)
    beam /= singleBudgetBeamDivisor;
  // A budget may fail although a smaller one does not, so this does not bisect.
  int64_t step =
      llvm::alignTo(std::max<int64_t>({(budgets.end - bound) / smallerBudgets,
                                       bound / 512, 1}),
                    alignment);
  for (int64_t budget = bound; budget < budgets.end; budget += step)
    if (std::optional<Route> route =
            planner.findRoute(budget, {beam, beam, inputPlaces}))
      return planner.getPlan(*route, budget);
  return std::nullopt;
}

std::optional<Point> cascader::findSmaller(const Graph &graph,
                                           const hw::System &system,
                                           const Kernels &kernels,
                                           Range budgets) {
  std::optional<Point> best;
  auto search = [&](const Graph &searched) {
    if (std::optional<Plan> plan =
            searchWidely(searched, system, kernels, budgets)) {
      budgets.end = plan->getBytes(graph, hw::arenaRegion);
      best = {budgets.end, std::move(*plan)};
    }
  };
  search(graph);
  if (llvm::none_of(graph.tensors, std::mem_fn(&Tensor::isSeparate)))
    return best;
  // First fit can do better with more tensors to place, and taking them out of
  // such a plan leaves a valid one.
  Graph joined = graph;
  for (Tensor &tensor : joined.tensors)
    tensor.isSeparate = false;
  joined.finalize();
  search(joined);
  return best;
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

JointFront::JointFront(llvm::ArrayRef<std::vector<Point>> fronts,
                       const hw::System &system, int64_t hostAlignment)
    : front{{0}}, members(1) {
  for (llvm::ArrayRef<Point> next : fronts) {
    std::vector<Point> sums;
    for (const Point &known : front) {
      for (const Point &point : next) {
        int64_t bytes =
            system.mode.hasFastRegion()
                ? std::max(known.bytes, point.bytes)
                : llvm::alignTo(known.bytes, hostAlignment) + point.bytes;
        sums.push_back({bytes,
                        {.cycles = known.plan.cycles + point.plan.cycles},
                        unsigned(sums.size())});
      }
    }
    sums = keepFront(std::move(sums));
    decltype(members) joined;
    for (Point &sum : sums) {
      // `form` is still the index of the pair: known * next.size() + point.
      joined.push_back(members[sum.form / next.size()]);
      joined.back().push_back(&next[sum.form % next.size()]);
      sum.form = joined.size() - 1;
    }
    front = std::move(sums);
    members = std::move(joined);
  }
}

static const Point &pickFastest(llvm::ArrayRef<Point> front, Scorer score) {
  llvm::ArrayRef<Point> close = front.drop_until([&](const Point &point) {
    return point.plan.cycles <= front.back().plan.cycles * (1 + searchError);
  });
  if (close.size() == 1)
    return close.front();
  // Each point must beat the one before by `scoreError`. That penalty does not
  // depend on the limit, so a higher limit never picks a slower plan, as long
  // as the estimates and the scores are within their errors.
  return *std::ranges::min_element(close, {}, [&](const Point &point) {
    return score(point) * std::pow(1 + scoreError, &point - close.data());
  });
}

/// The smallest point that takes at most `cycles`, if there is one.
static const Point *pickSmallest(llvm::ArrayRef<Point> front, double cycles,
                                 Scorer score) {
  for (const Point &point : front)
    if (point.plan.cycles <= cycles * (1 + searchError) &&
        score(point) <= cycles)
      return &point;
  return nullptr;
}

/// The smallest point that is about as fast as any.
static const Point &pickNearlyFastest(llvm::ArrayRef<Point> front,
                                      Scorer score) {
  const Point &fastest = pickFastest(front, score);
  llvm::ArrayRef<Point> smaller(front.data(), &fastest);
  const Point *smallest =
      smaller.empty()
          ? nullptr
          : pickSmallest(smaller, score(fastest) * performanceSlowdown, score);
  return smallest ? *smallest : fastest;
}

static llvm::ArrayRef<Point> takeWithin(llvm::ArrayRef<Point> front,
                                        std::optional<int64_t> bytes) {
  return front.take_while(
      [&](const Point &point) { return !bytes || point.bytes <= *bytes; });
}

const Point *cascader::pick(llvm::ArrayRef<Point> front, const Request &request,
                            Scorer score) {
  auto useEstimate = [](const Point &point) { return point.plan.cycles; };
  if (!score)
    score = useEstimate;
  llvm::ArrayRef<Point> fitting = takeWithin(front, request.limit);
  if (fitting.empty())
    return nullptr;
  if (request.goal == Goal::Performance && request.limit)
    return &pickFastest(fitting, score);
  llvm::ArrayRef<Point> bounded = takeWithin(fitting, request.bound);
  if (request.goal == Goal::Smallest || bounded.size() <= 1)
    return &fitting.front();
  if (request.goal == Goal::Size)
    if (const Point *point = pickSmallest(
            bounded, score(pickFastest(front, score)) * sizeSlowdown, score))
      return point;
  return &pickNearlyFastest(bounded, score);
}

Alternatives cascader::findAlternatives(llvm::ArrayRef<Point> front,
                                        const Point &chosen, Scorer score) {
  auto findFirstWithin = [&](double cycles) {
    return llvm::find_if(
        front, [&](const Point &point) { return point.plan.cycles <= cycles; });
  };
  double cycles = chosen.plan.cycles;
  const Point *faster = findFirstWithin(
      std::lerp(cycles, front.back().plan.cycles, mostOfTheGain));
  if (faster != &chosen)
    faster = pick(front, {Goal::Performance, faster->bytes}, score);
  return {&front.front(), findFirstWithin(cycles * (1 + tolerableDelay)),
          faster};
}
