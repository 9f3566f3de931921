//===- Planner.cpp - The fastest plan within a budget ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "Placement.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <deque>

using namespace ethosu;
using namespace ethosu::cascader;

/// Longer cascades can save more SRAM, but take longer to trace and to place.
constexpr int64_t maxCascadeParts = 64;
/// About the most stripes of one part. More would shrink the rings of very tall
/// tensors, but cost commands and search time.
constexpr int64_t maxStripes = 1024;
/// Each stripe height is the one before divided by this. Raising it makes fewer
/// traces, but misses the heights between.
constexpr int64_t heightRatio = 2, largeGraphHeightRatio = 4;
/// Stripe heights above 1 are multiples of this, since NPUs compute up to two
/// rows at once. Raising it would only leave fewer heights.
constexpr int64_t heightMultiple = 2;
/// Thinner stripes are slower, so the search stops once this many heights have
/// fitted. More may leave better room for later runs, but take longer.
constexpr unsigned maxFittingHeights = 3;
/// How many further orders of a run's buffers a thorough search tries. More may
/// find a smaller plan, but take longer.
constexpr unsigned thoroughRetries = 8;
/// The states that a cut keeps for being fast. More may give a faster route,
/// but each is extended by every candidate.
constexpr size_t fastStates = 2;
/// States count as alike if their room differs by less than the budget divided
/// by this. Raising it tells more apart, but fills the beam with similar ones.
constexpr int64_t roomClasses = 256;
/// Future room looks ahead until this many tensors have died. More rank the
/// states better where many tensors are alive, but take longer.
constexpr size_t maxLookahead = 64;
/// A part wants room for this many of its thinnest slices of weights. Raising
/// it favours prefetching over tall stripes, and makes the ample budget larger.
constexpr int64_t wantedSlices = 4;
/// Prefetching is credited with at most a run's cycles divided by this. Raising
/// it favours runs that are fast themselves over those that leave room.
constexpr int64_t prefetchCreditDivisor = 2;
/// Memoised cycles round a gap down to one of this many sizes in each doubling,
/// and ignore a second gap this many times narrower than the widest. Raising
/// either makes the cycles more exact, but reuses them less.
constexpr uint64_t gapSizesPerDoubling = 16;
constexpr int64_t negligibleGapRatio = 4;
/// The memo is cleared at this size. Raising it saves time, but the memo would
/// be most of the compiler's memory for a large network.
constexpr size_t maxKnownCycles = 90'000;

struct Planner::State {
  /// The route to the cut. It lacks `last` until the state survives pruning.
  const RoutePrefix *prefix;
  PlacedRun last;
  FreeSpace freeSpace;
  int64_t cycles = 0;
  /// Ranks states besides their cycles: the widest gap, or the future room.
  int64_t room = 0;
};

Planner::Planner(const Graph &graph, std::vector<hw::Layout> layouts,
                 const hw::System &system, const Kernels &kernels,
                 const WeightEstimates &weights)
    : storage(graph, std::move(layouts), kernels.getSliceDepth()),
      costs(storage, system, kernels, weights), sram(getSramRegion(system)),
      isClosed(graph.parts.size() + 1), nextWeights(graph.parts.size() + 1),
      candidates(graph.parts.size()) {
  for (unsigned index = graph.parts.size(); index-- > 0;)
    if (const Part &part = graph.parts[index]; part.kernel)
      nextWeights[index] = part.hasWeights() ? index : nextWeights[index + 1];
  closeCutsOfBands();
  // A run can only save memory if its inner cuts are larger than both its ends.
  // Such runs nest, so there are few.
  const std::vector<int64_t> &cuts = storage.cutBytes;
  int64_t numParts = std::ssize(graph.parts);
  for (int64_t begin = 0; begin < numParts; ++begin) {
    addCandidate({begin, begin + 1});
    if (!graph.parts[begin].kernel || isClosed[begin])
      continue;
    int64_t narrowest = INT64_MAX;
    for (int64_t last = begin + 1;
         last < begin + maxCascadeParts && graph.parts[last].kernel; ++last) {
      if (!isClosed[last])
        narrowest = std::min(narrowest, getBytesNear(last));
      if (narrowest <= cuts[begin])
        break;
      if (narrowest > cuts[last + 1] && !isClosed[last + 1])
        addCandidate({begin, last + 1});
    }
  }
}

