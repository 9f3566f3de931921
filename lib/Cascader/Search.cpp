//===- Search.cpp - The front of SRAM against cycles ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "llvm/ADT/STLExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

/// A doubling of SRAM that saves less than this share of the cycles is the
/// last.
constexpr double leastGain = 0.01;
/// The front is refined until its neighbours are this close in cycles, or meet.
constexpr double cycleResolution = 0.05;
/// How many roomy states a cut keeps. Near the least SRAM few of them lead
/// anywhere, so there it keeps as many as the size of the network allows.
constexpr size_t usualBreadth = 2, mostBreadth = 256, mostWork = 12000;

namespace {
/// Tries budgets in an order that depends on nothing but the network.
class Explorer {
public:
  Explorer(Planner &planner, const Graph &graph, unsigned sram,
           std::vector<Point> &points)
      : planner(planner), graph(graph), sram(sram), points(points) {}

  void explore();

private:
  /// A budget, and the fewest cycles found within it.
  struct Sample {
    int64_t bytes, cycles;
  };

  std::optional<Sample> sample(int64_t budget, size_t breadth = usualBreadth);
  Sample findLeast();
  void refine(Sample low, Sample high);

  Planner &planner;
  const Graph &graph;
  unsigned sram;
  std::vector<Point> &points;
};
} // namespace

static int64_t getMidpoint(int64_t low, int64_t high) {
  return llvm::alignDown((low + high) / 2, alignment);
}

std::optional<Explorer::Sample> Explorer::sample(int64_t budget,
                                                 size_t breadth) {
  std::optional<Plan> plan = planner.plan(budget, breadth);
  if (!plan)
    return std::nullopt;
  int64_t bytes = plan->getBytes(graph, sram);
  points.push_back({bytes, std::move(*plan)});
  return Sample{budget, points.back().plan.cycles};
}

Explorer::Sample Explorer::findLeast() {
  int64_t budget = planner.getLowerBound(), tooFew = budget - alignment;
  int64_t step = llvm::alignTo(budget / 128 + 1, alignment);
  size_t breadth =
      std::clamp(mostWork / planner.getWork(), usualBreadth, mostBreadth);
  std::optional<Sample> least;
  for (; !(least = sample(budget, breadth)); step *= 2)
    tooFew = std::exchange(budget, budget + step);
  while (least->bytes - tooFew >
         std::max<int64_t>(alignment, least->bytes / 512)) {
    budget = getMidpoint(tooFew, least->bytes);
    if (std::optional<Sample> fitting = sample(budget, breadth))
      least = fitting;
    else
      tooFew = budget;
  }
  return *least;
}

void Explorer::refine(Sample low, Sample high) {
  if (low.cycles <= high.cycles * (1 + cycleResolution) ||
      high.bytes - low.bytes <= alignment)
    return;
  int64_t budget = getMidpoint(low.bytes, high.bytes);
  Sample middle = sample(budget).value_or(Sample{budget, low.cycles});
  middle.cycles = std::min(middle.cycles, low.cycles);
  refine(low, middle);
  refine(middle, high);
}

void Explorer::explore() {
  // With less, neither tensors nor weights may have had room to matter yet.
  int64_t plenty = planner.getPlenty();
  for (Sample low = findLeast();;) {
    int64_t budget =
        low.bytes ? 2 * low.bytes : llvm::alignTo(plenty / 32 + 1, alignment);
    size_t known = points.size();
    Sample high = sample(budget).value_or(Sample{budget, low.cycles});
    if (high.cycles >= low.cycles * (1 - leastGain)) {
      points.resize(known);
      if (low.bytes >= plenty)
        return;
      high.cycles = low.cycles;
    }
    refine(low, high);
    low = high;
  }
}

/// Bricks are read and written in longer bursts, but are padded to 16 channels.
static std::vector<hw::Layout> chooseLayouts(const Graph &graph) {
  std::vector<hw::Layout> layouts;
  layouts.reserve(graph.tensors.size());
  for (const Tensor &tensor : graph.tensors)
    layouts.push_back(tensor.allowsBricks && tensor.shape.depth % alignment == 0
                          ? hw::Layout::NHCWB16
                          : hw::Layout::NHWC);
  return layouts;
}

std::vector<Point> cascader::findFront(const Graph &graph,
                                       const hw::System &system,
                                       const WeightSizer &sizer) {
  WeightEstimates weights(graph, system, sizer);
  std::vector<Point> points;
  Planner planner(graph, chooseLayouts(graph), system, weights);
  Explorer(planner, graph, getSramRegion(system), points).explore();
  return keepFront(std::move(points));
}

std::vector<Point> cascader::keepFront(std::vector<Point> points) {
  std::vector<Point> front;
  llvm::stable_sort(points, [](const Point &a, const Point &b) {
    return std::pair(a.bytes, a.plan.cycles) <
           std::pair(b.bytes, b.plan.cycles);
  });
  for (Point &point : points)
    if (front.empty() || point.plan.cycles < front.back().plan.cycles)
      front.push_back(std::move(point));
  return front;
}

const Point *cascader::pick(llvm::ArrayRef<Point> front, Goal goal,
                            std::optional<int64_t> limit) {
  int64_t fewest = front.back().plan.cycles;
  front = front.take_while(
      [&](const Point &point) { return !limit || point.bytes <= *limit; });
  for (const Point &point : front)
    if (goal == Goal::Smallest ||
        (goal == Goal::Size && point.plan.cycles <= 3 * fewest))
      return &point;
  return front.empty() ? nullptr : &front.back();
}
