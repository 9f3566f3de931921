//===- Regions.cpp - Where a compiled model's tensors lie -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Regions.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::tflite;
using sim::ByteRange;

constexpr int64_t tensorAlignment = 16;

/// The tensors of each region of the NPU operator `op`. TFLite Micro passes one
/// operand as each; separate regions hold all the inputs, and all the outputs.
static std::vector<std::vector<unsigned>>
getRegionTensors(const CompiledGraph &graph, const CompiledOperator &op) {
  std::vector<std::vector<unsigned>> regions;
  for (unsigned tensor : llvm::concat<const unsigned>(op.inputs, op.outputs))
    regions.push_back({tensor});
  regions.resize(op.payload->hasSeparateIo ? hw::inputRegion : hw::numRegions);
  // The rules take regions to be apart, so the arena listed again is no region.
  if (regions[hw::fastRegion] == regions[hw::arenaRegion])
    regions[hw::fastRegion].clear();
  if (op.payload->hasSeparateIo)
    for (unsigned region : {hw::inputRegion, hw::outputRegion})
      regions.push_back(op.getSeparateTensors(graph, region));
  return regions;
}

bool tflite::needsPacking(const CompiledGraph &graph,
                          const CompiledOperator &op) {
  if (!op.payload->hasSeparateIo)
    return false;
  int64_t end = graph.tensors[op.inputs[hw::arenaRegion]].numBytes;
  auto regions = getRegionTensors(graph, op);
  return llvm::any_of(
      llvm::concat<unsigned>(regions[hw::inputRegion],
                             regions[hw::outputRegion]),
      [&](unsigned tensor) { return graph.tensors[tensor].offset < end; });
}

std::vector<ByteRange> tflite::placeTensors(const CompiledGraph &graph) {
  std::vector<ByteRange> places(graph.tensors.size());
  int64_t end = 0;
  auto place = [&](unsigned index, std::optional<int64_t> offset = {}) {
    const CompiledTensor &tensor = graph.tensors[index];
    int64_t size =
        tensor.data.empty() ? tensor.getPlacedBytes() : tensor.data.size();
    int64_t begin = offset.value_or(llvm::alignTo(end, tensorAlignment));
    places[index] = {begin, begin + size};
    end = std::max(end, begin + size);
  };
  for (bool isPlanned : {true, false})
    for (auto [index, tensor] : llvm::enumerate(graph.tensors))
      if (tensor.offset.has_value() == isPlanned)
        place(index, tensor.offset);

  // The fast region is a memory of its own, wherever the plan has its tensor.
  // So are separate regions, unless the plan has made room for them.
  std::vector<char> isMoved(graph.tensors.size());
  for (const CompiledOperator &op : graph.operators) {
    if (!op.payload)
      continue;
    auto regions = getRegionTensors(graph, op);
    regions.resize(needsPacking(graph, op) ? regions.size() : hw::inputRegion);
    for (const auto &tensors : llvm::drop_begin(regions, hw::fastRegion))
      for (unsigned tensor : tensors)
        if (!std::exchange(isMoved[tensor], true))
          place(tensor);
  }
  return places;
}

std::vector<ByteRange> tflite::getRegions(const CompiledGraph &graph,
                                          const CompiledOperator &op,
                                          llvm::ArrayRef<ByteRange> places) {
  std::vector<ByteRange> regions;
  for (const std::vector<unsigned> &tensors : getRegionTensors(graph, op)) {
    ByteRange &region = regions.emplace_back();
    if (!tensors.empty())
      region = places[tensors.front()];
    for (unsigned tensor : tensors)
      region = {std::min(region.begin, places[tensor].begin),
                std::max(region.end, places[tensor].end)};
  }
  return regions;
}