/// What a run saves by not ending at `cut`. An input's planes that are copied
/// into pixels cannot grow over their source, so just before the cut both are
/// whole.
int64_t Planner::getBytesNear(int64_t cut) const {
  const Part &part = storage.graph.parts[cut - 1];
  const Access &output = part.outputs.front();
  bool interleaves =
      storage.graph.tensors[part.inputs.front().tensor].isShared &&
      output.shape.depth == 1 && output.shape.width > 1 &&
      output.strideX > output.elementBytes;
  return std::max(storage.cutBytes[cut], storage.cutBytes[cut - interleaves]);
}

void Planner::closeCutsOfBands() {
  const Graph &graph = storage.graph;
  for (const Part &part : graph.parts) {
    if (!part.bandRows)
      continue;
    bool isInput = graph.tensors[part.inputs.front().tensor].isBand;
    const Tensor &rows =
        graph.tensors[(isInput ? part.outputs.front() : part.inputs.front())
                          .tensor];
    Range lifetime = storage.lifetimes[rows.owner];
    // One run must be able to span all the closed cuts that follow each other.
    Range span = lifetime;
    while (isClosed[span.begin])
      --span.begin;
    while (isClosed[span.end])
      ++span.end;
    if (rows.allowsRing && span.size() <= maxCascadeParts &&
        llvm::all_of(llvm::seq(span.begin, span.end), [&](int64_t index) {
          return graph.parts[index].kernel.has_value();
        }))
      std::fill(isClosed.begin() + lifetime.begin + 1,
                isClosed.begin() + lifetime.end, true);
  }
}

void Planner::addCandidate(Range run) {
  Candidate candidate{run};
  int64_t tallest = 1, thinnest = INT64_MAX;
  for (int64_t index = run.begin; index < run.end; ++index) {
    const Part &part = storage.graph.parts[index];
    tallest = std::max(tallest, part.getShape().height);
    thinnest = std::min(thinnest, part.getGranule());
    candidate.hasBands |= part.bandRows > 0;
  }
  for (int64_t index = run.begin; index + 1 < run.end; ++index)
    candidate.gainsBySlices |= storage.gainsBySlices(index);
  llvm::SmallDenseSet<unsigned> written;
  for (int64_t index = run.begin; index < run.end; ++index)
    for (const Access &output : storage.graph.parts[index].outputs)
      candidate.isDirected |=
          !written.insert(output.tensor).second && !candidate.hasBands;
  if (run.size() == 1 || (candidate.hasBands && tallest <= thinnest))
    candidate.heights.push_back(tallest);
  // Heights divide the tallest evenly, since for a given number of stripes
  // equal ones need the smallest buffers.
  int64_t ratio = isLarge(storage.graph) ? largeGraphHeightRatio : heightRatio;
  thinnest = std::max(thinnest, llvm::divideCeilSigned(tallest, maxStripes));
  for (int64_t height = tallest; height > thinnest;) {
    height = height > ratio ? llvm::alignTo(llvm::divideCeil(height, ratio),
                                            heightMultiple)
                            : 1;
    candidate.heights.push_back(height);
  }
  candidate.traces.resize(candidate.heights.size());
  if (!candidate.heights.empty())
    candidates[run.begin].push_back(std::move(candidate));
}

