//===- Staging.cpp - Which weights to copy into spare SRAM ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The NPU reads an operation's weights again for every spatial block. From slow
// memory it pays to copy them first: once for the whole run if they fit, or
// else slice by slice through two buffers, each filled while the other is read.
// Weights that stay where they are may still have their scales copied.
//
//===----------------------------------------------------------------------===//

#include "Staging.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

/// Staging must save one cycle in this many. Raising it takes smaller gains, at
/// the price of more commands and SRAM.
constexpr int64_t minGainDivisor = 64;
/// Reading weights again keeps the flash from copying for later layers, so one
/// such cycle in this many is charged. Raising it stages fewer weights, which
/// saves SRAM but leaves the flash busier.
constexpr int64_t rereadChargeDivisor = 2;

namespace {
/// Improves a supply that reads all its weights in place.
class Stager {
public:
  Stager(CostModel &costs, const Trace &trace, const Supply &direct,
         const Gaps &gaps)
      : costs(costs), trace(trace), supply(direct), gaps(gaps) {}

  void keepResident();
  void stream();
  void keepScales();
  Supply finish() && {
    supply.spareBytes = gaps.getWidest();
    return std::move(supply);
  }

private:
  bool isUnstaged(const Supply::Entry &entry) const {
    return !entry.staging && costs.graph.parts[entry.variant.part].hasWeights();
  }
  int64_t allocate(int64_t bytes);
  int64_t getStreamedCycles(const Variant &variant);
  void adopt(Supply::Entry &entry, Supply::Entry staged);

  CostModel &costs;
  const Trace &trace;
  Supply supply;
  Gaps gaps;
};
} // namespace

