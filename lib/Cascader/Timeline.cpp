//===- Timeline.cpp - Fetches weights ahead along a route -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timeline.h"
#include "FreeTimes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <deque>

using namespace ethosu;
using namespace ethosu::cascader;

/// Thinner slices are tried until this many in a row have gained nothing. More
/// may find a better depth, but take longer.
constexpr int64_t maxMisses = 2;
/// They are also tried until nothing waits and this many slices fit in the
/// budget. Raising it leaves more room to fetch ahead, but takes longer.
constexpr int64_t minSlicesInBudget = 16;
/// Later layers decide whether the kernels' or the flash's end matters more, so
/// the best timeline under each of these weightings of the two is kept. More
/// weightings may find a faster plan, but each is one more timeline to follow.
constexpr std::pair<int, int> endWeightings[] = {{64, 1}, {1, 1}, {1, 8}};

namespace {
/// The supplies of the runs so far, from the last to the first.
struct History {
  const History *earlier;
  Supply supply;
};

/// The state of the NPU after a run, for one choice of supplies so far.
struct Timeline {
  FreeTimes freeTimes;
  /// When the last kernel operation ends, and when the flash falls idle.
  int64_t kernelEnd = 0, flashEnd = 0;
  const History *history = nullptr;
  /// The supply of the current run.
  Supply supply;
  /// Shared weights that stay in SRAM: the last part to read them, and where.
  llvm::SmallVector<std::pair<unsigned, Range>, 2> kept;
  /// The slice depth of shared weights, by their last reader. Later readers
  /// keep to it, since another depth would put another encoding in the flash.
  std::map<unsigned, int64_t> sharedDepths;

  /// Copies `bytes` to the place that is free soonest, and keeps it.
  std::optional<int64_t> copy(int64_t bytes, int64_t cycles) {
    std::optional<FreeTimes::Slot> slot = freeTimes.find(bytes, flashEnd);
    if (!slot)
      return std::nullopt;
    flashEnd = slot->time + cycles;
    freeTimes.set({slot->address, slot->address + bytes}, FreeTimes::never);
    return slot->address;
  }
  /// Runs kernel operations. Copies wait for those that keep the flash busy.
  void run(Load load) {
    flashEnd = std::max(flashEnd, kernelEnd) +
               (holdsFlash(load.cycles, load.flashCycles) ? load.cycles
                                                          : load.flashCycles);
    kernelEnd = std::max(kernelEnd + load.cycles, flashEnd);
  }
};
using Timelines = llvm::SmallVector<Timeline, 0>;

class Scheduler {
public:
  Scheduler(CostModel &costs, int64_t budget, int64_t tensorsEnd)
      : costs(costs), budget(budget), tensorsEnd(tensorsEnd),
        sram(getSramRegion(costs.system)), freeSpace(sram, budget),
        timelines{{FreeTimes(budget)}} {}

  void advance(const PlacedRun &placedRun);
  Plan getPlan(const Route &route);

private:
  void occupy(FreeTimes &freeTimes, const PlacedRun &placedRun) const;
  void release(Timeline &timeline, const PlacedRun &placedRun) const;
  std::optional<Timeline> sliceWeights(Timeline timeline, const Trace &trace,
                                       Variant variant, int64_t reserve);
  std::optional<Timeline> stageScales(const Timeline &from, const Trace &trace,
                                      Variant variant);
  void branch(const Timeline &from, const Trace &trace, const Supply &direct,
              Timelines &into);
  bool share(Timeline &timeline, const Trace &trace, Variant variant);
  bool relocate(Timeline &timeline);
  void follow(Timeline &timeline, const Trace &trace);
  void keepBest(Timelines &candidates);

  CostModel &costs;
  int64_t budget;
  /// No tensor ever lies above this.
  int64_t tensorsEnd;
  unsigned sram;
  FreeSpace freeSpace;
  Timelines timelines;
  std::deque<History> histories;
};
} // namespace

void Scheduler::occupy(FreeTimes &freeTimes, const PlacedRun &placedRun) const {
  for (auto [buffer, allocation] :
       llvm::zip_equal(placedRun.trace->buffers, placedRun.allocations))
    if (buffer.isBorn && allocation.region == sram)
      freeTimes.set(allocation.bytes, FreeTimes::never);
}

