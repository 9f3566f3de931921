//===- Planner.cpp - The fastest plan within a budget ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "Placement.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <deque>

using namespace ethosu;
using namespace ethosu::cascader;

constexpr int64_t maxCascadeParts = 64;
/// Beyond about this many, stripes cost more in commands than they save in
/// rows.
constexpr int64_t mostStripes = 1024;
/// How many states a cut keeps for being fast.
constexpr size_t fastStates = 2;
/// States whose room differs by less than one such part of the budget are
/// alike.
constexpr int64_t roomClasses = 256;
/// Thinner stripes are slower, so stop after this many heights have fitted.
constexpr unsigned maxFittingHeights = 3;
/// Lasting room looks no further ahead than this many deaths.
constexpr size_t mostDeaths = 64;
/// Remembered cycles would otherwise be most of a large network's memory.
constexpr size_t mostKnownCycles = 90'000;

struct Planner::State {
  /// The trail to the cut. Until the state is kept, it lacks `last`.
  const Trail *trail;
  Leg last;
  Vacancy vacancy;
  int64_t cycles = 0;
  /// What ranks it: the widest gap, or else its lasting room.
  int64_t room = 0;
};

Planner::Planner(const Graph &graph, std::vector<hw::Layout> layouts,
                 const hw::System &system, const Kernels &kernels,
                 const WeightEstimates &weights)
    : storage(graph, std::move(layouts), kernels.getSliceDepth()),
      costs(storage, system, kernels, weights), sram(getSramRegion(system)),
      nextWeights(graph.parts.size() + 1), candidates(graph.parts.size()) {
  for (unsigned index = graph.parts.size(); index-- > 0;)
    if (const Part &part = graph.parts[index]; part.kernel)
      nextWeights[index] = part.hasWeights() ? index : nextWeights[index + 1];
  // A run can only save memory if its inner cuts are larger than both its ends.
  // Such runs nest, so there are few.
  const std::vector<int64_t> &cuts = storage.cutBytes;
  int64_t numParts = std::ssize(graph.parts);
  for (int64_t begin = 0; begin < numParts; ++begin) {
    addCandidate({begin, begin + 1});
    if (!graph.parts[begin].kernel)
      continue;
    int64_t narrowest = INT64_MAX;
    for (int64_t last = begin + 1;
         last < begin + maxCascadeParts && graph.parts[last].kernel; ++last) {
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
  llvm::SmallDenseSet<unsigned> written;
  for (int64_t index = run.begin; index < run.end; ++index)
    for (const Access &output : storage.graph.parts[index].outputs)
      candidate.isDirected |= !written.insert(output.tensor).second;
  if (run.size() == 1)
    candidate.heights.push_back(tallest);
  // Even parts overlap the most for their number, and micro-blocks have up to
  // two rows.
  int64_t parts = isLarge(storage.graph) ? 4 : 2;
  thinnest = std::max(thinnest, llvm::divideCeilSigned(tallest, mostStripes));
  for (int64_t height = tallest; height > thinnest;) {
    height =
        height > parts ? llvm::alignTo(llvm::divideCeil(height, parts), 2) : 1;
    candidate.heights.push_back(height);
  }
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
  // For each cut, the least peak over the ways to reach it.
  std::vector<int64_t> bound(candidates.size() + 1, INT64_MAX);
  std::vector<Range> causes(bound.size());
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
          for (bool bottomUp : {false, candidate.isDirected})
            peak =
                std::min(peak, getTrace(candidate, candidate.heights.size() - 1,
                                        isSliced, bottomUp)
                                   .peakBytes);
      if (peak < best) {
        best = std::max(bound[cut], peak);
        causes[candidate.run.end] =
            peak > bound[cut] ? candidate.run : causes[cut];
      }
    }
  }
  bottleneck = causes.back();
  return lowerBound = llvm::alignTo(bound.back(), alignment);
}

/// Enough to stage the weights of `part` without much waiting.
int64_t Planner::getWantedBytes(unsigned part) const {
  if (!storage.graph.parts[part].hasWeights() || !costs.canStage())
    return 0;
  auto slicings = costs.weights.getSlicings(part);
  return std::min(slicings.front().reserve, 4 * slicings.back().reserve);
}

/// With this budget, thinner stripes would only free bytes that nothing uses.
int64_t Planner::getWantedBytes(const Cascade &cascade) const {
  int64_t wanted =
      cascade.totalBytes + getWantedBytes(nextWeights[cascade.run.end]);
  for (int64_t part = cascade.run.begin; part < cascade.run.end; ++part)
    wanted += getWantedBytes(part);
  return wanted;
}

/// Bytes that a run leaves free are worth the time to fill them with the next
/// weights.
int64_t Planner::getCycles(const Cascade &cascade, const Supply &supply) const {
  unsigned next = nextWeights[cascade.run.end];
  int64_t bytes = std::min(supply.spareBytes, getWantedBytes(next));
  if (bytes == 0)
    return supply.cycles;
  return supply.cycles -
         std::min(supply.cycles / 2,
                  costs.getCopyCycles({next}) * bytes /
                      costs.weights.getSlicings(next).front().reserve);
}

