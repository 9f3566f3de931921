//===- Estimates.cpp - Time, traffic and memory in sum --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimates.h"
#include "Backend/Common/Simulator/Machine.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace ethosu;

namespace {
struct MemoryKind {
  StringRef name, label, key;
};
} // namespace

constexpr MemoryKind memoryKinds[] = {
    {"Sram", "SRAM", "sram"},
    {"Dram", "DRAM", "dram"},
    {"OnChipFlash", "On-chip Flash", "on_chip_flash"},
    {"OffChipFlash", "Off-chip Flash", "off_chip_flash"}};
constexpr unsigned sram = 0, onChipFlash = 2;

static unsigned getKind(const hw::Memory &memory) {
  return std::ranges::find(memoryKinds, memory.name, &MemoryKind::name) -
         memoryKinds;
}

StringRef ethosu::getLabel(const hw::Memory &memory) {
  return memoryKinds[getKind(memory)].label;
}

std::string ethosu::getLabel(sim::Cause cause, const hw::System &system) {
  if (cause != sim::Cause::Port0 && cause != sim::Cause::Port1)
    return getName(cause).str();
  return getLabel(system.config.ports[cause == sim::Cause::Port1]).str() +
         " bus";
}

static MemoryUse &getMemory(Estimates &estimates, const hw::System &system,
                            unsigned region) {
  return estimates
      .memories[getKind(system.config.ports[system.mode.getPort(region)])];
}

static void add(Estimates &estimates, const sim::CommandSummary &command,
                const hw::System &system) {
  if (const auto &op = command.operation) {
    ++estimates.numOperations;
    estimates.macs += op->macs;
    for (const hw::Span &span : concat<const hw::Span>(op->weights, op->scales))
      getMemory(estimates, system, span.region).weightReadBytes +=
          op->weightReadings * span.length;
  }
  if (const auto &copy = command.copy) {
    getMemory(estimates, system, copy->source.region).weightReadBytes +=
        copy->source.length;
    if (copy->destination)
      getMemory(estimates, system, copy->destination->region)
          .weightWrittenBytes += copy->source.length;
  }
}

static void addMemories(Estimates &estimates, const Compilation &compilation) {
  const hw::System &system = compilation.system;
  int64_t beatBytes = system.target->getBus().beatBytes;
  for (auto [use, kind] : zip_equal(estimates.memories, memoryKinds)) {
    use.label = kind.label;
    use.key = kind.key;
    use.bytesPerSecond = beatBytes * system.config.clockHz;
  }
  for (auto [memory, load] :
       zip_equal(system.config.ports, estimates.profile.ports)) {
    MemoryUse &use = estimates.memories[getKind(memory)];
    use.bytesPerSecond = beatBytes * system.config.clockHz * memory.clockScale;
    use.readBytes += beatBytes * load.readBeats;
    use.writtenBytes += beatBytes * load.writeBeats;
    use.busyCycles += load.cycles;
  }

  getMemory(estimates, system, hw::constantRegion).commandReadBytes =
      estimates.commandBytes;

  estimates.arenaMemory = getKind(system.config.ports[system.mode.arenaPort]);
  estimates.constantMemory =
      getKind(system.config.ports[system.mode.constantPort]);
  if (estimates.constantMemory == sram)
    estimates.constantMemory = onChipFlash;
  estimates.memories[estimates.constantMemory].usedBytes +=
      compilation.constantBytes;
  estimates.memories[estimates.arenaMemory].usedBytes +=
      compilation.arenaBytes + compilation.separateIoBytes;
  estimates.memories[sram].usedBytes += compilation.fastBytes;
}

Expected<Estimates> Estimates::get(const Compilation &compilation) {
  const hw::System &system = compilation.system;
  Estimates result;
  for (ArrayRef<uint32_t> words : compilation.streams) {
    auto profiled = sim::decodeAndProfile(words, system);
    if (!profiled)
      return profiled.takeError();
    const auto &[stream, profile] = *profiled;
    result.profile.addTotals(profile);
    for (const sim::CommandProfile &command : profile.commands)
      result.computeCycles +=
          std::max(command.cost.macCycles, command.cost.outputCycles);
    result.commandBytes += words.size() * sizeof(uint32_t);
    for (size_t index = 0; index < stream->getNumCommands(); ++index)
      add(result, stream->summarize(index), system);
  }
  result.seconds = result.profile.cycles / system.config.clockHz;
  addMemories(result, compilation);
  return result;
}

const Compilation::Tradeoff *
ethosu::getChosenPlan(const Compilation &compilation) {
  // The last touches to a plan change its size a little.
  int64_t bytes = compilation.system.mode.hasFastRegion()
                      ? compilation.fastBytes
                      : compilation.arenaBytes - compilation.residentBytes;
  auto nearest =
      std::ranges::min_element(compilation.front, {}, [&](const auto &plan) {
        return std::abs(plan.sramBytes - bytes);
      });
  return compilation.front.empty() ? nullptr : &*nearest;
}
