//===- Planner.cpp - The fastest plan within a budget ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace ethosu;
using namespace ethosu::cascader;

constexpr int64_t maxCascadeParts = 64;
/// How many states a cut keeps for being fast.
constexpr size_t fastStates = 2;
/// Thinner stripes are slower, so stop after this many heights have fitted.
constexpr unsigned maxFittingHeights = 3;

struct Planner::State {
  const State *parent = nullptr;
  /// The run from the parent's cut to this one.
  const Cascade *cascade = nullptr;
  Residents placed;
  Supply supply;

  int64_t cycles = 0;
  /// In order of owner.
  Residents live;
  int64_t widestGap = 0;
};

Planner::Planner(const Graph &graph, std::vector<hw::Layout> layouts,
                 const hw::System &system, const WeightEstimates &weights)
    : storage(graph, std::move(layouts),
              alignment * system.target->getNumCores()),
      costs(storage, system, weights), sram(getSramRegion(system)),
      candidates(graph.parts.size()) {
  // A run can only save memory if its inner cuts are larger than both its ends.
  // Such runs nest, so there are few.
  const std::vector<int64_t> &cuts = storage.cutBytes;
  int64_t numParts = std::ssize(graph.parts);
  for (int64_t begin = 0; begin < numParts; ++begin) {
    addCandidate({begin, begin + 1});
    if (!graph.parts[begin].operation)
      continue;
    int64_t narrowest = INT64_MAX;
    for (int64_t last = begin + 1;
         last < begin + maxCascadeParts && graph.parts[last].operation;
         ++last) {
      narrowest = std::min(narrowest, cuts[last]);
      if (narrowest <= cuts[begin])
        break;
      if (narrowest > cuts[last + 1])
        addCandidate({begin, last + 1});
    }
  }
}

void Planner::addCandidate(Range run) {
  int64_t tallest = 1, thinnest = INT64_MAX;
  for (int64_t index = run.begin; index < run.end; ++index) {
    const Part &part = storage.graph.parts[index];
    tallest = std::max(tallest, part.getShape().height);
    thinnest = std::min(thinnest, part.getGranule());
  }
  Candidate candidate{run};
  for (int64_t index = run.begin; index + 1 < run.end; ++index)
    candidate.gainsBySlices |= storage.gainsBySlices(index);
  if (run.size() == 1)
    candidate.heights.push_back(tallest);
  for (int64_t height = llvm::bit_floor<uint64_t>(tallest - 1);
       height >= thinnest; height /= 2)
    candidate.heights.push_back(height);
  candidate.traces.resize(candidate.heights.size());
  if (!candidate.heights.empty())
    candidates[run.begin].push_back(std::move(candidate));
}

const Cascade &Planner::getTrace(Candidate &candidate, size_t index,
                                 bool isSliced, bool bottomUp) {
  std::unique_ptr<Cascade> &trace =
      candidate.traces[index][2 * isSliced + bottomUp];
  if (!trace)
    trace = std::make_unique<Cascade>(storage, Run{candidate.run, bottomUp},
                                      candidate.heights[index], isSliced);
  return *trace;
}

int64_t Planner::getLowerBound() {
  if (sram != hw::arenaRegion)
    return 0;
  // For each cut, the least peak over the ways to reach it.
  std::vector<int64_t> bound(candidates.size() + 1, INT64_MAX);
  bound[0] = 0;
  for (auto [cut, starting] : llvm::enumerate(candidates)) {
    for (Candidate &candidate : starting) {
      int64_t &best = bound[candidate.run.end];
      if (best <= bound[cut])
        continue;
      int64_t peak = INT64_MAX;
      if (candidate.run.size() == 1)
        peak = getTrace(candidate, 0).peakBytes;
      if (peak > bound[cut])
        for (bool isSliced : {false, candidate.gainsBySlices})
          peak = std::min(
              peak, getTrace(candidate, candidate.heights.size() - 1, isSliced)
                        .peakBytes);
      best = std::min(best, std::max(bound[cut], peak));
    }
  }
  return llvm::alignTo(bound.back(), alignment);
}

