//===- Peaks.cpp - The SRAM that simple schedules take --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peaks.h"
#include "Cascader/Graph.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::bounds;

/// The most layers in a cascade. It only bounds the time of the search: the
/// rolling buffers of a longer one would outweigh what it saves.
constexpr size_t longestCascade = 256;

/// Places in Network::layers.
using Order = SmallVector<unsigned>;

static Order orderDepthFirst(const Network &network, bool firstInputFirst) {
  Order order;
  std::vector<bool> isVisited(network.layers.size());
  // Each entry says whether the layer's inputs are done. The outputs are the
  // roots, and so is a layer that only has an effect.
  SmallVector<std::pair<unsigned, bool>> stack;
  for (unsigned index : reverse(seq<unsigned>(network.layers.size())))
    if (network.layers[index].outputs.empty())
      stack.emplace_back(index, false);
  while (!stack.empty()) {
    auto [index, isReady] = stack.pop_back_val();
    if (isReady)
      order.push_back(index);
    if (isVisited[index])
      continue;
    isVisited[index] = true;
    stack.emplace_back(index, true);
    for (unsigned input :
         reverse_conditionally(network.layers[index].inputs, firstInputFirst))
      if (std::optional<unsigned> producer = network.tensors[input].producer)
        stack.emplace_back(*producer, false);
  }
  return order;
}

namespace {
/// Counts the bytes of the tensors that are alive.
class LiveBytes {
public:
  explicit LiveBytes(const Network &network)
      : tensors(network.tensors), shared(tensors.size()) {}

  int64_t get() const { return total; }
  void add(unsigned tensor) { change(tensor, tensors[tensor].bytes); }
  void remove(unsigned tensor) { change(tensor, -tensors[tensor].bytes); }

private:
  /// Views keep their source alive or are copied out of it, whichever is less.
  int64_t getStored(unsigned storage) const {
    return alignTo(std::min(shared[storage], tensors[storage].bytes),
                   cascader::alignment);
  }
  void change(unsigned tensor, int64_t bytes) {
    unsigned storage = tensors[tensor].storage;
    total -= getStored(storage);
    shared[storage] += bytes;
    total += getStored(storage);
  }

  ArrayRef<Tensor> tensors;
  /// For each storage, the bytes of its live tensors, summed.
  std::vector<int64_t> shared;
  int64_t total = 0;
};

/// A layer at its place in an order.
struct Step {
  const Layer *layer;
  /// The bytes of tensors that are alive before it runs, and while it does.
  int64_t before, during;
  /// The result of the step before, if this one is its only reader and the two
  /// can be in one cascade.
  const Tensor *chained;
};
} // namespace

static std::vector<Step> runInOrder(const Network &network,
                                    const Order &order) {
  std::vector<unsigned> readers(network.tensors.size());
  for (unsigned index : order)
    for (unsigned input : network.layers[index].inputs)
      ++readers[input];
  std::vector<unsigned> readersLeft = readers;
  LiveBytes live(network);
  for (auto [index, tensor] : enumerate(network.tensors))
    if (!tensor.producer && readers[index])
      live.add(index);

  std::vector<Step> steps;
  for (unsigned index : order) {
    const Layer &layer = network.layers[index];
    Step step{&layer, live.get()};
    for (unsigned output : layer.outputs)
      live.add(output);
    int64_t withBoth = live.get();
    for (unsigned input : layer.inputs)
      if (--readersLeft[input] == 0)
        live.remove(input);
    step.during = layer.kind == Layer::Kind::Separate ? withBoth : live.get();
    if (layer.workingBytes)
      step.during +=
          layer.workingBytes - network.tensors[layer.outputs.front()].bytes;
    for (unsigned output : layer.outputs)
      if (readers[output] == 0)
        live.remove(output);

    if (const Layer *last = steps.empty() ? nullptr : steps.back().layer;
        last && last->canCascade && layer.canCascade &&
        last->outputs.size() == 1 && readers[last->outputs.front()] == 1 &&
        is_contained(layer.inputs, last->outputs.front()))
      step.chained = &network.tensors[last->outputs.front()];
    steps.push_back(step);
  }
  return steps;
}

/// A rolling buffer holds one window's rows while the next are written.
static int64_t getRollingBufferBytes(const Step &step) {
  const Tensor &tensor = *step.chained;
  return std::min(2 * step.layer->windowRows, tensor.rows) *
         (tensor.bytes / tensor.rows);
}

/// What a cascade that ends in `layer` has to add for its output.
static int64_t getOutputBytes(const Network &network, const Layer &layer) {
  // A join may write over its other input, which is stored already.
  if (layer.kind == Layer::Kind::InPlace && layer.inputs.size() > 1)
    return 0;
  int64_t bytes = 0;
  for (unsigned output : layer.outputs)
    bytes += std::min(network.tensors[output].bytes,
                      network.tensors[network.tensors[output].storage].bytes);
  return bytes;
}

static int64_t getCascadedPeak(const Network &network, ArrayRef<Step> steps) {
  // The lowest peak with which each number of steps can be run.
  std::vector<int64_t> peaks(steps.size() + 1);
  for (auto [last, step] : enumerate(steps)) {
    int64_t &peak = peaks[last + 1];
    peak = std::max({peaks[last], step.before, step.during});
    int64_t added = getOutputBytes(network, *step.layer);
    for (size_t first = last;
         steps[first].chained && last - first < longestCascade;) {
      added += getRollingBufferBytes(steps[first--]);
      peak =
          std::min(peak, std::max(peaks[first], steps[first].before + added));
    }
  }
  return peaks.back();
}

Peaks bounds::findPeaks(const Network &network) {
  Peaks lowest{INT64_MAX, INT64_MAX};
  for (const Order &order :
       {to_vector_of<unsigned>(seq<unsigned>(network.layers.size())),
        orderDepthFirst(network, true), orderDepthFirst(network, false)}) {
    std::vector<Step> steps = runInOrder(network, order);
    int64_t peak = 0;
    for (const Step &step : steps)
      peak = std::max(
          {peak, step.before, step.during + step.layer->weightBufferBytes});
    lowest = {std::min(lowest.layerByLayer, peak),
              std::min(lowest.cascaded, getCascadedPeak(network, steps))};
  }
  return lowest;
}
