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

/// A staging buffer exceeds the estimate by one part in this many, since the
/// final block may encode the weights less well. Raising it saves SRAM, but
/// more weights overflow and are read in place.
constexpr int64_t reserveMarginDivisor = 32;
/// Weights of one size class, here about 4% wide, share a block search. More
/// classes give better blocks, but more searches.
constexpr int sizeClassesPerDoubling = 16;

//===----------------------------------------------------------------------===//
// WeightEstimates
//===----------------------------------------------------------------------===//

/// Bytes that should hold each slice, if `count` of `groups` make a slice.
static int64_t reserveFor(llvm::ArrayRef<EncodedSize> groups, size_t count) {
  int64_t most = 0, sum = 0;
  for (auto [index, group] : llvm::enumerate(groups)) {
    sum = (index % count ? sum : 0) + group.getTotal();
    most = std::max(most, sum);
  }
  return llvm::alignTo(most + most / reserveMarginDivisor + alignment,
                       alignment);
}

WeightEstimates::WeightEstimates(const Graph &graph, const Kernels &kernels)
    : graph(graph), summaries(graph.parts.size()) {
  int64_t groupDepth = kernels.getSliceDepth();
  std::vector<Buffer> buffers(graph.tensors.size());
  std::vector<WeightSlice> slices;
  std::vector<unsigned> parts;
  for (auto [index, part] : llvm::enumerate(graph.parts)) {
    if (!part.hasWeights())
      continue;
    // The traversal decides how many zeros pad the weights, so guess it.
    hw::Shape shape = part.getShape();
    hw::Box stripe{{}, {part.getGranule(), shape.width, shape.depth}};
    KernelId kernel = part.kernel->id;
    Configuration guess =
        kernels.choose({kernel, locateOperands(graph, part, stripe, buffers),
                        hw::arenaRegion});
    guess.block.depth = groupDepth;
    for (int64_t first = 0; first < shape.depth; first += groupDepth) {
      parts.push_back(index);
      slices.push_back(
          {kernel, {first, std::min(first + groupDepth, shape.depth)}, guess});
    }
  }
  std::vector<std::vector<EncodedSize>> groups(graph.parts.size());
  for (auto [part, size] : llvm::zip_equal(parts, kernels.sizeWeights(slices)))
    groups[part].push_back(size);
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
                     const Kernels &kernels, const WeightEstimates &weights)
    : graph(storage.graph), system(system), weights(weights), kernels(kernels),
      blocks(graph.parts.size()), loads(graph.parts.size()) {
  for (const Tensor &tensor : graph.tensors)
    buffers.push_back({.layout = storage.layouts[tensor.owner]});
}

CostModel::Key CostModel::getKey(const Variant &variant, int64_t height,
                                 int64_t actual) {
  // One word is far quicker to look up than a tuple.
  constexpr unsigned extentBits = 18;
  Key key = variant.fastOperands << 2 | unsigned(variant.staged);
  for (int64_t extent : {variant.sliceDepth, height, actual}) {
    assert(llvm::isUInt<extentBits>(extent) && "larger than any NPU takes");
    key = key << extentBits | extent;
  }
  return key;
}

hw::Shape CostModel::getStripe(const Variant &variant, int64_t height) const {
  const Part &part = graph.parts[variant.part];
  hw::Shape shape = part.getShape();
  return {
      std::min<int64_t>(llvm::alignTo(height, part.getGranule()), shape.height),
      shape.width, variant.sliceDepth ? variant.sliceDepth : shape.depth};
}

Workload CostModel::getSample(const Variant &variant, int64_t height) {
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
  Workload work{
      part.kernel->id,
      locateOperands(graph, part, {{}, getStripe(variant, height)}, buffers),
      hw::constantRegion, weights.getMean(variant.part, variant.sliceDepth)};
  if (variant.staged == Staged::All)
    work.weightRegion = getSramRegion(system);
  else if (variant.staged == Staged::Scales)
    work.scaleRegion = getSramRegion(system);
  return work;
}

