//===- Scoring.cpp - The cycles of a plan as commands ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Simulator/U55Stream.h"
#include "Expansion.h"
#include "Selection.h"
#include "Sequence.h"
#include "Transforms/Schedule/Network.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::cascader;

/// The weights of a layer, or of a network, are encoded up to these sizes.
constexpr int64_t mostLayerBytes = 16 << 10, mostNetworkBytes = 256 << 10;

namespace {
/// Makes the commands of a plan as code generation would, but with constants
/// that only have their lengths. Large layers count with the estimated sizes of
/// their weights, which are close and spare encoding them.
class Sketch {
public:
  Sketch(const Network &network, const Plan &plan, const U55Kernels &selected)
      : network(network), plan(plan), selected(selected),
        target(selected.target) {
    for (const Schedule &schedule : plan.schedules)
      networkBytes += schedule.encoded.getTotal();
  }

  std::vector<Command> getCommands(Range parts);

private:
  /// Whose it is and, for weights, all that their encoding depends on.
  using Constant =
      std::tuple<const void *, int64_t, int64_t, int64_t, unsigned>;

  hw::Span place(const Constant &constant, int64_t bytes);
  std::optional<hw::Span> findTable(unsigned part);
  EncodedSize getSize(const Issue &issue);
  std::optional<Dma> setStreams(Issue &issue);

  const Network &network;
  const Plan &plan;
  const U55Kernels &selected;
  const U55Target &target;
  DenseMap<std::pair<unsigned, int64_t>, EncodedSize> sizes;
  DenseMap<Constant, int64_t> offsets;
  int64_t constantBytes = 0, networkBytes = 0;
};
} // namespace

hw::Span Sketch::place(const Constant &constant, int64_t bytes) {
  auto [entry, isNew] = offsets.try_emplace(constant, constantBytes);
  if (isNew)
    constantBytes += bytes;
  return {hw::constantRegion, entry->second, bytes};
}

std::optional<hw::Span> Sketch::findTable(unsigned part) {
  const KernelOperation &op =
      selected.getPrototype(network.graph.parts[part].kernel->id);
  Attribute table =
      cast<ComputeOpInterface>(network.ops[part]).getOutput().table;
  if (!table)
    return std::nullopt;
  return place({table.getAsOpaquePointer(), 0, 0, 0, 0}, op.getTableBytes());
}

EncodedSize Sketch::getSize(const Issue &issue) {
  const Schedule &schedule = plan.schedules[issue.part];
  if (schedule.encoded.getTotal() > mostLayerBytes &&
      networkBytes > mostNetworkBytes) {
    int64_t depth = network.graph.parts[issue.part].getShape().depth;
    return {schedule.encoded.weights * issue.channels.size() / depth,
            schedule.encoded.scales * issue.channels.size() / depth};
  }
  auto [entry, isNew] = sizes.try_emplace({issue.part, issue.channels.begin});
  if (isNew)
    entry->second =
        selected
            .sizeWeights(WeightSlice{network.graph.parts[issue.part].kernel->id,
                                     issue.channels, schedule.block.depth,
                                     schedule.traversal})
            .front();
  return entry->second;
}

/// Returns the copy that stages them, if this kernel needs one.
std::optional<Dma> Sketch::setStreams(Issue &issue) {
  const Part &part = network.graph.parts[issue.part];
  EncodedSize size = getSize(issue);
  int64_t cores =
      std::min<int64_t>(target.getNumCores(), issue.channels.size());
  int64_t weights = llvm::alignTo(size.weights / cores, alignment);
  int64_t scales = llvm::alignTo(size.scales / cores, alignment);
  // As after confirmStaging.
  if (issue.staged && size.getTotal() > issue.staged->length)
    issue.staged.reset();
  const Part &owner = network.graph.parts[part.lastSharer.value_or(issue.part)];
  const KernelOperation &op = issue.operation;
  hw::Span source = place({&owner, issue.channels.begin, issue.channels.end,
                           op.block.depth, unsigned(op.traversal)},
                          cores * (weights + scales));
  hw::Span all = issue.staged.value_or(source);
  all.length = source.length;
  for (int64_t core = 0; core < target.getNumCores(); ++core) {
    int64_t offset = all.offset + core * (weights + scales),
            isUsed = core < cores;
    issue.operation.scales.push_back({all.region, offset, isUsed * scales});
    issue.operation.weights.push_back(
        {all.region, offset + scales, isUsed * weights});
  }
  return issue.staged && issue.copiesWeights ? std::optional(Dma{source, all})
                                             : std::nullopt;
}

std::vector<Command> Sketch::getCommands(Range parts) {
  std::vector<Command> commands;
  for (Issue &issue : expand(network.graph, plan, parts, selected,
                             [&](unsigned part) { return findTable(part); })) {
    if (network.graph.parts[issue.part].hasWeights())
      if (std::optional<Dma> copy = setStreams(issue))
        commands.emplace_back(*copy);
    if (issue.tableLoad)
      commands.emplace_back(*issue.tableLoad);
    issue.operation.shram = llvm::cantFail(target.layOutShram(issue.operation));
    commands.emplace_back(std::move(issue.operation));
  }
  return commands;
}

/// More than any goal gives up for less SRAM.
constexpr int64_t hopelessFactor = 16;

int64_t U55Selector::score(const Network &network, const Plan &plan) const {
  Sketch sketch(network, plan, *this);
  int64_t cycles = 0;
  for (const Network::Call &call : network.calls) {
    std::vector<Command> commands = sketch.getCommands(call.parts), ordered;
    for (size_t index : findPrefetchOrder(commands, system))
      ordered.push_back(std::move(commands[index]));
    auto stream = target.decodeCommands(
        target.encodeCommands(synchronize(ordered, target)));
    auto profiled = stream ? profile(*stream, system) : stream.takeError();
    // Such a plan loses. If no other is left, making its commands says why.
    if (!profiled) {
      llvm::consumeError(profiled.takeError());
      return hopelessFactor * plan.cycles;
    }
    cycles += profiled->cycles;
  }
  return cycles;
}
