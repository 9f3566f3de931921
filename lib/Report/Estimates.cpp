//===- Estimates.cpp - Time, traffic and memory in sum --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Report/Estimates.h"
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

static void add(Estimates &estimates, const hw::KernelOperation &op,
                const hw::System &system) {
  ++estimates.kernelOperations;
  if (hw::hasWeights(op.kind))
    estimates.macs += op.ofm.shape.getNumElements() * op.window.height *
                      op.window.width *
                      (hw::isReducing(op.kind) ? op.ifm.shape.depth : 1);
  // Every column of blocks reads the weights anew.
  int64_t readings = divideCeil(op.ofm.shape.height, op.block.height) *
                     divideCeil(op.ofm.shape.width, op.block.width);
  for (const hw::Span &span : concat<const hw::Span>(op.weights, op.scales))
    getMemory(estimates, system, span.region).weightReadBytes +=
        readings * span.length;
}

static void add(Estimates &estimates, const hw::Dma &dma,
                const hw::System &system) {
  getMemory(estimates, system, dma.source.region).weightReadBytes +=
      dma.source.length;
  if (dma.destination.region != hw::shramRegion)
    getMemory(estimates, system, dma.destination.region).weightWrittenBytes +=
        dma.source.length;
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
    for (const hw::Command &command : stream.commands) {
      if (const auto *op = std::get_if<hw::KernelOperation>(&command))
        add(result, *op, system);
      else if (const auto *dma = std::get_if<hw::Dma>(&command))
        add(result, *dma, system);
    }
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
                      : compilation.arenaBytes;
  auto nearest =
      std::ranges::min_element(compilation.front, {}, [&](const auto &plan) {
        return std::abs(plan.sramBytes - bytes);
      });
  return compilation.front.empty() ? nullptr : &*nearest;
}