static bool isGain(int64_t cycles, int64_t former) {
  return cycles < former - former / minGainDivisor;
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

/// Copies weights once for the whole run, those that save most per byte first.
void Stager::keepResident() {
  struct Option {
    Supply::Entry *entry;
    Variant variant;
    int64_t bytes, cycles, cyclesToBeat;

    double getSavingPerByte() const {
      return static_cast<double>(cyclesToBeat - cycles) / bytes;
    }
  };
  llvm::SmallVector<Option> options;
  int64_t widest = gaps.getWidest();
  for (Supply::Entry &entry : supply.entries) {
    if (!isUnstaged(entry) || entry.variant.sliceDepth)
      continue;
    Variant variant = entry.variant;
    variant.staged = Staged::All;
    int64_t bytes = costs.weights.getSlicings(variant.part).front().reserve;
    if (bytes > widest)
      continue;
    int64_t copy = costs.getCopyCycles(variant);
    int64_t repeats = costs.getLoad(entry.variant, trace).flashCycles - copy;
    options.push_back(
        {&entry, variant, bytes, costs.getLoad(variant, trace).cycles + copy,
         entry.cycles + std::max<int64_t>(repeats, 0) / rereadChargeDivisor});
  }
  llvm::stable_sort(options, [](auto &a, auto &b) {
    return a.getSavingPerByte() > b.getSavingPerByte();
  });
  for (auto [entry, variant, bytes, cycles, cyclesToBeat] : options)
    if (isGain(cycles, cyclesToBeat) && gaps.find(bytes))
      adopt(*entry,
            {variant, cycles,
             Staging{getSramRegion(costs.system), {allocate(bytes)}, bytes}});
}

int64_t Stager::getStreamedCycles(const Variant &variant) {
  int64_t count = costs.count(variant, trace);
  int64_t compute = costs.getLoad(variant, trace).cycles;
  int64_t copy = costs.getCopyCycles(variant), copying = copy * count;
  if (int64_t depth = costs.graph.parts[variant.part].getShape().depth;
      variant.sliceDepth)
    copying = copying * depth / llvm::alignTo(depth, variant.sliceDepth);
  // Copies and operations overlap, so the longer total counts, plus some of the
  // shorter. For a part alone that is one of its `count` pieces. In a cascade a
  // copy runs beside an operation of unrelated length, so assume half.
  int64_t exposed = std::min(compute, copying);
  exposed /= trace.run.size() == 1 ? count : std::min<int64_t>(count, 2);
  return std::max(compute, copying) + exposed;
}

/// Streams the remaining weights, where that gains, through one pair of
/// buffers. A part's slices grow while they fit and get faster.
void Stager::stream() {
  int64_t room = gaps.getWidestPair(), bytes = 0;
  llvm::SmallVector<std::pair<Supply::Entry *, Supply::Entry>> chosen;
  for (Supply::Entry &entry : supply.entries) {
    if (!isUnstaged(entry) || !costs.count(entry.variant, trace))
      continue;
    Variant variant = entry.variant;
    variant.staged = Staged::All;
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

/// Copies the scales of the weights that are still read in place.
void Stager::keepScales() {
  for (Supply::Entry &entry : supply.entries) {
    if (!isUnstaged(entry))
      continue;
    std::optional<Staging> staging = costs.getScaleStaging(entry.variant);
    if (!staging || !gaps.find(staging->bytes))
      continue;
    Variant variant = entry.variant;
    variant.staged = Staged::Scales;
    int64_t cycles =
        costs.getLoad(variant, trace).cycles + costs.getCopyCycles(variant);
    if (!isGain(cycles, entry.cycles))
      continue;
    staging->addresses = {allocate(staging->bytes)};
    adopt(entry, {variant, cycles, staging});
  }
}

static const Allocation *findAllocation(const Graph &graph,
                                        const Access &access,
                                        llvm::ArrayRef<Allocation> placed) {
  const Allocation *found =
      llvm::find_if(placed, [&](const Allocation &allocation) {
        return allocation.owner == graph.tensors[access.tensor].owner;
      });
  return found == placed.end() ? nullptr : found;
}

static Supply getDirectSupply(CostModel &costs, const Trace &trace,
                              llvm::ArrayRef<Allocation> placed) {
  Supply supply;
  for (unsigned index = trace.run.begin; index < trace.run.end; ++index) {
    const Part &part = costs.graph.parts[index];
    Variant variant{.part = index,
                    .sliceDepth = trace.sliceDepths[index - trace.run.begin]};
    if (costs.system.mode.hasFastRegion())
      for (auto [bit, access] : llvm::enumerate(
               llvm::concat<const Access>(part.outputs, part.inputs)))
        if (const Allocation *own = findAllocation(costs.graph, access, placed))
          variant.fastOperands |= (own->region == hw::fastRegion) << bit;
    int64_t cycles = costs.getLoad(variant, trace).cycles;
    supply.entries.push_back({variant, cycles});
    supply.cycles += cycles;
  }
  return supply;
}

Supply cascader::supplyWeights(CostModel &costs, const Trace &trace,
                               llvm::ArrayRef<Allocation> placed,
                               const Gaps &gaps) {
  if (!costs.graph.parts[trace.run.begin].kernel)
    return {};
  Supply best = getDirectSupply(costs, trace, placed);
  if (!costs.canStage())
    return best;

  Stager kept(costs, trace, best, gaps), streamed = kept;
  kept.keepResident();
  kept.stream();
  kept.keepScales();
  best = std::move(kept).finish();
  if (trace.run.size() == 1) {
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
    // The size of the scales was never an estimate.
    if (!schedule.staging || schedule.staging->scalesOnly)
      continue;
    int64_t depth = graph.parts[part].getShape().depth;
    for (int64_t first = 0; first < depth; first += schedule.stripe.depth) {
      parts.push_back(part);
      slices.push_back({graph.parts[part].kernel->id,
                        {first, std::min(first + schedule.stripe.depth, depth)},
                        schedule.configuration});
    }
  }
  for (auto [part, size] :
       llvm::zip_equal(parts, kernels.sizeWeights(slices))) {
    std::optional<Staging> &staging = plan.schedules[part].staging;
    if (staging && size.getTotal() > staging->bytes)
      staging.reset();
  }
}
