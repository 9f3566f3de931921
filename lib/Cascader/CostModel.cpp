//===- CostModel.cpp - Cycles of the parts, memoised ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CostModel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace ethosu;
using namespace ethosu::cascader;

/// The usual bytes of the registers that change for a kernel operation, and for
/// a copy and its wait.
constexpr int64_t kernelCommandBytes = 48, copyCommandBytes = 32;

/// Gives `op` streams of `size`, shared evenly among the cores.
static void setStreams(hw::KernelOperation &op, const hw::Target &target,
                       unsigned region, EncodedSize size) {
  int64_t cores = target.getNumCores();
  auto getSpan = [&](int64_t bytes) {
    return hw::Span{
        region, 0,
        static_cast<int64_t>(llvm::alignTo(bytes / cores, alignment))};
  };
  op.weights.assign(cores, getSpan(size.weights));
  op.scales.assign(cores, getSpan(size.scales));
}

//===----------------------------------------------------------------------===//
// WeightEstimates
//===----------------------------------------------------------------------===//

/// Bytes that should hold any `count` consecutive `groups`.
static int64_t reserveFor(llvm::ArrayRef<EncodedSize> groups, size_t count) {
  int64_t most = 0, sum = 0;
  for (auto [index, group] : llvm::enumerate(groups)) {
    sum = (index % count ? sum : 0) + group.getTotal();
    most = std::max(most, sum);
  }
  // Another block depth orders the weights, and so codes them, differently.
  return llvm::alignTo(most + most / 32 + alignment, alignment);
}

WeightEstimates::WeightEstimates(const Graph &graph, const hw::System &system,
                                 const WeightSizer &sizer)
    : graph(graph), summaries(graph.parts.size()) {
  int64_t groupDepth = brickDepth * system.target->getNumCores();
  std::vector<Buffer> buffers(graph.tensors.size());
  std::vector<WeightSlice> slices;
  for (auto [index, part] : llvm::enumerate(graph.parts)) {
    if (!part.hasWeights())
      continue;
    // The traversal decides how many zeros pad the weights, so guess it.
    hw::Shape shape = part.getShape();
    hw::KernelOperation op = getOperation(
        graph, part, {{}, {part.getGranule(), shape.width, shape.depth}},
        buffers);
    setStreams(op, *system.target, hw::arenaRegion, {});
    hw::Traversal traversal = system.target->chooseBlock(op, system).traversal;
    for (int64_t first = 0; first < shape.depth; first += groupDepth)
      slices.push_back({static_cast<unsigned>(index),
                        {first, std::min(first + groupDepth, shape.depth)},
                        groupDepth,
                        traversal});
  }
  std::vector<std::vector<EncodedSize>> groups(graph.parts.size());
  for (auto [slice, size] : llvm::zip_equal(slices, sizer(slices)))
    groups[slice.part].push_back(size);
  for (auto [summary, own] : llvm::zip_equal(summaries, groups)) {
    for (EncodedSize group : own)
      summary.total = {summary.total.weights + group.weights,
                       summary.total.scales + group.scales};
    summary.slicings.push_back({0, reserveFor(own, own.size())});
    for (size_t count = own.size(); count > 1;) {
      count = llvm::divideCeil(count, 2);
      summary.slicings.push_back(
          {int64_t(count) * groupDepth, reserveFor(own, count)});
    }
  }
}

EncodedSize WeightEstimates::getMean(unsigned part, int64_t sliceDepth) const {
  EncodedSize total = summaries[part].total;
  if (sliceDepth == 0)
    return total;
  int64_t depth = graph.parts[part].getShape().depth;
  return {total.weights * sliceDepth / depth,
          total.scales * sliceDepth / depth};
}

//===----------------------------------------------------------------------===//
// CostModel
//===----------------------------------------------------------------------===//

CostModel::CostModel(const StorageModel &storage, const hw::System &system,
                     const WeightEstimates &weights)
    : graph(storage.graph), system(system), weights(weights) {
  for (const Tensor &tensor : graph.tensors)
    buffers.push_back({.layout = storage.layouts[tensor.owner]});
}

CostModel::Key CostModel::getKey(const Variant &variant, int64_t height,
                                 int64_t actual) {
  return {variant.part, variant.fastOperands * 2 + variant.isStaged,
          variant.sliceDepth, height, actual};
}

hw::Shape CostModel::getStripe(const Variant &variant, int64_t height) const {
  const Part &part = graph.parts[variant.part];
  hw::Shape shape = part.getShape();
  return {
      std::min<int64_t>(llvm::alignTo(height, part.getGranule()), shape.height),
      shape.width, variant.sliceDepth ? variant.sliceDepth : shape.depth};
}