/// Whatever of `work` can change its best block.
static std::vector<int64_t> getSignature(const Kernel &kernel,
                                         const Workload &work) {
  std::vector<int64_t> signature{kernel.family};
  auto add = [&](const hw::FeatureMap &map) {
    signature.insert(signature.end(),
                     {map.shape.height, map.shape.width, map.shape.depth,
                      map.elementBytes, map.region, int64_t(map.layout),
                      map.strideX, map.strideY,
                      map.layout == hw::Layout::NHWC ? map.strideC : 0});
  };
  llvm::for_each(work.operands.inputs, add);
  add(work.operands.output);
  if (kernel.hasWeights) {
    signature.push_back(work.weightRegion);
    signature.push_back(work.scaleRegion.value_or(work.weightRegion));
    signature.push_back(
        sizeClassesPerDoubling *
        std::log2(llvm::alignTo(work.weights.weights, alignment) + 1));
  }
  return signature;
}

Configuration CostModel::chooseBlock(const Variant &variant, int64_t height) {
  auto [entry, isNew] =
      blocks[variant.part].try_emplace(getKey(variant, height, 0));
  if (isNew) {
    Workload work = getSample(variant, height);
    auto [shared, isFirst] = blocksByShape.try_emplace(
        getSignature(*graph.parts[variant.part].kernel, work));
    if (isFirst)
      shared->second = kernels.choose(work);
    entry->second = shared->second;
  }
  return entry->second;
}

Schedule CostModel::getSchedule(const Variant &variant, int64_t height) {
  hw::Shape stripe = getStripe(variant, height);
  Configuration choice = chooseBlock(variant, stripe.height);
  return {stripe, choice, std::nullopt, weights.getMean(variant.part, 0)};
}

Load CostModel::getLoad(const Variant &variant, const Trace &trace) {
  llvm::ArrayRef<Stripes> stripes =
      trace.stripes[variant.part - trace.run.begin];
  int64_t height = getStripe(variant, trace.getHeight(variant.part)).height;
  Load total;
  for (auto [actual, count] : stripes) {
    auto [entry, isNew] =
        loads[variant.part].try_emplace(getKey(variant, height, actual));
    Load &load = entry->second;
    if (isNew) {
      Configuration choice = chooseBlock(variant, height);
      load = kernels.estimate(getSample(variant, actual), choice);
    }
    total.cycles += count * load.cycles;
    total.flashCycles += count * load.flashCycles;
  }
  if (variant.sliceDepth == 0)
    return total;
  // `total` is for one full slice. A shallower last slice costs more than its
  // share and less than a full one, so multiply by the mean of depth /
  // sliceDepth and of that quotient rounded up.
  int64_t depth = graph.parts[variant.part].getShape().depth;
  int64_t depthSum = depth + llvm::alignTo(depth, variant.sliceDepth);
  return {total.cycles * depthSum / (2 * variant.sliceDepth),
          total.flashCycles * depthSum / (2 * variant.sliceDepth)};
}

int64_t CostModel::count(const Variant &variant, const Trace &trace) const {
  int64_t count = 0;
  for (Stripes stripes : trace.stripes[variant.part - trace.run.begin])
    count += stripes.count;
  if (variant.sliceDepth)
    count *= llvm::divideCeilSigned(graph.parts[variant.part].getShape().depth,
                                    variant.sliceDepth);
  return count;
}

int64_t CostModel::getCopyCycles(const Variant &variant) {
  EncodedSize size = weights.getMean(variant.part, variant.sliceDepth);
  int64_t bytes = llvm::alignTo(
      variant.staged == Staged::Scales ? size.scales : size.getTotal(),
      alignment);
  auto [entry, isNew] = copyCycles.try_emplace(bytes);
  if (isNew)
    entry->second = kernels.estimateCopy(bytes);
  return entry->second;
}

std::optional<Staging>
CostModel::getScaleStaging(const Variant &variant) const {
  EncodedSize size = weights.getMean(variant.part, 0);
  if (!kernels.readsScalesSlowly() || variant.sliceDepth || !size.weights)
    return std::nullopt;
  return Staging{getSramRegion(system),
                 {},
                 size.scales,
                 /*streamed=*/false,
                 /*scalesOnly=*/true};
}
