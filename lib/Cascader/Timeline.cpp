//===- Timeline.cpp - Fetches weights ahead along a route -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timeline.h"
#include "Skyline.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <deque>

using namespace ethosu;
using namespace ethosu::cascader;

namespace {
/// The supplies of the legs so far, from the last to the first.
struct History {
  const History *earlier;
  Supply supply;
};

/// One way to have got to the end of a leg.
struct Timeline {
  Skyline skyline;
  /// When the last kernel operation ends, and when the flash falls idle.
  int64_t kernelEnd = 0, flashEnd = 0;
  const History *history = nullptr;
  /// That of the current leg.
  Supply supply;
  /// The weights that stay for later parts, by the last of those.
  llvm::SmallVector<std::pair<unsigned, Range>, 2> kept;
  /// How shared weights were first sliced. Each other way would cost flash.
  std::map<unsigned, int64_t> sharedDepths;

  /// Copies `bytes` to the place that is free soonest, and keeps it.
  std::optional<int64_t> copy(int64_t bytes, int64_t cycles) {
    std::optional<Skyline::Slot> slot = skyline.find(bytes, flashEnd);
    if (!slot)
      return std::nullopt;
    flashEnd = slot->time + cycles;
    skyline.set({slot->address, slot->address + bytes}, Skyline::never);
    return slot->address;
  }
  /// Runs kernel operations that read the flash.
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
        sram(getSramRegion(costs.system)), vacancy(sram, budget),
        timelines{{Skyline(budget)}} {}

  void advance(const Leg &leg);
  Plan getPlan(const Route &route);

private:
  void occupy(Skyline &skyline, const Leg &leg) const;
  void release(Timeline &timeline, const Leg &leg) const;
  std::optional<Timeline> sliceWeights(Timeline timeline,
                                       const Cascade &cascade, Variant variant,
                                       int64_t reserve);
  void branch(const Timeline &from, const Cascade &cascade,
              const Supply &direct, Timelines &into);
  bool share(Timeline &timeline, const Cascade &cascade, Variant variant);
  bool relocate(Timeline &timeline);
  void follow(Timeline &timeline, const Cascade &cascade);
  void keepBest(Timelines &candidates);

  CostModel &costs;
  int64_t budget;
  /// No tensor ever lies above this.
  int64_t tensorsEnd;
  unsigned sram;
  Vacancy vacancy;
  Timelines timelines;
  std::deque<History> histories;
};
} // namespace

void Scheduler::occupy(Skyline &skyline, const Leg &leg) const {
  for (auto [occupant, resident] :
       llvm::zip_equal(leg.cascade->occupants, leg.placed))
    if (occupant.isBorn && resident.region == sram)
      skyline.set(resident.bytes, Skyline::never);
}

void Scheduler::release(Timeline &timeline, const Leg &leg) const {
  // A survivor may have grown over a tensor that dies, so it goes last.
  for (bool survivors : {false, true})
    for (auto [occupant, resident] :
         llvm::zip_equal(leg.cascade->occupants, leg.placed))
      if (occupant.survives == survivors && resident.region == sram)
        timeline.skyline.set(resident.bytes,
                             survivors ? Skyline::never : timeline.kernelEnd);
  llvm::erase_if(timeline.kept, [&](const auto &kept) {
    bool isDone = kept.first < leg.cascade->run.end;
    if (isDone)
      timeline.skyline.set(kept.second, timeline.kernelEnd);
    return isDone;
  });
  for (int64_t part = leg.cascade->run.begin; part < leg.cascade->run.end;
       ++part)
    timeline.sharedDepths.erase(part);
}

/// Runs an op in one stripe, with a buffer of its own for each depth slice.
std::optional<Timeline> Scheduler::sliceWeights(Timeline timeline,
                                                const Cascade &cascade,
                                                Variant variant,
                                                int64_t reserve) {
  Staging staging{sram, {}, reserve, variant.sliceDepth != 0};
  if (!timeline.skyline.find(staging.bytes, Skyline::never - 1))
    return std::nullopt;
  int64_t depth = costs.graph.parts[variant.part].getShape().depth;
  int64_t slice = variant.sliceDepth ? variant.sliceDepth : depth;
  Load load = costs.getLoad(variant, cascade);
  int64_t copyCycles = costs.getCopyCycles(variant);
  for (int64_t first = 0; first < depth; first += slice) {
    int64_t own = std::min(slice, depth - first);
    int64_t address =
        *timeline.copy(staging.bytes, copyCycles * own / slice +
                                          load.flashCycles * own / depth);
    timeline.kernelEnd = std::max(timeline.kernelEnd, timeline.flashEnd) +
                         load.cycles * own / depth;
    timeline.skyline.set({address, address + staging.bytes},
                         timeline.kernelEnd);
    staging.addresses.push_back(address);
  }
  timeline.supply.entries = {{variant, load.cycles, std::move(staging)}};
  return timeline;
}