/// Rounds down to five significant bits.
static int64_t coarsen(int64_t bytes) {
  return llvm::alignDown(
      bytes,
      std::max<int64_t>(llvm::bit_floor<uint64_t>(bytes) / 16, alignment));
}

/// States and budgets leave much the same room over and over, so this takes
/// gaps of similar sizes to be alike.
int64_t Planner::getCycles(const Cascade &cascade, const Residents &placed,
                           const Gaps &gaps) {
  uint64_t inSram = 0;
  for (const Resident &resident : placed)
    inSram = llvm::rotl(inSram, 1) ^ (resident.region == sram);
  auto [widest, second] = gaps.getTwoWidest();
  widest = coarsen(widest);
  second = 4 * second < widest ? 0 : coarsen(std::min(second, widest));
  if (knownCycles.size() == mostKnownCycles)
    knownCycles.clear();
  auto [entry, isNew] =
      knownCycles.try_emplace({&cascade, inSram, widest, second});
  if (isNew) {
    Gaps similar(widest + alignment + second);
    similar.remove({widest, widest + alignment});
    entry->second =
        getCycles(cascade, supplyWeights(costs, cascade, placed, similar));
  }
  return entry->second;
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
  for (auto &starting : candidates) {
    const Cascade &whole = getTrace(starting.front(), 0);
    int64_t bytes = whole.totalBytes;
    // Weights that are read only once lose little by staying where they are.
    for (unsigned part :
         {unsigned(whole.run.begin), nextWeights[whole.run.end]})
      if (hw::Shape shape = storage.graph.parts[part].getShape();
          shape.height * shape.width > 1)
        bytes += getWantedBytes(part);
    for (const Occupant &occupant : whole.occupants)
      if (const Tensor &tensor = storage.graph.tensors[occupant.owner];
          tensor.allowsBricks)
        bytes += tensor.shape.height * tensor.getPitch(hw::Layout::NHCWB16) -
                 occupant.bytes;
    plenty = std::max(plenty, bytes);
  }
  // Weights that several parts read may stay, above all the tensors.
  int64_t kept = 0, mostKept = 0;
  llvm::DenseSet<unsigned> begun;
  for (auto [index, part] : llvm::enumerate(storage.graph.parts)) {
    if (!part.lastSharer || !costs.canStage())
      continue;
    int64_t bytes = costs.weights.getSlicings(*part.lastSharer).front().reserve;
    kept += begun.insert(*part.lastSharer).second ? bytes
            : *part.lastSharer == index           ? -bytes
                                                  : 0;
    mostKept = std::max(mostKept, kept);
  }
  return llvm::alignTo(plenty + mostKept, alignment);
}

/// Those that put the survivors at an end, with the others beside them, come
/// first.
static llvm::SmallVector<Way, 12> getWays(const Cascade &cascade,
                                          bool canSpill) {
  bool hasOthers = llvm::any_of(cascade.occupants, [](const Occupant &own) {
    return own.isBorn && !own.survives;
  });
  llvm::SmallVector<Way, 12> ways;
  for (unsigned bits = 0; bits < (hasOthers ? 8 : 2); ++bits) {
    bool high = bits & 1;
    ways.push_back({high, high != bool(bits & 2), !(bits & 4), false});
  }
  // One op has no reason for stripes but to overlap its input in SRAM.
  if (canSpill && (cascade.run.size() > 1 || !cascade.isStriped()))
    ways.push_back({false, false, false, true});
  return ways;
}