void Scheduler::release(Timeline &timeline, const PlacedRun &placedRun) const {
  // A survivor may have grown over a tensor that dies, so it goes last.
  for (bool survivors : {false, true})
    for (auto [buffer, allocation] :
         llvm::zip_equal(placedRun.trace->buffers, placedRun.allocations))
      if (allocation.region == sram &&
          (survivors ? buffer.survives
                     : !buffer.survives || buffer.before != buffer.after))
        timeline.freeTimes.set(
            allocation.locate(survivors ? buffer.after : buffer.before),
            survivors ? FreeTimes::never : timeline.kernelEnd);
  llvm::erase_if(timeline.kept, [&](const auto &kept) {
    bool isDone = kept.first < placedRun.trace->run.end;
    if (isDone)
      timeline.freeTimes.set(kept.second, timeline.kernelEnd);
    return isDone;
  });
  for (int64_t part = placedRun.trace->run.begin;
       part < placedRun.trace->run.end; ++part)
    timeline.sharedDepths.erase(part);
}

/// Runs an op in one stripe, with a buffer of its own for each depth slice.
std::optional<Timeline> Scheduler::sliceWeights(Timeline timeline,
                                                const Trace &trace,
                                                Variant variant,
                                                int64_t reserve) {
  Staging staging{sram, {}, reserve, variant.sliceDepth != 0};
  if (!timeline.freeTimes.find(staging.bytes, FreeTimes::never - 1))
    return std::nullopt;
  int64_t depth = costs.graph.parts[variant.part].getShape().depth;
  int64_t slice = variant.sliceDepth ? variant.sliceDepth : depth;
  Load load = costs.getLoad(variant, trace);
  int64_t copyCycles = costs.getCopyCycles(variant);
  for (int64_t first = 0; first < depth; first += slice) {
    int64_t own = std::min(slice, depth - first);
    int64_t address =
        *timeline.copy(staging.bytes, copyCycles * own / slice +
                                          load.flashCycles * own / depth);
    timeline.kernelEnd = std::max(timeline.kernelEnd, timeline.flashEnd) +
                         load.cycles * own / depth;
    timeline.freeTimes.set({address, address + staging.bytes},
                           timeline.kernelEnd);
    staging.addresses.push_back(address);
  }
  timeline.supply.entries = {{variant, load.cycles, std::move(staging)}};
  return timeline;
}

/// Runs an op on weights in place and scales in SRAM. The decoder has a read
/// channel of its own, so copies for later ops go on beside it.
std::optional<Timeline> Scheduler::stageScales(const Timeline &from,
                                               const Trace &trace,
                                               Variant variant) {
  std::optional<Staging> staging = costs.getScaleStaging(variant);
  if (!staging)
    return std::nullopt;
  variant.staged = Staged::Scales;
  Timeline timeline = from;
  std::optional<int64_t> address =
      timeline.copy(staging->bytes, costs.getCopyCycles(variant));
  if (!address)
    return std::nullopt;
  Load load = costs.getLoad(variant, trace);
  timeline.kernelEnd = std::max(timeline.kernelEnd, timeline.flashEnd);
  if (holdsFlash(load.cycles, load.flashCycles))
    timeline.run(load);
  else
    timeline.kernelEnd += load.cycles;
  timeline.freeTimes.set({*address, *address + staging->bytes},
                         timeline.kernelEnd);
  staging->addresses = {*address};
  timeline.supply.entries = {{variant, load.cycles, std::move(staging)}};
  return timeline;
}

/// Runs an op on weights that stay in SRAM for all the parts that have them, if
/// there is room. --npu-prefetch drops the copies that find them there.
bool Scheduler::share(Timeline &timeline, const Trace &trace, Variant variant) {
  std::optional<unsigned> last = costs.graph.parts[variant.part].lastSharer;
  if (!last)
    return false;
  variant.staged = Staged::All;
  auto *kept = llvm::find_if(timeline.kept,
                             [&](auto &own) { return own.first == *last; });
  if (kept == timeline.kept.end()) {
    int64_t bytes = costs.weights.getSlicings(variant.part).front().reserve;
    std::optional<FreeTimes::Slot> slot =
        timeline.freeTimes.find(bytes, timeline.flashEnd, tensorsEnd);
    if (!slot || *last == variant.part)
      return false;
    timeline.flashEnd = slot->time + costs.getCopyCycles(variant);
    timeline.kernelEnd = std::max(timeline.kernelEnd, timeline.flashEnd);
    kept = &timeline.kept.emplace_back(
        *last, Range{slot->address, slot->address + bytes});
    timeline.freeTimes.set(kept->second, FreeTimes::never);
  }
  if (costs.graph.parts[variant.part].hasOwnScales)
    timeline.flashEnd +=
        costs.getCopyCycles({.part = variant.part, .staged = Staged::Scales});
  Load load = costs.getLoad(variant, trace);
  timeline.flashEnd += load.flashCycles;
  timeline.kernelEnd += load.cycles;
  timeline.supply.entries = {
      {variant, load.cycles,
       Staging{sram, {kept->second.begin}, kept->second.size()}}};
  return true;
}

