//===- Staging.cpp - Which weights to copy into spare SRAM ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The NPU reads an operation's weights again for every spatial block. From slow
// memory it pays to copy them first: once for the whole run if they fit, or
// else slice by slice through two buffers, each filled while the other is read.
//
//===----------------------------------------------------------------------===//

#include "Staging.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

namespace {
/// Improves a supply that reads all its weights in place.
class Stager {
public:
  Stager(CostModel &costs, const Cascade &cascade, const Supply &direct,
         const Gaps &gaps, const Wake &before)
      : costs(costs), cascade(cascade), before(before), supply(direct),
        gaps(gaps), quiet(gaps) {
    for (Range bytes : before.bytes)
      quiet.remove(bytes);
  }

  void keepResident();
  void stream();
  Supply finish() && { return std::move(supply); }

private:
  bool isOpen(const Supply::Entry &entry) const {
    return !entry.staging && costs.graph.parts[entry.variant.part].hasWeights();
  }
  /// The cycles of a copy that the previous run would hide.
  int64_t getHidden(const Variant &variant, int64_t bytes) const {
    if (variant.part != cascade.run.begin || !quiet.find(bytes))
      return 0;
    return std::min(before.cycles, costs.getCopyCycles(variant));
  }
  int64_t getBar(const Supply::Entry &entry) const;
  int64_t allocate(int64_t bytes);
  int64_t getStreamedCycles(const Variant &variant);
  void adopt(Supply::Entry &entry, Supply::Entry staged);

  CostModel &costs;
  const Cascade &cascade;
  const Wake &before;
  Supply supply;
  /// What is free, and the part of it that the previous run has left alone.
  Gaps gaps, quiet;
};
} // namespace

static int64_t countCopies(const Graph &graph, const Cascade &cascade,
                           const Variant &variant) {
  int64_t count = 0;
  for (Stripes stripes : cascade.stripes[variant.part - cascade.run.begin])
    count += stripes.count;
  if (variant.sliceDepth)
    count *= llvm::divideCeilSigned(graph.parts[variant.part].getShape().depth,
                                    variant.sliceDepth);
  return count;
}

/// A small gain is not worth more commands and SRAM.
static bool isGain(int64_t cycles, int64_t former) {
  return cycles < former - former / 64;
}

/// The cycles that staging has to beat. A last part that reads its weights in
/// place also keeps the next run from prefetching.
int64_t Stager::getBar(const Supply::Entry &entry) const {
  unsigned next = entry.variant.part + 1;
  if (next != cascade.run.end || !costs.graph.parts[next].hasWeights())
    return entry.cycles;
  return entry.cycles + std::min(costs.getCopyCycles({next}),
                                 costs.getCopyCycles(entry.variant));
}

int64_t Stager::allocate(int64_t bytes) {
  std::optional<int64_t> address = quiet.find(bytes);
  if (!address)
    address = gaps.find(bytes);
  for (Gaps *free : {&gaps, &quiet})
    free->remove({*address, *address + bytes});
  return *address;
}

void Stager::adopt(Supply::Entry &entry, Supply::Entry staged) {
  supply.cycles += staged.cycles - entry.cycles;
  entry = std::move(staged);
}

void Stager::keepResident() {
  struct Offer {
    Supply::Entry *entry;
    Variant variant;
    int64_t bytes, cycles;

    double getMerit() const {
      return static_cast<double>(entry->cycles - cycles) / bytes;
    }
  };
  llvm::SmallVector<Offer> offers;
  int64_t widest = gaps.getWidest();
  for (Supply::Entry &entry : supply.entries) {
    if (!isOpen(entry) || entry.variant.sliceDepth)
      continue;
    Variant variant = entry.variant;
    variant.isStaged = true;
    if (int64_t bytes = costs.weights.getReserve(variant.part, 0);
        bytes <= widest)
      offers.push_back(
          {&entry, variant, bytes,
           costs.getCycles(variant, cascade) + costs.getCopyCycles(variant)});
  }
  llvm::stable_sort(
      offers, [](auto &a, auto &b) { return a.getMerit() > b.getMerit(); });
  for (auto [entry, variant, bytes, cycles] : offers) {
    cycles -= getHidden(variant, bytes);
    if (isGain(cycles, getBar(*entry)) && gaps.find(bytes))
      adopt(*entry,
            {variant, cycles,
             Staging{getSramRegion(costs.system), {allocate(bytes)}, bytes}});
  }
}

int64_t Stager::getStreamedCycles(const Variant &variant) {
  int64_t count = countCopies(costs.graph, cascade, variant);
  int64_t compute = costs.getCycles(variant, cascade);
  int64_t copy = costs.getCopyCycles(variant), copying = copy * count;
  if (int64_t depth = costs.graph.parts[variant.part].getShape().depth;
      variant.sliceDepth)
    copying = copying * depth / llvm::alignTo(depth, variant.sliceDepth);
  // Among other parts, a copy overlaps an operation of unrelated length.
  int64_t exposed = std::min(compute, copying);
  exposed /= cascade.run.size() == 1 ? count : std::min<int64_t>(count, 2);
  return std::max(compute, copying) + exposed;
}