/// Runs an op on weights that stay in SRAM for all the parts that have them, if
/// there is room. --npu-prefetch drops the copies that find them there.
bool Scheduler::share(Timeline &timeline, const Cascade &cascade,
                      Variant variant) {
  std::optional<unsigned> last = costs.graph.parts[variant.part].lastSharer;
  if (!last)
    return false;
  variant.isStaged = true;
  auto *kept = llvm::find_if(timeline.kept,
                             [&](auto &own) { return own.first == *last; });
  if (kept == timeline.kept.end()) {
    int64_t bytes = costs.weights.getSlicings(variant.part).front().reserve;
    std::optional<Skyline::Slot> slot =
        timeline.skyline.find(bytes, timeline.flashEnd, tensorsEnd);
    if (!slot || *last == variant.part)
      return false;
    timeline.flashEnd = slot->time + costs.getCopyCycles(variant);
    timeline.kernelEnd = std::max(timeline.kernelEnd, timeline.flashEnd);
    kept = &timeline.kept.emplace_back(
        *last, Range{slot->address, slot->address + bytes});
    timeline.skyline.set(kept->second, Skyline::never);
  }
  Load load = costs.getLoad(variant, cascade);
  timeline.flashEnd += load.flashCycles;
  timeline.kernelEnd += load.cycles;
  timeline.supply.entries = {
      {variant, load.cycles,
       Staging{sram, {kept->second.begin}, kept->second.size()}}};
  return true;
}