/// With this budget, thinner stripes would only free bytes that nothing uses.
int64_t Planner::getWantedBytes(const Cascade &cascade) const {
  int64_t wanted = cascade.totalBytes;
  for (int64_t part = cascade.run.begin; part < cascade.run.end; ++part)
    if (storage.graph.parts[part].hasWeights())
      wanted += std::min(costs.weights.getReserve(part, 0),
                         2 * costs.weights.getReserve(part, 2 * alignment));
  return wanted;
}

size_t Planner::getWork() const {
  size_t count = 0;
  for (const auto &starting : candidates)
    for (const Candidate &candidate : starting)
      count += candidate.heights.size() * candidate.run.size();
  return count;
}

int64_t Planner::getPlenty() {
  int64_t plenty = 0;
  for (auto &starting : candidates)
    plenty = std::max(plenty, getWantedBytes(getTrace(starting.front(), 0)));
  return plenty;
}

static llvm::SmallVector<Way, 12> getWays(const Cascade &cascade,
                                          bool canSpill) {
  bool hasOthers = llvm::any_of(cascade.occupants, [](const Occupant &own) {
    return own.isBorn && !own.survives;
  });
  llvm::SmallVector<Way, 12> ways;
  for (unsigned bits = 0; bits < (hasOthers ? 8 : 2); ++bits)
    ways.push_back({bool(bits & 1), bool(bits & 2), bool(bits & 4), false});
  if (canSpill)
    ways.push_back({false, false, false, true});
  return ways;
}

static Residents getSurvivors(llvm::ArrayRef<Resident> live,
                              const Cascade &cascade,
                              llvm::ArrayRef<Resident> placed) {
  Residents survivors(live);
  for (auto [occupant, resident] : llvm::zip_equal(cascade.occupants, placed)) {
    auto *position = llvm::partition_point(
        survivors, [&](auto &other) { return other.owner < resident.owner; });
    if (occupant.isBorn && occupant.survives)
      survivors.insert(position, resident);
    else if (!occupant.isBorn && !occupant.survives)
      survivors.erase(position);
  }
  return survivors;
}

/// Adds the states that `cascade` leads to. Returns whether it fits in SRAM.
bool Planner::extend(const State &from, const Cascade &cascade, int64_t budget,
                     States &into) {
  bool canSpill = sram != hw::arenaRegion, fits = false;
  if (!canSpill && cascade.peakBytes > budget)
    return false;
  Gaps before(budget, sram, from.live);
  llvm::SmallVector<Residents, 2> tried;
  for (Way way : getWays(cascade, canSpill)) {
    std::optional<Residents> placed =
        place(storage.graph, cascade, from.live, way, sram, budget);
    if (!placed || llvm::is_contained(tried, *placed))
      continue;
    tried.push_back(*placed);
    fits |= !way.spills;

    Gaps during = before;
    for (const Resident &resident : *placed)
      if (resident.region == sram)
        during.remove(resident.bytes);
    State state{
        &from, &cascade, *placed,
        supplyWeights(costs, cascade, *placed, during, from.supply.wake)};
    state.cycles = from.cycles + state.supply.cycles;
    state.live = getSurvivors(from.live, cascade, *placed);

    auto twin = llvm::find_if(
        into, [&](auto &other) { return other->live == state.live; });
    if (twin == into.end()) {
      state.widestGap = Gaps(budget, sram, state.live).getWidest();
      into.push_back(std::make_unique<State>(std::move(state)));
    } else if (state.cycles < (*twin)->cycles) {
      state.widestGap = (*twin)->widestGap;
      **twin = std::move(state);
    }
  }
  return fits;
}

bool Planner::extendBothWays(const State &from, Candidate &candidate,
                             size_t index, bool isSliced, int64_t budget,
                             States &into) {
  const Cascade &cascade = getTrace(candidate, index, isSliced);
  bool fits = extend(from, cascade, budget, into);
  // Each overlap moves the output towards address 0, until it can go no
  // further. Running from the bottom up moves it back.
  if (cascade.isStriped() && cascade.totalBytes > budget &&
      cascade.peakBytes <= budget)
    fits |=
        extend(from, getTrace(candidate, index, isSliced, /*bottomUp=*/true),
               budget, into);
  return fits;
}

