//===- ModelRunner.cpp - Checks and runs a compiled model -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Target/TFLite/ModelRunner.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::tflite;
using llvm::createStringError;
using llvm::Error;
using llvm::formatv;
using sim::ByteRange;
using sim::ByteSet;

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

/// Whether `op` has separate regions, and the plan does not lay them out above
/// the NPU's arena. Their tensors then follow one another.
static bool needsPacking(const CompiledGraph &graph,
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

/// Gives every tensor a place in one address space: the arena as planned, and
/// then the others, each apart.
static std::vector<ByteRange> placeTensors(const CompiledGraph &graph) {
  std::vector<ByteRange> places(graph.tensors.size());
  int64_t end = 0;
  auto place = [&](unsigned index, std::optional<int64_t> offset = {}) {
    const CompiledTensor &tensor = graph.tensors[index];
    int64_t size = tensor.data.empty() ? tensor.numBytes : tensor.data.size();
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

/// The memory behind each base address of `op`.
static std::vector<ByteRange> getRegions(const CompiledGraph &graph,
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

/// Says which operator `error` is about, where there is a choice.
static Error locate(Error error, const CompiledGraph &graph, size_t index) {
  if (graph.operators.size() == 1)
    return error;
  return createStringError(
      formatv("operator {0}: {1}", index, llvm::toString(std::move(error))));
}

namespace {
/// Follows which bytes hold a value from one operator of a graph to the next.
/// Vela lets several NPU operators write one tensor piece by piece, and keeps
/// tensors that the file does not list in the arena between them.
class GraphChecker {
public:
  explicit GraphChecker(const CompiledGraph &graph);
  Error check();

private:
  ByteSet getBytes(unsigned tensor) const { return ByteSet({places[tensor]}); }
  void define(unsigned tensor);
  /// Returns the bytes that the operator may modify.
  llvm::Expected<ByteSet> checkStream(const CompiledOperator &op);
  Error checkNpuOperator(size_t index);

  const CompiledGraph &graph;
  std::vector<ByteRange> places;
  /// For each tensor, the last operator that writes it and the last that needs
  /// it.
  std::vector<size_t> lastWriters, lastReaders;
  /// The tensors that are complete and still needed.
  std::vector<unsigned> live;
  ByteSet defined;
};
} // namespace

GraphChecker::GraphChecker(const CompiledGraph &graph)
    : graph(graph), places(placeTensors(graph)),
      lastWriters(graph.tensors.size()), lastReaders(graph.tensors.size()) {
  for (auto [index, op] : llvm::enumerate(graph.operators)) {
    for (unsigned tensor : op.inputs)
      lastReaders[tensor] = index;
    for (unsigned tensor : op.outputs)
      lastWriters[tensor] = index;
  }
  for (unsigned tensor : graph.outputs)
    lastReaders[tensor] = graph.operators.size();
  for (unsigned tensor : graph.inputs)
    define(tensor);
  for (auto [index, tensor] : llvm::enumerate(graph.tensors)) {
    if (!tensor.data.empty())
      defined |= getBytes(index);
    if (tensor.resetByte) {
      define(index);
      lastReaders[index] = graph.operators.size();
    }
  }
}

void GraphChecker::define(unsigned tensor) {
  defined |= getBytes(tensor);
  live.push_back(tensor);
}

llvm::Expected<ByteSet> GraphChecker::checkStream(const CompiledOperator &op) {
  const hw::Target &target = *op.payload->target;
  auto stream = target.decodeCommands(op.payload->words);
  if (!stream)
    return stream.takeError();
  std::vector<ByteRange> regions = getRegions(graph, op, places);
  std::vector<sim::RegionState> states;
  for (ByteRange region : regions) {
    ByteSet all({region});
    states.push_back({region.end - region.begin,
                      (all - (all - defined)).getShifted(-region.begin)});
  }
  auto effects = sim::checkStream(target, *stream, states);
  if (!effects)
    return effects.takeError();

  ByteSet modified;
  for (auto [region, effect] : llvm::zip(regions, *effects)) {
    defined |= effect.written.getShifted(region.begin);
    defined -= effect.clobbered.getShifted(region.begin);
    modified |= effect.getModified().getShifted(region.begin);
  }
  return modified;
}

Error GraphChecker::checkNpuOperator(size_t index) {
  const CompiledOperator &op = graph.operators[index];
  llvm::Expected<ByteSet> modified = checkStream(op);
  if (!modified)
    return modified.takeError();

  // An operator may update its own state.
  for (unsigned tensor : op.inputs)
    if (graph.tensors[tensor].resetByte)
      *modified -= getBytes(tensor);
  for (unsigned tensor : live)
    if (modified->findCommon(getBytes(tensor)))
      return createStringError(
          formatv("live: the stream overwrites {0}, which is needed later",
                  graph.tensors[tensor].describe()));

  for (unsigned tensor : op.outputs)
    if (lastWriters[tensor] == index && lastReaders[tensor] > index)
      live.push_back(tensor);
  for (unsigned tensor : live)
    if (ByteSet missing = getBytes(tensor) - defined; !missing.empty())
      return createStringError(
          formatv("undefined: the stream leaves no value in byte {0} of {1}",
                  missing.front() - places[tensor].begin,
                  graph.tensors[tensor].describe()));
  return Error::success();
}

Error GraphChecker::check() {
  for (size_t index = 0; index < graph.operators.size(); ++index) {
    llvm::erase_if(
        live, [&](unsigned tensor) { return lastReaders[tensor] <= index; });
    const CompiledOperator &op = graph.operators[index];
    if (!op.payload)
      llvm::for_each(op.outputs, [&](unsigned tensor) { define(tensor); });
    else if (Error error = checkNpuOperator(index))
      return locate(std::move(error), graph, index);
  }
  return Error::success();
}

Error tflite::checkModel(const CompiledModel &model) {
  bool isAlone = model.getNpuOperators().size() == 1;
  for (const CompiledGraph &graph : model.graphs) {
    for (const CompiledOperator &op : graph.operators)
      if (op.payload && !isAlone && needsPacking(graph, op))
        return createStringError("the plan has no room for the separate input "
                                 "and output regions of several NPU operators");
    if (Error error = GraphChecker(graph).check())
      return error;
  }
  return Error::success();
}

llvm::Expected<ModelRunner> ModelRunner::create(const CompiledModel &model) {
  if (Error error = checkModel(model))
    return error;
  ModelRunner runner(model.graphs.front());
  for (const CompiledOperator &op : runner.graph.operators) {
    if (!op.payload)
      return createStringError("the simulator cannot run the CPU operator " +
                               op.name);
    llvm::Expected<sim::Program> program = sim::Program::create(*op.payload);
    if (!program)
      return program.takeError();
    runner.programs.push_back(std::move(*program));
  }

  runner.places = placeTensors(runner.graph);
  int64_t size = 0;
  for (ByteRange place : runner.places)
    size = std::max(size, place.end);
  if (size > INT32_MAX)
    return createStringError("the tensors take 2 GiB or more");
  runner.memory.resize(size);
  for (auto [index, tensor] : llvm::enumerate(runner.graph.tensors)) {
    if (tensor.resetByte)
      llvm::fill(runner.getTensor(index), *tensor.resetByte);
    llvm::copy(tensor.data, runner.getTensor(index).begin());
  }
  return runner;
}

llvm::MutableArrayRef<uint8_t> ModelRunner::getTensor(unsigned index) {
  return {memory.data() + places[index].begin,
          memory.data() + places[index].end};
}

Error ModelRunner::run() {
  for (auto [index, op, program] : llvm::enumerate(graph.operators, programs)) {
    // `checkModel` has shown that no undefined byte is read.
    std::vector<sim::Region> regions;
    for (ByteRange region : getRegions(graph, op, places))
      regions.push_back(
          {{memory.data() + region.begin, memory.data() + region.end}});
    if (Error error = program.run(regions))
      return locate(std::move(error), graph, index);
  }
  return Error::success();
}