const Trace &Planner::getTrace(Candidate &candidate, size_t index,
                               bool isSliced, bool bottomUp) {
  std::unique_ptr<Trace> &trace =
      candidate.traces[index][2 * isSliced + bottomUp];
  if (!trace)
    trace = std::make_unique<Trace>(storage, Run{candidate.run, bottomUp},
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
      if (best <= bound[cut] || isClosed[candidate.run.end])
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
  return std::min(slicings.front().reserve,
                  wantedSlices * slicings.back().reserve);
}

/// With this budget, thinner stripes would only free bytes that nothing uses.
int64_t Planner::getWantedBytes(const Trace &trace) const {
  int64_t wanted =
      trace.totalBytes + getWantedBytes(nextWeights[trace.run.end]);
  for (int64_t part = trace.run.begin; part < trace.run.end; ++part)
    wanted += getWantedBytes(part);
  return wanted;
}

/// The cycles of a run, less a credit for the bytes that it leaves free: that
/// share of the next weights can be copied there while it runs.
int64_t Planner::getCycles(const Trace &trace, const Supply &supply) {
  unsigned next = nextWeights[trace.run.end];
  int64_t bytes = std::min(supply.spareBytes, getWantedBytes(next));
  if (bytes == 0)
    return supply.cycles;
  return supply.cycles -
         std::min(supply.cycles / prefetchCreditDivisor,
                  costs.getCopyCycles({next}) * bytes /
                      costs.weights.getSlicings(next).front().reserve);
}

/// A wider gap cannot make the run faster: this one holds all of its weights
/// twice over, and what the next run wants.
int64_t Planner::getUsableGap(const Trace &trace) const {
  int64_t bytes = getWantedBytes(nextWeights[trace.run.end]);
  for (int64_t part = trace.run.begin; part < trace.run.end; ++part)
    if (storage.graph.parts[part].hasWeights())
      bytes += 2 * costs.weights.getSlicings(part).front().reserve;
  return bytes;
}

static int64_t coarsen(int64_t bytes) {
  return llvm::alignDown(
      bytes,
      std::max<int64_t>(llvm::bit_floor<uint64_t>(bytes) / gapSizesPerDoubling,
                        alignment));
}

/// The same for the best supply within `gaps`. Many states and budgets leave
/// similar gaps, so this is memoised on the rounded sizes of the two widest.
int64_t Planner::getCycles(const Trace &trace, const Allocations &placed,
                           const Gaps &gaps) {
  uint64_t inSram = 0;
  for (const Allocation &allocation : placed)
    inSram = llvm::rotl(inSram, 1) ^ (allocation.region == sram);
  auto [widest, second] = gaps.getTwoWidest();
  widest = coarsen(widest);
  second = negligibleGapRatio * second < widest
               ? 0
               : coarsen(std::min(second, widest));
  if (int64_t usable = getUsableGap(trace); widest >= usable) {
    widest = usable;
    second = 0;
  }
  if (knownCycles.size() == maxKnownCycles)
    knownCycles.clear();
  auto [entry, isNew] =
      knownCycles.try_emplace({&trace, inSram, widest, second});
  if (isNew) {
    Gaps similar(widest + alignment + second);
    similar.remove({widest, widest + alignment});
    entry->second =
        getCycles(trace, supplyWeights(costs, trace, placed, similar));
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

int64_t Planner::getAmpleBytes() {
  int64_t ample = 0;
  for (auto &starting : candidates) {
    const Trace &whole = getTrace(starting.front(), 0);
    int64_t bytes = whole.totalBytes;
    // A part with one output pixel reads its weights once, and needs no room.
    for (unsigned part :
         {unsigned(whole.run.begin), nextWeights[whole.run.end]})
      if (hw::Shape shape = storage.graph.parts[part].getShape();
          shape.height * shape.width > 1)
        bytes += getWantedBytes(part);
    for (const TracedBuffer &buffer : whole.buffers)
      if (const Tensor &tensor = storage.graph.tensors[buffer.owner];
          tensor.allowsBricks)
        bytes += tensor.shape.height * tensor.getPitch(hw::Layout::NHCWB16) -
                 buffer.bytes;
    ample = std::max(ample, bytes);
  }
  // Weights that several parts share stay in SRAM from the first of those to
  // the last, above all the tensors. Add the most that stay at once.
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
  return llvm::alignTo(ample + mostKept, alignment);
}

/// The strategies to try, first those that put the survivors at one end of SRAM
/// and the others beside them. Bit 0 of the counter picks that end, bit 1 sends
/// the others to the opposite end, and bit 2 places the others first.
static llvm::SmallVector<FitStrategy, 12>
getStrategies(const Trace &trace, bool canSpill, bool canOverflow) {
  bool hasOthers = llvm::any_of(trace.buffers, [](const TracedBuffer &own) {
    return own.isBorn && !own.survives;
  });
  llvm::SmallVector<FitStrategy, 12> strategies;
  for (unsigned bits = 0; bits < (hasOthers ? 8 : 2); ++bits) {
    bool high = bits & 1;
    strategies.push_back(
        {high, high != bool(bits & 2), !(bits & 4), false, canOverflow});
  }
  // A single op is striped only to overlap its input in SRAM, which is
  // pointless if its result goes to the arena.
  if (canSpill && (trace.run.size() > 1 || !trace.isStriped()))
    strategies.push_back({false, false, false, true});
  if (canOverflow)
    strategies.push_back({true, false, false, true});
  return strategies;
}

/// Adds the states that `trace` leads to. Returns whether it fits in SRAM.
bool Planner::extend(const State &from, const Trace &trace, int64_t budget,
                     States &into) {
  bool canSpill = sram != hw::arenaRegion, fits = false;
  if ((!canSpill || isArenaBounded()) && trace.peakBytes > getTotal(budget))
    return false;
  auto hasOversized = [&](bool survives) {
    return !mayOverflow &&
           llvm::any_of(trace.buffers, [&](const TracedBuffer &own) {
             return own.isBorn && own.survives == survives &&
                    own.bytes > budget &&
                    !storage.graph.tensors[own.owner].isShared;
           });
  };
  // An inner buffer cannot be spilled to the arena, so each must fit in SRAM.
  if (trace.run.size() > 1 && hasOversized(/*survives=*/false))
    return false;
  bool mustSpill = hasOversized(/*survives=*/true);
  Allocations inherited(trace.buffers.size());
  for (auto [buffer, allocation] : llvm::zip_equal(trace.buffers, inherited))
    if (!buffer.isBorn)
      allocation = from.prefix->find(storage.graph, buffer.owner);
  FreeSpace untouched = from.freeSpace;
  untouched.enter(trace, inherited);
  llvm::SmallVector<Allocations, 2> tried;
  std::array<bool, 2> hasFitted = {};
  auto strategies = getStrategies(trace, canSpill, mayOverflow);
  // The first cascade may pack best with its input among its rings.
  for (int64_t place = 1; trace.run.begin == 0 && place <= inputPlaces; ++place)
    strategies.push_back({.lowest = (budget - trace.totalBytes) * place /
                                    (inputPlaces + 1) / alignment * alignment});
  for (FitStrategy strategy : strategies) {
    if (!strategy.spills &&
        (mustSpill || (!isThorough && hasFitted[strategy.survivorsHigh])))
      continue;
    strategy.retries = inputPlaces ? thoroughRetries : 0;
    std::optional<Allocations> placed =
        place(storage.graph, trace, inherited, untouched, strategy);
    hasFitted[strategy.survivorsHigh] |= placed.has_value();
    if (!placed || llvm::is_contained(tried, *placed))
      continue;
    tried.push_back(*placed);
    fits |= !strategy.spills;

    State state{from.prefix,
                {&trace, *placed},
                untouched,
                from.cycles + getCycles(trace, *placed,
                                        untouched.getGapsBeside(*placed))};
    state.freeSpace.leave(trace, *placed);
    state.room = state.freeSpace.getGaps(sram).getWidest();
    if (isArenaBounded())
      state.room += state.freeSpace.getGaps(hw::arenaRegion).getWidest();
    // Of states with the same addresses, keep the faster. A collision of
    // fingerprints loses a state, but cannot make a plan wrong.
    auto same = llvm::find_if(into, [&](auto &other) {
      return other->freeSpace.getFingerprint() ==
             state.freeSpace.getFingerprint();
    });
    if (same == into.end())
      into.push_back(std::make_unique<State>(std::move(state)));
    else if (state.cycles < (*same)->cycles)
      **same = std::move(state);
  }
  return fits;
}

bool Planner::extendBothDirections(const State &from, Candidate &candidate,
                                   size_t index, bool isSliced, int64_t budget,
                                   States &into) {
  const Trace &trace = getTrace(candidate, index, isSliced);
  bool fits = extend(from, trace, budget, into);
  // From the top down, an output that overlaps its input starts below it, so a
  // series of such runs reaches address 0. From the bottom up it starts above.
  if (trace.isStriped() && trace.totalBytes > budget && !candidate.hasBands &&
      (trace.peakBytes <= (mayOverflow ? getTotal(budget) : budget) ||
       candidate.isDirected))
    fits |=
        extend(from, getTrace(candidate, index, isSliced, /*bottomUp=*/true),
               budget, into);
  return fits;
}

void Planner::advance(const State &from, Candidate &candidate, int64_t budget,
                      States &into) {
  unsigned numFitting = 0;
  for (size_t index = 0; index < candidate.heights.size(); ++index) {
    // Slices compute the rows that stripes share twice, so they are a fallback.
    if (extendBothDirections(from, candidate, index, /*isSliced=*/false, budget,
                             into)) {
      if (++numFitting == maxFittingHeights ||
          getWantedBytes(getTrace(candidate, index)) <= budget)
        return;
    } else if (candidate.gainsBySlices) {
      extendBothDirections(from, candidate, index, /*isSliced=*/true, budget,
                           into);
    }
  }
}

/// Takes `alive` from the cut before `part` to the one after.
void Planner::followLifetimes(Alive &alive, unsigned part) const {
  for (const Access &output : storage.graph.parts[part].outputs) {
    const Tensor &tensor = storage.graph.tensors[output.tensor];
    if (tensor.isPlanned())
      alive.emplace(storage.lifetimes[tensor.owner].end, tensor.owner);
  }
  alive.erase(alive.begin(), alive.lower_bound({part + 2, 0}));
}

/// The sum of the widest gaps as the live tensors die one by one. It is high if
/// tensors that die together lie together.
int64_t Planner::getFutureRoom(const State &state, const Alive &alive) const {
  RoutePrefix prefix(state.prefix, state.last);
  unsigned region = isArenaBounded() ? hw::arenaRegion : sram;
  Gaps gaps = state.freeSpace.getGaps(region);
  int64_t room = 0;
  auto next = alive.begin();
  for (size_t left = std::min(alive.size(), maxLookahead); left > 0;
       --left, ++next) {
    room += gaps.getWidest();
    if (const Allocation &allocation = prefix.find(storage.graph, next->second);
        allocation.region == region)
      gaps.add(allocation.bytes);
  }
  return room;
}

void Planner::prune(States &states, int64_t budget, BeamWidth beam,
                    const Alive &alive) const {
  llvm::stable_sort(states, [](auto &a, auto &b) {
    return std::pair(a->cycles, -a->room) < std::pair(b->cycles, -b->room);
  });
  size_t count = fastStates + beam.now + beam.later;
  if (states.size() <= count)
    return;
  auto sortByRoom = [&](size_t first) {
    std::stable_sort(states.begin() + first, states.end(),
                     [](auto &a, auto &b) { return a->room > b->room; });
    // Bring forward one state of each class of room. Otherwise states that
    // differ only in small tensors would fill the beam.
    for (auto kept = states.begin() + first, next = kept + 1;
         next != states.end(); ++next)
      if ((*next)->room < (*kept)->room - budget / roomClasses)
        std::rotate(++kept, next, next + 1);
  };
  sortByRoom(fastStates);
  if (beam.later) {
    for (auto &state : llvm::drop_begin(states, count - beam.later))
      state->room = getFutureRoom(*state, alive);
    sortByRoom(count - beam.later);
  }
  states.resize(count);
}

std::optional<Route> Planner::findRoute(int64_t budget, BeamWidth beam,
                                        int64_t arenaBytes) {
  isThorough = beam.later > 0;
  inputPlaces = beam.inputPlaces;
  arenaBudget = arenaBytes;
  // For each cut, how many parts before it lack room when they run alone. A
  // cascade is tried only if it contains such a part, and may overflow into the
  // arena only if that part lacks room in both memories together.
  auto countTight = [&](int64_t bytes) {
    std::vector<unsigned> counts = {0};
    for (auto &starting : candidates)
      counts.push_back(counts.back() +
                       (getWantedBytes(getTrace(starting.front(), 0)) > bytes));
    return counts;
  };
  std::vector<unsigned> numTight = countTight(budget),
                        numTightInBoth = isArenaBounded()
                                             ? countTight(getTotal(budget))
                                             : std::vector<unsigned>();

  std::vector<States> cuts(candidates.size() + 1);
  cuts[0].push_back(std::make_unique<State>(
      State{nullptr, {}, FreeSpace(sram, budget, arenaBudget)}));
  std::deque<RoutePrefix> prefixes;
  Alive alive;
  for (auto [cut, starting] : llvm::enumerate(candidates)) {
    States states = std::move(cuts[cut]);
    prune(states, getTotal(budget), beam, alive);
    for (std::unique_ptr<State> &state : states) {
      if (cut > 0)
        state->prefix =
            &prefixes.emplace_back(state->prefix, std::move(state->last));
      for (Candidate &candidate : starting) {
        auto [begin, end] = candidate.run;
        mayOverflow =
            isArenaBounded() &&
            (candidate.hasBands || numTightInBoth[end] > numTightInBoth[begin]);
        if (!isClosed[end] &&
            (end - begin == 1 || candidate.hasBands || mayOverflow ||
             (budget > 0 && numTight[end] > numTight[begin])))
          advance(*state, candidate, budget, cuts[end]);
      }
    }
    if (beam.later)
      followLifetimes(alive, cut);
  }
  if (cuts.back().empty())
    return std::nullopt;
  const State &best = *cuts.back().front();
  return RoutePrefix(best.prefix, best.last).getRoute();
}

Plan Planner::getPlan(const Route &route, int64_t budget) {
  Plan plan = stageRoute(costs, route, budget);
  // Report the run that sets the lower bound. Others may have a higher peak,
  // but only because the budget lets them.
  const PlacedRun &busiest =
      *std::ranges::max_element(route, {}, [&](const PlacedRun &placedRun) {
        Run run = placedRun.trace->run;
        return std::pair(run.begin < bottleneck.end &&
                             bottleneck.begin < run.end,
                         placedRun.trace->peakBytes);
      });
  plan.peak = busiest.trace->getPeak(storage);
  plan.leastBytes = lowerBound;
  return plan;
}
