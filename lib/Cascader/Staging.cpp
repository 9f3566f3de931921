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
         const Gaps &gaps)
      : costs(costs), cascade(cascade), supply(direct), gaps(gaps) {}

  void keepResident();
  void stream();
  Supply finish() && {
    supply.spareBytes = gaps.getWidest();
    return std::move(supply);
  }

private:
  bool isOpen(const Supply::Entry &entry) const {
    return !entry.staging && costs.graph.parts[entry.variant.part].hasWeights();
  }
  int64_t allocate(int64_t bytes);
  int64_t getStreamedCycles(const Variant &variant);
  void adopt(Supply::Entry &entry, Supply::Entry staged);

  CostModel &costs;
  const Cascade &cascade;
  Supply supply;
  Gaps gaps;
};
} // namespace

/// A small gain is not worth more commands and SRAM.
static bool isGain(int64_t cycles, int64_t former) {
  return cycles < former - former / 64;
}

int64_t Stager::allocate(int64_t bytes) {
  int64_t address = *gaps.find(bytes);
  gaps.remove({address, address + bytes});
  return address;
}

void Stager::adopt(Supply::Entry &entry, Supply::Entry staged) {
  supply.cycles += staged.cycles - entry.cycles;
  entry = std::move(staged);
}

void Stager::keepResident() {
  struct Offer {
    Supply::Entry *entry;
    Variant variant;
    int64_t bytes, cycles, bar;

    double getMerit() const {
      return static_cast<double>(bar - cycles) / bytes;
    }
  };
  llvm::SmallVector<Offer> offers;
  int64_t widest = gaps.getWidest();
  for (Supply::Entry &entry : supply.entries) {
    if (!isOpen(entry) || entry.variant.sliceDepth)
      continue;
    Variant variant = entry.variant;
    variant.isStaged = true;
    int64_t bytes = costs.weights.getSlicings(variant.part).front().reserve;
    if (bytes > widest)
      continue;
    // Reading weights again takes the flash from copies for later layers.
    int64_t copy = costs.getCopyCycles(variant);
    int64_t repeats = costs.getLoad(entry.variant, cascade).flashCycles - copy;
    offers.push_back({&entry, variant, bytes,
                      costs.getLoad(variant, cascade).cycles + copy,
                      entry.cycles + std::max<int64_t>(repeats, 0) / 2});
  }
  llvm::stable_sort(
      offers, [](auto &a, auto &b) { return a.getMerit() > b.getMerit(); });
  for (auto [entry, variant, bytes, cycles, bar] : offers)
    if (isGain(cycles, bar) && gaps.find(bytes))
      adopt(*entry,
            {variant, cycles,
             Staging{getSramRegion(costs.system), {allocate(bytes)}, bytes}});
}

int64_t Stager::getStreamedCycles(const Variant &variant) {
  int64_t count = costs.count(variant, cascade);
  int64_t compute = costs.getLoad(variant, cascade).cycles;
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
    if (!isOpen(entry) || !costs.count(entry.variant, cascade))
      continue;
    Variant variant = entry.variant;
    variant.isStaged = true;
    Supply::Entry best = entry;
    auto slicings = costs.weights.getSlicings(variant.part);
    for (auto [depth, reserve] : llvm::reverse(slicings)) {
      variant.sliceDepth = depth;
      if (reserve > room)
        break;
      int64_t cycles = getStreamedCycles(variant);
      if (isGain(cycles, best.cycles))
        best = {variant, cycles, Staging{.bytes = reserve}};
      else if (best.staging)
        break;
      if (entry.variant.sliceDepth)
        break;
    }
    if (best.staging) {
      bytes = std::max(bytes, best.staging->bytes);
      chosen.emplace_back(&entry, best);
    }
  }
  if (chosen.empty())
    return;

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
    int64_t cycles = costs.getLoad(variant, cascade).cycles;
    supply.entries.push_back({variant, cycles});
    supply.cycles += cycles;
  }
  return supply;
}

Supply cascader::supplyWeights(CostModel &costs, const Cascade &cascade,
                               llvm::ArrayRef<Resident> placed,
                               const Gaps &gaps) {
  if (!costs.graph.parts[cascade.run.begin].kernel)
    return {};
  Supply best = getDirectSupply(costs, cascade, placed);
  if (!costs.canStage())
    return best;

  Stager resident(costs, cascade, best, gaps), streamed = resident;
  resident.keepResident();
  resident.stream();
  best = std::move(resident).finish();
  if (cascade.run.size() == 1) {
    streamed.stream();
    if (Supply other = std::move(streamed).finish();
        isGain(other.cycles, best.cycles))
      best = std::move(other);
  }
  return best;
}

void cascader::confirmStaging(const Graph &graph, Plan &plan,
                              const Kernels &kernels) {
  std::vector<WeightSlice> slices;
  std::vector<unsigned> parts;
  for (auto [part, schedule] : llvm::enumerate(plan.schedules)) {
    if (!schedule.staging)
      continue;
    int64_t depth = graph.parts[part].getShape().depth;
    for (int64_t first = 0; first < depth; first += schedule.stripe.depth) {
      parts.push_back(part);
      slices.push_back({graph.parts[part].kernel->id,
                        {first, std::min(first + schedule.stripe.depth, depth)},
                        schedule.block.depth,
                        schedule.traversal});
    }
  }
  for (auto [part, size] :
       llvm::zip_equal(parts, kernels.sizeWeights(slices))) {
    std::optional<Staging> &staging = plan.schedules[part].staging;
    if (staging && size.getTotal() > staging->bytes)
      staging.reset();
  }
}