void Stager::stream() {
  int64_t room = gaps.getWidestPair(), bytes = 0;
  llvm::SmallVector<std::pair<Supply::Entry *, Supply::Entry>> chosen;
  for (Supply::Entry &entry : supply.entries) {
    if (!isOpen(entry) || !countCopies(costs.graph, cascade, entry.variant))
      continue;
    Variant variant = entry.variant;
    variant.isStaged = true;
    int64_t depth = costs.graph.parts[variant.part].getShape().depth;
    Supply::Entry best = entry;
    for (int64_t slice = alignment * costs.system.target->getNumCores();;
         slice *= 2) {
      variant.sliceDepth = slice < depth ? slice : 0;
      int64_t reserve =
          costs.weights.getReserve(variant.part, variant.sliceDepth);
      if (reserve > room)
        break;
      int64_t cycles = getStreamedCycles(variant) - getHidden(variant, reserve);
      if (isGain(cycles, best.staging ? best.cycles : getBar(entry)))
        best = {variant, cycles, Staging{.bytes = reserve}};
      else if (best.staging)
        break;
      if (!variant.sliceDepth || entry.variant.sliceDepth)
        break;
    }
    if (best.staging) {
      bytes = std::max(bytes, best.staging->bytes);
      chosen.emplace_back(&entry, best);
    }
  }
  if (chosen.empty())
    return;

  // Taking the middle of a gap could leave no room for the second buffer.
  Gaps rest = gaps;
  if (std::optional<int64_t> first = quiet.find(bytes))
    rest.remove({*first, *first + bytes});
  if (!rest.find(bytes))
    quiet = gaps;
  Staging shared{getSramRegion(costs.system),
                 {allocate(bytes), allocate(bytes)},
                 bytes,
                 /*streamed=*/true};
  for (auto &[entry, staged] : chosen) {
    staged.staging = shared;
    adopt(*entry, staged);
  }
}

static const Resident *findResident(const Graph &graph, const Access &access,
                                    llvm::ArrayRef<Resident> placed) {
  const Resident *found = llvm::find_if(placed, [&](const Resident &resident) {
    return resident.owner == graph.tensors[access.tensor].owner;
  });
  return found == placed.end() ? nullptr : found;
}

static Supply getDirectSupply(CostModel &costs, const Cascade &cascade,
                              llvm::ArrayRef<Resident> placed) {
  Supply supply;
  for (unsigned index = cascade.run.begin; index < cascade.run.end; ++index) {
    const Part &part = costs.graph.parts[index];
    Variant variant{.part = index,
                    .sliceDepth =
                        cascade.sliceDepths[index - cascade.run.begin]};
    if (costs.system.mode.hasFastRegion())
      for (auto [bit, access] : llvm::enumerate(
               llvm::concat<const Access>(part.outputs, part.inputs)))
        if (const Resident *own = findResident(costs.graph, access, placed))
          variant.fastOperands |= (own->region == hw::fastRegion) << bit;
    int64_t cycles = costs.getCycles(variant, cascade);
    supply.entries.push_back({variant, cycles});
    supply.cycles += cycles;
  }
  return supply;
}

static Wake getWake(CostModel &costs, const Cascade &cascade,
                    llvm::ArrayRef<Resident> placed, const Supply &supply) {
  const Supply::Entry &last = supply.entries.back();
  const Part &part = costs.graph.parts[last.variant.part];
  if (part.hasWeights() && !last.staging)
    return {};
  Wake wake{
      costs.getCycles(last.variant, cascade) /
      std::max<int64_t>(countCopies(costs.graph, cascade, last.variant), 1)};
  for (const Access &access :
       llvm::concat<const Access>(part.outputs, part.inputs))
    if (const Resident *own = findResident(costs.graph, access, placed);
        own && own->region == getSramRegion(costs.system))
      wake.bytes.push_back(own->bytes);
  if (last.staging) {
    int64_t copies = -1;
    for (const Supply::Entry &entry : supply.entries)
      if (entry.staging && entry.staging->streamed)
        copies += countCopies(costs.graph, cascade, entry.variant);
    int64_t address =
        last.staging->addresses[last.staging->streamed ? copies % 2 : 0];
    wake.bytes.push_back({address, address + last.staging->bytes});
  }
  return wake;
}

Supply cascader::supplyWeights(CostModel &costs, const Cascade &cascade,
                               llvm::ArrayRef<Resident> placed,
                               const Gaps &gaps, const Wake &before) {
  if (!costs.graph.parts[cascade.run.begin].operation)
    return {};
  Supply best = getDirectSupply(costs, cascade, placed);
  const hw::MemoryMode &mode = costs.system.mode;
  if (mode.constantPort == mode.cachePort)
    return best;

  Stager resident(costs, cascade, best, gaps, before), streamed = resident;
  resident.keepResident();
  resident.stream();
  best = std::move(resident).finish();
  if (cascade.run.size() == 1) {
    streamed.stream();
    if (Supply other = std::move(streamed).finish();
        isGain(other.cycles, best.cycles))
      best = std::move(other);
  }
  best.wake = getWake(costs, cascade, placed, best);
  return best;
}

void cascader::confirmStaging(const Graph &graph, Plan &plan,
                              const WeightSizer &sizer) {
  std::vector<WeightSlice> slices;
  for (auto [part, schedule] : llvm::enumerate(plan.schedules)) {
    if (!schedule.staging)
      continue;
    int64_t depth = graph.parts[part].getShape().depth;
    for (int64_t first = 0; first < depth; first += schedule.stripe.depth)
      slices.push_back({static_cast<unsigned>(part),
                        {first, std::min(first + schedule.stripe.depth, depth)},
                        schedule.block.depth,
                        schedule.traversal});
  }
  for (auto [slice, size] : llvm::zip_equal(slices, sizer(slices))) {
    std::optional<Staging> &staging = plan.schedules[slice.part].staging;
    if (staging && size.getTotal() > staging->bytes)
      staging.reset();
  }
}