/// Adds the ways to supply an op with weights that runs in one stripe.
void Scheduler::branch(const Timeline &from, const Trace &trace,
                       const Supply &direct, Timelines &into) {
  Variant variant = direct.entries.front().variant;
  Timeline &first = into.emplace_back(from);
  if (share(first, trace, variant))
    return;
  first.supply = direct;
  first.run(costs.getLoad(variant, trace));
  if (std::optional<Timeline> staged = stageScales(from, trace, variant))
    into.push_back(std::move(*staged));

  variant.staged = Staged::All;
  int64_t best = INT64_MAX, misses = 0;
  auto slicings = costs.weights.getSlicings(variant.part);
  std::optional<unsigned> last = costs.graph.parts[variant.part].lastSharer;
  if (auto found =
          last ? from.sharedDepths.find(*last) : from.sharedDepths.end();
      found != from.sharedDepths.end()) {
    auto same =
        slicings
            .drop_until([&](auto own) { return own.depth == found->second; })
            .take_front();
    if (from.freeTimes.find(same.front().reserve, FreeTimes::never - 1))
      slicings = same;
  }
  for (auto [depth, reserve] : slicings) {
    variant.sliceDepth = depth;
    std::optional<Timeline> staged =
        sliceWeights(from, trace, variant, reserve);
    if (!staged)
      continue;
    int64_t end = staged->kernelEnd;
    bool waits = end > from.kernelEnd + staged->supply.entries.front().cycles;
    if (last)
      staged->sharedDepths.try_emplace(*last, depth);
    into.push_back(std::move(*staged));
    // Thinner slices shorten a wait, and fit into gaps that are free sooner.
    misses = end < best ? 0 : misses + 1;
    best = std::min(best, end);
    if (misses == maxMisses ||
        (!waits && minSlicesInBudget * reserve <= budget))
      return;
  }
}

/// Moves the buffers of a striped run to where they can be filled soonest.
bool Scheduler::relocate(Timeline &timeline) {
  std::optional<Staging> streamed;
  for (Supply::Entry &entry : timeline.supply.entries) {
    if (!entry.staging)
      continue;
    if (entry.staging->streamed && streamed) {
      entry.staging = streamed;
      continue;
    }
    for (int64_t &address : entry.staging->addresses) {
      std::optional<int64_t> moved = timeline.copy(entry.staging->bytes, 0);
      if (!moved)
        return false;
      address = *moved;
    }
    if (entry.staging->streamed)
      streamed = entry.staging;
  }
  return true;
}

/// Runs `trace` with the supply that the timeline has chosen for it.
void Scheduler::follow(Timeline &timeline, const Trace &trace) {
  // A part needs its first copy once the parts before it have each done one
  // stripe, after `lead` cycles. `rest` is the run without those copies.
  int64_t lead = 0;
  Load rest;
  for (const Supply::Entry &entry : timeline.supply.entries) {
    Load load = costs.getLoad(entry.variant, trace);
    rest.cycles += entry.cycles;
    rest.flashCycles += load.flashCycles;
    int64_t count = std::max<int64_t>(costs.count(entry.variant, trace), 1);
    if (const std::optional<Staging> &staging = entry.staging) {
      int64_t copyCycles = costs.getCopyCycles(entry.variant);
      int64_t address = staging->addresses.front();
      timeline.flashEnd =
          copyCycles +
          std::max(timeline.flashEnd, timeline.freeTimes.getTime(
                                          {address, address + staging->bytes}));
      timeline.kernelEnd =
          std::max(timeline.kernelEnd, timeline.flashEnd - lead);
      rest.cycles -= std::min(copyCycles, entry.cycles - load.cycles);
      if (staging->streamed)
        rest.flashCycles += (count - 1) * copyCycles;
    }
    lead += load.cycles / count;
  }
  // Fetching commands delays later copies only by the cycles that it takes.
  bool usesFlash = llvm::any_of(timeline.supply.entries, [&](auto &entry) {
    return entry.staging ? entry.staging->streamed || entry.staging->scalesOnly
                         : costs.graph.parts[entry.variant.part].hasWeights();
  });
  if (usesFlash) {
    timeline.run(rest);
  } else {
    timeline.flashEnd += rest.flashCycles;
    timeline.kernelEnd += rest.cycles;
  }
  for (const Supply::Entry &entry : timeline.supply.entries)
    if (const std::optional<Staging> &staging = entry.staging)
      for (int64_t address : staging->addresses)
        timeline.freeTimes.set({address, address + staging->bytes},
                               timeline.kernelEnd);
}