/// Adds the ways to supply an op with weights that runs in one stripe.
void Scheduler::branch(const Timeline &from, const Cascade &cascade,
                       const Supply &direct, Timelines &into) {
  Variant variant = direct.entries.front().variant;
  Timeline &first = into.emplace_back(from);
  if (share(first, cascade, variant))
    return;
  first.supply = direct;
  first.run(costs.getLoad(variant, cascade));

  variant.isStaged = true;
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
    if (from.skyline.find(same.front().reserve, Skyline::never - 1))
      slicings = same;
  }
  for (auto [depth, reserve] : slicings) {
    variant.sliceDepth = depth;
    std::optional<Timeline> staged =
        sliceWeights(from, cascade, variant, reserve);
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
    if (misses == 2 || (!waits && 4 * reserve <= budget))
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

/// Runs `cascade` with the supply that the timeline has chosen for it.
void Scheduler::follow(Timeline &timeline, const Cascade &cascade) {
  // A part's first copy is needed when those before it have done one stripe.
  int64_t lead = 0;
  Load rest;
  for (const Supply::Entry &entry : timeline.supply.entries) {
    Load load = costs.getLoad(entry.variant, cascade);
    rest.cycles += entry.cycles;
    rest.flashCycles += load.flashCycles;
    int64_t count = std::max<int64_t>(costs.count(entry.variant, cascade), 1);
    if (const std::optional<Staging> &staging = entry.staging) {
      int64_t copyCycles = costs.getCopyCycles(entry.variant);
      int64_t address = staging->addresses.front();
      timeline.flashEnd =
          copyCycles +
          std::max(timeline.flashEnd, timeline.skyline.getTime(
                                          {address, address + staging->bytes}));
      timeline.kernelEnd =
          std::max(timeline.kernelEnd, timeline.flashEnd - lead);
      rest.cycles -= std::min(copyCycles, entry.cycles - load.cycles);
      if (staging->streamed)
        rest.flashCycles += (count - 1) * copyCycles;
    }
    lead += load.cycles / count;
  }
  // Commands alone are no reason to hold the next copy back.
  bool usesFlash = llvm::any_of(timeline.supply.entries, [&](auto &entry) {
    return entry.staging ? entry.staging->streamed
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
        timeline.skyline.set({address, address + staging->bytes},
                             timeline.kernelEnd);
}

/// Which of the two ends matters depends on the layers that follow, so this
/// keeps the best by each, with the other to break ties, and by their sum.
void Scheduler::keepBest(Timelines &candidates) {
  llvm::SmallVector<Timeline *, 3> kept;
  for (auto [kernelWeight, flashWeight] :
       {std::pair(64, 1), std::pair(1, 1), std::pair(1, 8)}) {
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

void Scheduler::advance(const Leg &leg) {
  const Cascade &cascade = *leg.cascade;
  auto parts = llvm::ArrayRef(costs.graph.parts)
                   .slice(cascade.run.begin, cascade.run.size());
  bool canStage =
      costs.canStage() && llvm::any_of(parts, std::mem_fn(&Part::hasWeights));
  bool canBranch = canStage && cascade.run.size() == 1 && !cascade.isStriped();
  vacancy.enter(cascade, leg.placed);
  Gaps gaps =
      canStage && !canBranch ? vacancy.getGapsBeside(leg.placed) : Gaps(0);
  vacancy.leave(cascade, leg.placed);
  Supply supply = supplyWeights(costs, cascade, leg.placed, gaps);

  Timelines candidates;
  for (Timeline &timeline : timelines) {
    occupy(timeline.skyline, leg);
    if (canBranch) {
      branch(timeline, cascade, supply, candidates);
      continue;
    }
    timeline.supply = supply;
    if (canStage) {
      if (Timeline moved = timeline; relocate(moved))
        timeline.supply = std::move(moved.supply);
      else if (!timeline.kept.empty())
        timeline.supply = supplyWeights(costs, cascade, leg.placed, Gaps(0));
    }
    follow(timeline, cascade);
    // Nothing is fetched ahead across the host.
    if (!parts.front().kernel)
      timeline.flashEnd = timeline.kernelEnd;
  }
  if (canBranch)
    keepBest(candidates);
  for (Timeline &timeline : timelines) {
    timeline.history = &histories.emplace_back(
        History{timeline.history, std::exchange(timeline.supply, {})});
    release(timeline, leg);
    timeline.skyline.flatten(timeline.flashEnd);
  }
}

Plan Scheduler::getPlan(const Route &route) {
  const Graph &graph = costs.graph;
  const Timeline &best =
      *std::ranges::min_element(timelines, {}, &Timeline::kernelEnd);
  Plan plan{{},
            std::vector<Schedule>(graph.parts.size(), {{1, 1, 1}}),
            std::vector<Buffer>(graph.tensors.size()),
            best.kernelEnd};
  const History *history = best.history;
  for (const Leg &leg : llvm::reverse(route)) {
    const Cascade &cascade = *leg.cascade;
    plan.cascades.push_back(cascade.run);
    for (auto [occupant, resident] :
         llvm::zip_equal(cascade.occupants, leg.placed))
      plan.buffers[occupant.owner] = {resident.region, resident.bytes.begin,
                                      occupant.sliceDepth
                                          ? hw::Layout::NHWC
                                          : costs.getLayout(occupant.owner),
                                      occupant.ringRows, occupant.sliceDepth};
    for (const Supply::Entry &entry : history->supply.entries) {
      Schedule &schedule = plan.schedules[entry.variant.part];
      schedule = costs.getSchedule(entry.variant,
                                   cascade.getHeight(entry.variant.part));
      schedule.staging = entry.staging;
    }
    history = history->earlier;
  }
  std::reverse(plan.cascades.begin(), plan.cascades.end());
  for (auto [tensor, buffer] : llvm::zip_equal(graph.tensors, plan.buffers))
    buffer = tensor.isConstant ? Buffer{hw::constantRegion}
                               : plan.buffers[tensor.owner];
  return plan;
}

Plan cascader::stageRoute(CostModel &costs, const Route &route,
                          int64_t budget) {
  int64_t tensorsEnd = 0;
  for (const Leg &leg : route)
    for (const Resident &resident : leg.placed)
      if (resident.region == getSramRegion(costs.system))
        tensorsEnd = std::max(tensorsEnd, resident.bytes.end);
  Scheduler scheduler(costs, budget, llvm::alignTo(tensorsEnd, alignment));
  for (const Leg &leg : route)
    scheduler.advance(leg);
  return scheduler.getPlan(route);
}
