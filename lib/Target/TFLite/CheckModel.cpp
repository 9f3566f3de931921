//===- CheckModel.cpp - Static rules over a compiled model ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Machine.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "Model.h"
#include "Regions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace ethosu::tflite;
using llvm::createStringError;
using llvm::Error;
using llvm::formatv;
using sim::ByteRange;
using sim::ByteSet;

namespace {
/// Follows which bytes hold a value from one operator of a graph to the next.
/// Vela lets several NPU operators write one tensor piece by piece, and keeps
/// tensors that the file does not list in the arena between them.
class GraphChecker {
public:
  GraphChecker(const CompiledGraph &graph, bool listsAllWriters);
  void assumeUnmarkedState();
  Error check();

private:
  ByteSet getBytes(unsigned tensor) const { return ByteSet({places[tensor]}); }
  void assumeUnlistedWriters();
  void define(unsigned tensor);
  /// Returns the bytes that the operator may modify.
  llvm::Expected<ByteSet> checkStream(const CompiledOperator &op);
  Error checkNpuOperator(size_t index);
  /// The bytes of the band that operator `index` has of `tensor`, if any.
  ByteSet getBand(unsigned tensor, size_t index) const;
  Error checkStep(size_t index);

  const CompiledGraph &graph;
  std::vector<ByteRange> places;
  /// For each tensor, the last operator that writes it and the last that needs
  /// it.
  std::vector<size_t> lastWriters, lastReaders;
  /// The tensors that are complete and still needed.
  std::vector<unsigned> live;
  /// The outputs of NPU operators that a later one may still add to.
  llvm::SetVector<unsigned> unfinished;
  ByteSet defined;
};
} // namespace

GraphChecker::GraphChecker(const CompiledGraph &graph, bool listsAllWriters)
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
  if (!listsAllWriters)
    assumeUnlistedWriters();
  for (unsigned tensor : graph.inputs)
    if (!graph.tensors[tensor].strips)
      define(tensor);
  // The steps of a model with strips are one program, which may overwrite its
  // inputs although each step lists them.
  for (const CompiledOperator &op : graph.operators)
    if (op.name == stepOperatorName)
      for (unsigned tensor : graph.inputs)
        lastReaders[tensor] = 0;
  for (auto [index, tensor] : llvm::enumerate(graph.tensors)) {
    if (!tensor.data.empty())
      defined |= getBytes(index);
    if (tensor.resetByte || (tensor.offset && !tensor.data.empty())) {
      define(index);
      lastReaders[index] = graph.operators.size();
    }
  }
}

/// Any NPU operator before a tensor's first reader may add a piece to it.
void GraphChecker::assumeUnlistedWriters() {
  llvm::DenseSet<unsigned> unread;
  for (auto [index, op] : llvm::enumerate(graph.operators)) {
    for (unsigned tensor : op.inputs)
      unread.erase(tensor);
    if (!op.payload)
      continue;
    unread.insert_range(op.outputs);
    for (unsigned tensor : unread)
      lastWriters[tensor] = index;
  }
}

/// On an Ethos-U85, Vela keeps resource variables in tensors that it does not
/// mark. Nothing writes such an input: it shares its name and its bytes with an
/// output, and so holds what the last run left there.
void GraphChecker::assumeUnmarkedState() {
  llvm::StringSet<> names;
  llvm::DenseSet<unsigned> written;
  for (const CompiledOperator &op : graph.operators) {
    written.insert_range(op.outputs);
    for (unsigned tensor : op.outputs)
      if (op.payload && !graph.tensors[tensor].name.empty())
        names.insert(graph.tensors[tensor].name);
  }
  for (auto [index, tensor] : llvm::enumerate(graph.tensors))
    if (!written.contains(index) && names.contains(tensor.name))
      defined |= getBytes(index);
}

void GraphChecker::define(unsigned tensor) {
  defined |= getBytes(tensor);
  live.push_back(tensor);
}