void Scheduler::keepBest(Timelines &candidates) {
  llvm::SmallVector<Timeline *, 3> kept;
  for (auto [kernelWeight, flashWeight] : endWeightings) {
    Timeline *best =
        std::ranges::min_element(candidates, {}, [&](const Timeline &own) {
          return kernelWeight * own.kernelEnd + flashWeight * own.flashEnd;
        });
    if (!llvm::is_contained(kept, best))
      kept.push_back(best);
  }
  timelines.clear();
  for (Timeline *timeline : kept)
    timelines.push_back(std::move(*timeline));
}

void Scheduler::advance(const PlacedRun &placedRun) {
  const Trace &trace = *placedRun.trace;
  auto parts = llvm::ArrayRef(costs.graph.parts)
                   .slice(trace.run.begin, trace.run.size());
  bool canStage =
      costs.canStage() && llvm::any_of(parts, std::mem_fn(&Part::hasWeights));
  bool canBranch = canStage && trace.run.size() == 1 && !trace.isStriped();
  freeSpace.enter(trace, placedRun.allocations);
  Gaps gaps = canStage && !canBranch
                  ? freeSpace.getGapsBeside(placedRun.allocations)
                  : Gaps(0);
  freeSpace.leave(trace, placedRun.allocations);
  Supply supply = supplyWeights(costs, trace, placedRun.allocations, gaps);

  Timelines candidates;
  for (Timeline &timeline : timelines) {
    occupy(timeline.freeTimes, placedRun);
    if (canBranch) {
      branch(timeline, trace, supply, candidates);
      continue;
    }
    timeline.supply = supply;
    if (canStage) {
      if (Timeline moved = timeline; relocate(moved))
        timeline.supply = std::move(moved.supply);
      else if (!timeline.kept.empty())
        timeline.supply =
            supplyWeights(costs, trace, placedRun.allocations, Gaps(0));
    }
    follow(timeline, trace);
    // Nothing is fetched ahead across the host.
    if (!parts.front().kernel)
      timeline.flashEnd = timeline.kernelEnd;
  }
  if (canBranch)
    keepBest(candidates);
  for (Timeline &timeline : timelines) {
    timeline.history = &histories.emplace_back(
        History{timeline.history, std::exchange(timeline.supply, {})});
    release(timeline, placedRun);
    timeline.freeTimes.flatten(timeline.flashEnd);
  }
}

Plan Scheduler::getPlan(const Route &route) {
  const Graph &graph = costs.graph;
  const Timeline &best =
      *std::ranges::min_element(timelines, {}, &Timeline::kernelEnd);
  // A part whose rows nobody reads never runs. No trace has its tensors, and
  // like constants they take no SRAM.
  Plan plan{{},
            std::vector<Schedule>(graph.parts.size(), {{1, 1, 1}}),
            std::vector<Buffer>(graph.tensors.size(), {hw::constantRegion}),
            best.kernelEnd};
  const History *history = best.history;
  for (const PlacedRun &placedRun : llvm::reverse(route)) {
    const Trace &trace = *placedRun.trace;
    plan.cascades.push_back(trace.run);
    for (auto [buffer, allocation] :
         llvm::zip_equal(trace.buffers, placedRun.allocations))
      plan.buffers[buffer.owner] = {
          allocation.region, allocation.bytes.begin,
          buffer.sliceDepth ? hw::Layout::NHWC : costs.getLayout(buffer.owner),
          buffer.ringRows, buffer.sliceDepth};
    for (const Supply::Entry &entry : history->supply.entries) {
      Schedule &schedule = plan.schedules[entry.variant.part];
      schedule =
          costs.getSchedule(entry.variant, trace.getHeight(entry.variant.part));
      schedule.staging = entry.staging;
    }
    history = history->earlier;
  }
  std::reverse(plan.cascades.begin(), plan.cascades.end());
  for (auto [tensor, buffer] : llvm::zip_equal(graph.tensors, plan.buffers))
    buffer = tensor.isSeparate ? Buffer{} : plan.buffers[tensor.owner];
  return plan;
}

Plan cascader::stageRoute(CostModel &costs, const Route &route,
                          int64_t budget) {
  int64_t tensorsEnd = 0;
  for (const PlacedRun &placedRun : route)
    for (const Allocation &allocation : placedRun.allocations)
      if (allocation.region == getSramRegion(costs.system))
        tensorsEnd = std::max(tensorsEnd, allocation.bytes.end);
  Scheduler scheduler(costs, budget, llvm::alignTo(tensorsEnd, alignment));
  for (const PlacedRun &placedRun : route)
    scheduler.advance(placedRun);
  return scheduler.getPlan(route);
}
