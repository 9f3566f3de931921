//===- Rehearsal.cpp - The cycles of a plan as commands -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rehearsal.h"
#include "../Sequence.h"
#include "EthosU/Cascader/Expansion.h"
#include "EthosU/Simulator/Profile.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

/// The weights of a layer, or of a network, are encoded up to these sizes.
constexpr int64_t mostLayerBytes = 16 << 10, mostNetworkBytes = 256 << 10;

namespace {
/// Makes the commands of a plan, with constants that only have their lengths.
class Sketch {
public:
  Sketch(const Network &network, const Plan &plan, const hw::Target &target,
         const WeightSizer &sizer)
      : network(network), plan(plan), target(target), sizer(sizer) {
    for (const Schedule &schedule : plan.schedules)
      networkBytes += schedule.encoded.getTotal();
  }

  std::vector<hw::Command> getCommands(Range parts);

private:
  /// Whose it is and, for weights, all that their encoding depends on.
  using Constant =
      std::tuple<const void *, int64_t, int64_t, int64_t, unsigned>;

  hw::Span place(const Constant &constant, int64_t bytes);
  std::optional<hw::Span> findTable(unsigned part);
  EncodedSize getSize(const Kernel &kernel);
  std::optional<hw::Dma> setStreams(Kernel &kernel);

  const Network &network;
  const Plan &plan;
  const hw::Target &target;
  const WeightSizer &sizer;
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
  const hw::KernelOperation &op = *network.graph.parts[part].operation;
  Attribute table =
      cast<ComputeOpInterface>(network.ops[part]).getOutput().table;
  if (!table)
    return std::nullopt;
  return place({table.getAsOpaquePointer(), 0, 0, 0, 0}, op.getTableBytes());
}

EncodedSize Sketch::getSize(const Kernel &kernel) {
  const Schedule &schedule = plan.schedules[kernel.part];
  if (schedule.encoded.getTotal() > mostLayerBytes &&
      networkBytes > mostNetworkBytes) {
    int64_t depth = network.graph.parts[kernel.part].getShape().depth;
    return {schedule.encoded.weights * kernel.channels.size() / depth,
            schedule.encoded.scales * kernel.channels.size() / depth};
  }
  auto [entry, isNew] = sizes.try_emplace({kernel.part, kernel.channels.begin});
  if (isNew)
    entry->second = sizer(WeightSlice{kernel.part, kernel.channels,
                                      schedule.block.depth, schedule.traversal})
                        .front();
  return entry->second;
}

/// Returns the copy that stages them, if this kernel needs one.
std::optional<hw::Dma> Sketch::setStreams(Kernel &kernel) {
  const Part &part = network.graph.parts[kernel.part];
  EncodedSize size = getSize(kernel);
  int64_t cores =
      std::min<int64_t>(target.getNumCores(), kernel.channels.size());
  int64_t weights = llvm::alignTo(size.weights / cores, alignment);
  int64_t scales = llvm::alignTo(size.scales / cores, alignment);
  // As after confirmStaging.
  if (kernel.staged && size.getTotal() > kernel.staged->length)
    kernel.staged.reset();
  const Part &owner =
      network.graph.parts[part.lastSharer.value_or(kernel.part)];
  const hw::KernelOperation &op = kernel.operation;
  hw::Span source = place({&owner, kernel.channels.begin, kernel.channels.end,
                           op.block.depth, unsigned(op.traversal)},
                          cores * (weights + scales));
  hw::Span all = kernel.staged.value_or(source);
  all.length = source.length;
  for (int64_t core = 0; core < target.getNumCores(); ++core) {
    int64_t offset = all.offset + core * (weights + scales),
            isUsed = core < cores;
    kernel.operation.scales.push_back({all.region, offset, isUsed * scales});
    kernel.operation.weights.push_back(
        {all.region, offset + scales, isUsed * weights});
  }
  return kernel.staged && kernel.copiesWeights
             ? std::optional(hw::Dma{source, all})
             : std::nullopt;
}

std::vector<hw::Command> Sketch::getCommands(Range parts) {
  std::vector<hw::Command> commands;
  for (Kernel &kernel :
       expand(network.graph, plan, parts, target,
              [&](unsigned part) { return findTable(part); })) {
    if (network.graph.parts[kernel.part].hasWeights())
      if (std::optional<hw::Dma> copy = setStreams(kernel))
        commands.emplace_back(*copy);
    if (kernel.tableLoad)
      commands.emplace_back(*kernel.tableLoad);
    kernel.operation.shram =
        llvm::cantFail(target.layOutShram(kernel.operation));
    commands.emplace_back(std::move(kernel.operation));
  }
  return commands;
}

/// More than any goal gives up for less SRAM.
constexpr int64_t hopelessFactor = 16;

int64_t ethosu::rehearse(const Network &network, const Plan &plan,
                         const hw::System &system, const WeightSizer &sizer) {
  const hw::Target &target = *system.target;
  Sketch sketch(network, plan, target, sizer);
  int64_t cycles = 0;
  for (const Network::Call &call : network.calls) {
    std::vector<hw::Command> commands = sketch.getCommands(call.parts), ordered;
    for (size_t index : findPrefetchOrder(commands, system))
      ordered.push_back(std::move(commands[index]));
    auto profiled = sim::decodeAndProfile(
        target.encodeCommands(synchronize(ordered, target)), system);
    // Such a plan loses. If no other is left, making its commands says why.
    if (!profiled) {
      llvm::consumeError(profiled.takeError());
      return hopelessFactor * plan.cycles;
    }
    cycles += profiled->profile.cycles;
  }
  return cycles;
}
