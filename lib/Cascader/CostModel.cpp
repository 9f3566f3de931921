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

WeightEstimates::WeightEstimates(const Graph &graph, const hw::System &system,
                                 const WeightSizer &sizer)
    : graph(graph), groups(graph.parts.size()),
      groupDepth(alignment * system.target->getNumCores()) {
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
  for (auto [slice, size] : llvm::zip_equal(slices, sizer(slices)))
    groups[slice.part].push_back(size);
}

EncodedSize WeightEstimates::getMean(unsigned part, int64_t sliceDepth) const {
  EncodedSize total;
  for (EncodedSize group : groups[part])
    total = {total.weights + group.weights, total.scales + group.scales};
  if (sliceDepth == 0)
    return total;
  int64_t depth = graph.parts[part].getShape().depth;
  return {total.weights * sliceDepth / depth,
          total.scales * sliceDepth / depth};
}

int64_t WeightEstimates::getReserve(unsigned part, int64_t sliceDepth) const {
  size_t count = sliceDepth ? llvm::divideCeil(sliceDepth, groupDepth) : ~0u;
  int64_t most = 0, sum = 0;
  for (auto [index, group] : llvm::enumerate(groups[part])) {
    sum = (index % count ? sum : 0) + group.getTotal();
    most = std::max(most, sum);
  }
  // Another block depth orders the weights, and so codes them, differently.
  return llvm::alignTo(most + most / 32 + alignment, alignment);
}

//===----------------------------------------------------------------------===//
// CostModel
//===----------------------------------------------------------------------===//

CostModel::CostModel(const Storage &storage, const hw::System &system,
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
  return {stripe, choice.block, choice.traversal};
}

int64_t CostModel::getCycles(const Variant &variant, const Cascade &cascade) {
  llvm::ArrayRef<Stripes> stripes =
      cascade.stripes[variant.part - cascade.run.begin];
  int64_t height = getStripe(variant, cascade.getHeight(variant.part)).height,
          total = 0;
  for (auto [actual, count] : stripes) {
    auto [entry, isNew] = cycles.try_emplace(getKey(variant, height, actual));
    if (isNew) {
      hw::BlockChoice choice = chooseBlock(variant, height);
      hw::KernelOperation op = getSample(variant, actual);
      op.block = choice.block;
      op.traversal = choice.traversal;
      entry->second = system.target->estimateCycles(op, system);
    }
    total += count * entry->second;
  }
  if (variant.sliceDepth == 0)
    return total;
  // A shallower last slice costs between its share and as much as the others.
  int64_t depth = graph.parts[variant.part].getShape().depth;
  int64_t padded = llvm::alignTo(depth, variant.sliceDepth);
  return total * (depth + padded) / (2 * variant.sliceDepth);
}

int64_t CostModel::getCopyCycles(const Variant &variant) const {
  int64_t bytes = llvm::alignTo(
      weights.getMean(variant.part, variant.sliceDepth).getTotal(), alignment);
  return system.target->estimateCycles(
      hw::Dma{{hw::constantRegion, 0, bytes},
              {getSramRegion(system), 0, bytes}},
      system);
}