void Planner::advance(const State &from, Candidate &candidate, int64_t budget,
                      States &into) {
  unsigned numFitting = 0;
  for (size_t index = 0; index < candidate.heights.size(); ++index) {
    // Slices compute the rows between stripes twice, so they come last.
    if (extendBothWays(from, candidate, index, /*isSliced=*/false, budget,
                       into)) {
      if (++numFitting == maxFittingHeights ||
          getWantedBytes(getTrace(candidate, index)) <= budget)
        return;
    } else if (candidate.gainsBySlices) {
      extendBothWays(from, candidate, index, /*isSliced=*/true, budget, into);
    }
  }
}

void Planner::prune(States &states, size_t breadth) {
  llvm::stable_sort(states, [](auto &a, auto &b) {
    return std::pair(a->cycles, -a->widestGap) <
           std::pair(b->cycles, -b->widestGap);
  });
  if (states.size() <= fastStates + breadth)
    return;
  std::stable_sort(
      states.begin() + fastStates, states.end(),
      [](auto &a, auto &b) { return a->widestGap > b->widestGap; });
  states.resize(fastStates + breadth);
}

std::optional<Plan> Planner::plan(int64_t budget, size_t breadth) {
  // The number of parts before each cut that are short of room by themselves.
  std::vector<unsigned> numTight = {0};
  for (auto &starting : candidates)
    numTight.push_back(numTight.back() + (getWantedBytes(getTrace(
                                              starting.front(), 0)) > budget));

  std::vector<States> cuts(candidates.size() + 1);
  cuts[0].push_back(std::make_unique<State>());
  for (auto [cut, starting] : llvm::enumerate(candidates)) {
    prune(cuts[cut], breadth);
    for (std::unique_ptr<State> &state : cuts[cut]) {
      for (Candidate &candidate : starting)
        if (Range run = candidate.run;
            run.size() == 1 || numTight[run.end] > numTight[run.begin])
          advance(*state, candidate, budget, cuts[run.end]);
      state->live = Residents();
    }
  }
  if (cuts.back().empty())
    return std::nullopt;
  return getPlan(*cuts.back().front());
}

Plan Planner::getPlan(const State &last) {
  const Graph &graph = storage.graph;
  Plan plan{{},
            std::vector<Schedule>(graph.parts.size(), {{1, 1, 1}}),
            std::vector<Buffer>(graph.tensors.size()),
            last.cycles};
  int64_t peakBytes = -1;
  for (const State *state = &last; state->parent; state = state->parent) {
    const Cascade &cascade = *state->cascade;
    plan.cascades.push_back(cascade.run);
    if (cascade.peakBytes >= peakBytes) {
      peakBytes = cascade.peakBytes;
      plan.busiest = cascade.run;
    }
    for (auto [occupant, resident] :
         llvm::zip_equal(cascade.occupants, state->placed))
      plan.buffers[occupant.owner] = {resident.region, resident.bytes.begin,
                                      occupant.sliceDepth
                                          ? hw::Layout::NHWC
                                          : storage.layouts[occupant.owner],
                                      occupant.ringRows, occupant.sliceDepth};
    for (const Supply::Entry &entry : state->supply.entries) {
      Schedule &schedule = plan.schedules[entry.variant.part];
      schedule = costs.getSchedule(entry.variant,
                                   cascade.getHeight(entry.variant.part));
      schedule.staging = entry.staging;
    }
  }
  std::reverse(plan.cascades.begin(), plan.cascades.end());
  for (auto [tensor, buffer] : llvm::zip_equal(graph.tensors, plan.buffers))
    buffer = tensor.isConstant ? Buffer{hw::constantRegion}
                               : plan.buffers[tensor.owner];
  return plan;
}
