//===- Scoring.cpp - The cycles of a plan as commands ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scoring.h"
#include "Backend/Common/Simulator/Machine.h"
#include "Expansion.h"
#include "Sequence.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

/// The weights of a layer, or of a network, are encoded up to these sizes.
constexpr int64_t mostLayerBytes = 16 << 10, mostNetworkBytes = 256 << 10;

namespace {
/// Makes the commands of a plan as code generation would, but with constants
/// that only have their lengths. Large layers count with the estimated sizes of
/// their weights, which are close and spare encoding them.
class Sketch {
public:
  Sketch(const Network &network, const Plan &plan,
         const KernelSelector &selector)
      : network(network), plan(plan), selector(selector) {
    for (const Schedule &schedule : plan.schedules)
      networkBytes += schedule.encoded.getTotal();
  }

  llvm::Expected<std::vector<Command>> getCommands(Range parts);

private:
  /// Whose it is and, for weights, all that their encoding depends on.
  using Constant =
      std::tuple<const void *, int64_t, int64_t, int64_t, unsigned>;

  hw::Span place(const Constant &constant, int64_t bytes);

  EncodedSize getSize(const Issue &issue);
  std::optional<Copy> setStreams(const Issue &issue, Task &task);

  const Network &network;
  const Plan &plan;
  const KernelSelector &selector;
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
    entry->second = selector.getKernels().sizeWeights(issue.getSlice()).front();
  return entry->second;
}

/// Returns the copy that stages them, if this kernel needs one.
std::optional<Copy> Sketch::setStreams(const Issue &issue, Task &task) {
  const Part &part = network.graph.parts[issue.part];
  EncodedSize size = getSize(issue);
  Streams streams = selector.splitStreams(issue.getSlice(), size), inFlash;
  auto placeFor = [&](const void *owner, Streams &some) {
    return place({owner, issue.channels.begin, issue.channels.end,
                  issue.configuration.block.depth,
                  unsigned(issue.configuration.traversal)},
                 some.pack({}).length);
  };
  const void *self = network.ops[issue.part],
             *sharers =
                 &network.graph.parts[part.lastSharer.value_or(issue.part)];
  if (issue.stagesScalesOnly) {
    std::swap(inFlash.weights, streams.weights);
    inFlash.pack(placeFor(sharers, inFlash));
  } else if (part.hasOwnScales) {
    std::swap(inFlash.scales, streams.scales);
    inFlash.pack(placeFor(self, inFlash));
  }
  hw::Span source = placeFor(issue.stagesScalesOnly ? self : sharers, streams);
  // As after confirmStaging.
  bool isStaged = issue.stagesScalesOnly ||
                  (issue.staged && size.getTotal() <= issue.staged->length);
  hw::Span destination = streams.pack(isStaged ? *issue.staged : source);
  llvm::append_range(streams.weights, inFlash.weights);
  llvm::append_range(streams.scales, inFlash.scales);
  task.setStreams(streams);
  return isStaged && issue.copiesWeights
             ? std::optional(Copy{source, destination})
             : std::nullopt;
}

llvm::Expected<std::vector<Command>> Sketch::getCommands(Range parts) {
  auto placeTable = [&](KernelSelector::Table table) {
    return place({table.data(), 0, 0, 0, 0}, table.size());
  };
  std::vector<Command> commands;
  for (const Issue &issue :
       expand(network.graph, plan, parts, selector, placeTable)) {
    auto tasks = selector.createTasks(issue);
    if (!tasks)
      return tasks.takeError();
    if (network.graph.parts[issue.part].hasWeights())
      if (std::optional<Copy> copy = setStreams(issue, *tasks->front()))
        commands.emplace_back(*copy);
    llvm::append_range(commands, issue.tableLoads);
    llvm::move(*tasks, std::back_inserter(commands));
  }
  return commands;
}

static llvm::Expected<sim::Profile> profile(Sketch &sketch, Range parts,
                                            const Backend &backend) {
  llvm::Expected<std::vector<Command>> commands = sketch.getCommands(parts);
  if (!commands)
    return commands.takeError();
  std::vector<Command> ordered;
  for (size_t index : findPrefetchOrder(*commands, backend))
    ordered.push_back(std::move((*commands)[index]));
  const hw::System &system = backend.getSystem();
  auto stream = hw::DecodedStream::decode(
      *system.target,
      backend.encodeCommands(synchronize(std::move(ordered), backend)));
  return stream ? (*stream)->profile(system) : stream.takeError();
}

/// More than any goal gives up for less SRAM.
constexpr int64_t hopelessFactor = 16;

int64_t ethosu::scorePlan(const Network &network, const Plan &plan,
                          const KernelSelector &selector) {
  Sketch sketch(network, plan, selector);
  int64_t cycles = 0;
  for (const Network::Call &call : network.calls) {
    llvm::Expected<sim::Profile> profiled =
        profile(sketch, call.parts, selector.backend);
    // Such a plan loses. If no other is left, making its commands says why.
    if (!profiled) {
      llvm::consumeError(profiled.takeError());
      return hopelessFactor * plan.cycles;
    }
    cycles += profiled->cycles;
  }
  return cycles;
}