/// Adds the states that `cascade` leads to. Returns whether it fits in SRAM.
bool Planner::extend(const State &from, const Cascade &cascade, int64_t budget,
                     States &into) {
  bool canSpill = sram != hw::arenaRegion, fits = false;
  if (!canSpill && cascade.peakBytes > budget)
    return false;
  // Only what survives a run can be spilled.
  if (llvm::any_of(cascade.occupants,
                   [&](const Occupant &own) {
                     return own.isBorn && !own.survives && own.bytes > budget &&
                            !storage.graph.tensors[own.owner].isShared;
                   }) &&
      cascade.run.size() > 1)
    return false;
  Residents inherited(cascade.occupants.size());
  for (auto [occupant, resident] :
       llvm::zip_equal(cascade.occupants, inherited))
    if (!occupant.isBorn)
      resident = from.trail->find(storage.graph, occupant.owner);
  Vacancy untouched = from.vacancy;
  untouched.enter(cascade, inherited);
  llvm::SmallVector<Residents, 2> tried;
  std::array<bool, 2> hasFitted = {};
  for (Way way : getWays(cascade, canSpill)) {
    if (!isThorough && !way.spills && hasFitted[way.survivorsHigh])
      continue;
    std::optional<Residents> placed =
        place(storage.graph, cascade, inherited, untouched, way);
    hasFitted[way.survivorsHigh] |= placed.has_value();
    if (!placed || llvm::is_contained(tried, *placed))
      continue;
    tried.push_back(*placed);
    fits |= !way.spills;

    State state{from.trail,
                {&cascade, *placed},
                untouched,
                from.cycles + getCycles(cascade, *placed,
                                        untouched.getGapsBeside(*placed))};
    state.vacancy.leave(cascade, *placed);
    state.room = state.vacancy.getGaps(sram).getWidest();
    // Should two fingerprints collide, that only loses a state.
    auto twin = llvm::find_if(into, [&](auto &other) {
      return other->vacancy.getFingerprint() == state.vacancy.getFingerprint();
    });
    if (twin == into.end())
      into.push_back(std::make_unique<State>(std::move(state)));
    else if (state.cycles < (*twin)->cycles)
      **twin = std::move(state);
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
      (cascade.peakBytes <= budget || candidate.isDirected))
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

/// Takes `alive` from the cut before `part` to the one after.
void Planner::followLifetimes(Alive &alive, unsigned part) const {
  for (const Access &output : storage.graph.parts[part].outputs) {
    unsigned owner = storage.graph.tensors[output.tensor].owner;
    alive.emplace(storage.lifetimes[owner].end, owner);
  }
  alive.erase(alive.begin(), alive.lower_bound({part + 2, 0}));
}

/// The sum of the widest gaps that are left as the live tensors die.
int64_t Planner::getLastingRoom(const State &state, const Alive &alive) const {
  Trail trail(state.trail, state.last);
  Gaps gaps = state.vacancy.getGaps(sram);
  int64_t room = 0;
  auto next = alive.begin();
  for (size_t left = std::min(alive.size(), mostDeaths); left > 0;
       --left, ++next) {
    room += gaps.getWidest();
    if (const Resident &resident = trail.find(storage.graph, next->second);
        resident.region == sram)
      gaps.add(resident.bytes);
  }
  return room;
}

void Planner::prune(States &states, int64_t budget, Breadth breadth,
                    const Alive &alive) const {
  llvm::stable_sort(states, [](auto &a, auto &b) {
    return std::pair(a->cycles, -a->room) < std::pair(b->cycles, -b->room);
  });
  size_t count = fastStates + breadth.now + breadth.later;
  if (states.size() <= count)
    return;
  auto sortByRoom = [&](size_t first) {
    std::stable_sort(states.begin() + first, states.end(),
                     [](auto &a, auto &b) { return a->room > b->room; });
    // States that differ only in small tensors would crowd out the others.
    for (auto kept = states.begin() + first, next = kept + 1;
         next != states.end(); ++next)
      if ((*next)->room < (*kept)->room - budget / roomClasses)
        std::rotate(++kept, next, next + 1);
  };
  sortByRoom(fastStates);
  if (breadth.later) {
    for (auto &state : llvm::drop_begin(states, count - breadth.later))
      state->room = getLastingRoom(*state, alive);
    sortByRoom(count - breadth.later);
  }
  states.resize(count);
}

std::optional<Route> Planner::findRoute(int64_t budget, Breadth breadth) {
  isThorough = breadth.later > 0;
  // The number of parts before each cut that are short of room by themselves.
  std::vector<unsigned> numTight = {0};
  for (auto &starting : candidates)
    numTight.push_back(numTight.back() + (getWantedBytes(getTrace(
                                              starting.front(), 0)) > budget));

  std::vector<States> cuts(candidates.size() + 1);
  cuts[0].push_back(
      std::make_unique<State>(State{nullptr, {}, Vacancy(sram, budget)}));
  std::deque<Trail> trails;
  Alive alive;
  for (auto [cut, starting] : llvm::enumerate(candidates)) {
    States states = std::move(cuts[cut]);
    prune(states, budget, breadth, alive);
    for (std::unique_ptr<State> &state : states) {
      if (cut > 0)
        state->trail =
            &trails.emplace_back(state->trail, std::move(state->last));
      for (Candidate &candidate : starting)
        if (Range run = candidate.run;
            run.size() == 1 || numTight[run.end] > numTight[run.begin])
          advance(*state, candidate, budget, cuts[run.end]);
    }
    if (breadth.later)
      followLifetimes(alive, cut);
  }
  if (cuts.back().empty())
    return std::nullopt;
  const State &best = *cuts.back().front();
  return Trail(best.trail, best.last).getRoute();
}

Plan Planner::getPlan(const Route &route, int64_t budget) {
  Plan plan = stageRoute(costs, route, budget);
  // Other runs may take as much as they find, but could do with less.
  const Leg &busiest =
      *std::ranges::max_element(route, {}, [&](const Leg &leg) {
        Run run = leg.cascade->run;
        return std::pair(run.begin < bottleneck.end &&
                             bottleneck.begin < run.end,
                         leg.cascade->peakBytes);
      });
  plan.busiest = busiest.cascade->run;
  plan.leastBytes = lowerBound;
  return plan;
}