llvm::Expected<ByteSet> GraphChecker::checkStream(const CompiledOperator &op) {
  auto stream =
      hw::DecodedStream::decode(*op.payload->target, op.payload->words);
  if (!stream)
    return stream.takeError();
  std::vector<ByteRange> regions = getRegions(graph, op, places);
  std::vector<sim::RegionState> states;
  for (ByteRange region : regions) {
    ByteSet all({region});
    states.push_back({region.end - region.begin,
                      (all - (all - defined)).getShifted(-region.begin)});
  }
  auto effects = (*stream)->check(states);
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

  unfinished.insert_range(op.outputs);
  unfinished.remove_if([&](unsigned tensor) {
    if (lastWriters[tensor] == index && lastReaders[tensor] > index &&
        !graph.tensors[tensor].strips)
      live.push_back(tensor);
    return lastWriters[tensor] == index;
  });
  for (unsigned tensor : live)
    if (ByteSet missing = getBytes(tensor) - defined; !missing.empty())
      return createStringError(
          formatv("undefined: the stream leaves no value in byte {0} of {1}",
                  missing.front() - places[tensor].begin,
                  graph.tensors[tensor].describe()));
  return Error::success();
}

ByteSet GraphChecker::getBand(unsigned tensor, size_t index) const {
  ByteRange band = graph.tensors[tensor].getBand(index);
  return ByteSet({band}).getShifted(places[tensor].begin - band.begin);
}

/// Checks an NPU operator, between the bands that the host gives and takes.
Error GraphChecker::checkStep(size_t index) {
  for (unsigned tensor : graph.inputs)
    if (graph.tensors[tensor].strips)
      defined |= getBand(tensor, index);
  if (Error error = checkNpuOperator(index))
    return error;
  for (unsigned tensor : graph.outputs) {
    if (!graph.tensors[tensor].strips)
      continue;
    ByteSet band = getBand(tensor, index);
    if (!(band - defined).empty())
      return createStringError(
          formatv("undefined: the stream leaves no value in its band of {0}",
                  graph.tensors[tensor].describe()));
    defined -= band;
  }
  return Error::success();
}

Error GraphChecker::check() {
  for (size_t index = 0; index < graph.operators.size(); ++index) {
    llvm::erase_if(
        live, [&](unsigned tensor) { return lastReaders[tensor] <= index; });
    const CompiledOperator &op = graph.operators[index];
    if (!op.payload)
      llvm::for_each(op.outputs, [&](unsigned tensor) { define(tensor); });
    else if (Error error = checkStep(index))
      return graph.locate(std::move(error), index);
  }
  return Error::success();
}

Error tflite::checkModel(const CompiledModel &model) {
  bool isAlone = model.getNpuOperators().size() == 1;
  // Vela 3 lists a concatenation as an output only where it starts to fill it.
  bool listsAllWriters = !model.description.starts_with("Vela 3.") &&
                         model.description != "Vela Optimised";
  for (const CompiledGraph &graph : model.graphs) {
    for (const CompiledOperator &op : graph.operators)
      if (op.payload && !isAlone && needsPacking(graph, op))
        return createStringError("the plan has no room for the separate input "
                                 "and output regions of several NPU operators");
    GraphChecker checker(graph, listsAllWriters);
    if (model.description.starts_with("Vela") && model.target &&
        model.target->getGeneration() == hw::Generation::U85)
      checker.assumeUnmarkedState();
    if (Error error = checker.check())
      return error;
  }
  return Error::success();
}

Error tflite::checkProvenGround(const CompiledModel &model) {
  for (const CompiledGraph &graph : model.graphs) {
    for (auto [index, op] : llvm::enumerate(graph.operators)) {
      if (!op.payload)
        continue;
      auto stream =
          hw::DecodedStream::decode(*op.payload->target, op.payload->words);
      if (Error error =
              stream ? (*stream)->checkProvenGround() : stream.takeError())
        return graph.locate(std::move(error), index);
    }
  }
  return Error::success();
}

Error tflite::checkBeforeWriting(const CompiledModel &model) {
  if (Error error = checkModel(model))
    return error;
  return checkProvenGround(model);
}