hw::KernelOperation CostModel::getSample(const Variant &variant,
                                         int64_t height) {
  const Part &part = graph.parts[variant.part];
  unsigned fast = variant.fastOperands;
  for (const Access &access :
       llvm::concat<const Access>(part.outputs, part.inputs)) {
    buffers[access.tensor].region = graph.tensors[access.tensor].isConstant
                                        ? hw::constantRegion
                                    : fast & 1 ? hw::fastRegion
                                               : hw::arenaRegion;
    fast >>= 1;
  }
  hw::KernelOperation op =
      getOperation(graph, part, {{}, getStripe(variant, height)}, buffers);
  if (part.hasWeights())
    setStreams(op, *system.target,
               variant.isStaged ? getSramRegion(system) : hw::constantRegion,
               weights.getMean(variant.part, variant.sliceDepth));
  return op;
}

/// Whatever of `op` can change its best block.
static std::vector<int64_t> getSignature(const hw::KernelOperation &op) {
  std::vector<int64_t> signature;
  auto add = [&](auto... values) {
    (signature.push_back(static_cast<int64_t>(values)), ...);
  };
  const hw::Window &window = op.window;
  add(op.kind, op.scalar.has_value(), op.upscale, op.operandScaling,
      op.activation, op.ofmScale.has_value(), window.height, window.width,
      window.strideY, window.strideX, window.dilationY, window.dilationX);
  for (const hw::FeatureMap *map : {&op.ifm, &op.ifm2, &op.ofm})
    add(map->shape.height, map->shape.width, map->shape.depth,
        map->elementBytes, map->region, map->layout, map->strideX,
        map->strideY);
  // Streams within about 5% of one another count as equal.
  if (!op.weights.empty())
    add(op.weights[0].region, 16 * std::log2(op.weights[0].length + 1));
  return signature;
}

hw::BlockChoice CostModel::chooseBlock(const Variant &variant, int64_t height) {
  auto [entry, isNew] = blocks.try_emplace(getKey(variant, height, 0));
  if (isNew) {
    hw::KernelOperation op = getSample(variant, height);
    auto [twin, isFirst] = blocksByShape.try_emplace(getSignature(op));
    if (isFirst)
      twin->second = system.target->chooseBlock(op, system);
    entry->second = twin->second;
  }
  return entry->second;
}

Schedule CostModel::getSchedule(const Variant &variant, int64_t height) {
  hw::Shape stripe = getStripe(variant, height);
  hw::BlockChoice choice = chooseBlock(variant, stripe.height);
  return {stripe, choice.block, choice.traversal, std::nullopt,
          weights.getMean(variant.part, 0)};
}

Load CostModel::getLoad(const Variant &variant, const Cascade &cascade) {
  llvm::ArrayRef<Stripes> stripes =
      cascade.stripes[variant.part - cascade.run.begin];
  int64_t height = getStripe(variant, cascade.getHeight(variant.part)).height;
  Load total;
  for (auto [actual, count] : stripes) {
    auto [entry, isNew] = loads.try_emplace(getKey(variant, height, actual));
    Load &load = entry->second;
    if (isNew) {
      hw::BlockChoice choice = chooseBlock(variant, height);
      hw::KernelOperation op = getSample(variant, actual);
      op.block = choice.block;
      op.traversal = choice.traversal;
      hw::Cost cost = system.target->estimateCost(op, system);
      load.flashCycles =
          system.target->estimateFetch(kernelCommandBytes, system).cycles +
          (canStage() ? cost.ports[system.mode.constantPort].cycles : 0);
      load.cycles = std::max(cost.cycles, load.flashCycles);
    }
    total.cycles += count * load.cycles;
    total.flashCycles += count * load.flashCycles;
  }
  if (variant.sliceDepth == 0)
    return total;
  // A shallower last slice costs between its share and as much as the others.
  int64_t depth = graph.parts[variant.part].getShape().depth;
  int64_t halves = depth + llvm::alignTo(depth, variant.sliceDepth);
  return {total.cycles * halves / (2 * variant.sliceDepth),
          total.flashCycles * halves / (2 * variant.sliceDepth)};
}

int64_t CostModel::count(const Variant &variant, const Cascade &cascade) const {
  int64_t count = 0;
  for (Stripes stripes : cascade.stripes[variant.part - cascade.run.begin])
    count += stripes.count;
  if (variant.sliceDepth)
    count *= llvm::divideCeilSigned(graph.parts[variant.part].getShape().depth,
                                    variant.sliceDepth);
  return count;
}

int64_t CostModel::getCopyCycles(const Variant &variant) const {
  int64_t bytes = llvm::alignTo(
      weights.getMean(variant.part, variant.sliceDepth).getTotal(), alignment);
  return system.target->estimateFetch(copyCommandBytes, system).cycles +
         system.target->estimateCycles(
             hw::Dma{{hw::constantRegion, 0, bytes},
                     {getSramRegion(system), 0, bytes}},
             system);
}
