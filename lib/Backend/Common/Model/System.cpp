//===- System.cpp - Built-in systems and memory modes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Hardware/System.h"
#include "BuiltIn.h"
#include "Errors.h"
#include "EthosU/Hardware/Target.h"

using namespace llvm;
using namespace ethosu::hw;

static Memory getSram(int64_t outstanding) {
  return {"Sram", 1, 32, 32, 32, outstanding, outstanding};
}

static Memory getFlash(double clockScale) {
  return {"OffChipFlash", clockScale, 128, 64, 64, 2, 0};
}

static Memory getDram(double clockScale, int64_t reads, int64_t numPorts = 1) {
  return {"Dram", clockScale, 128, 500, 250, reads, reads / 2, numPorts};
}

static Memory getU85Sram(int64_t latency, int64_t numPorts = 2) {
  return {"Sram", 1, 64, latency, latency, 8, 8, numPorts};
}

static Memory getU85Flash(int64_t latency) {
  return {"OffChipFlash", 0.0625, 128, latency, 0, 2, 0};
}

ArrayRef<BuiltInConfig> ethosu::hw::getBuiltInConfigs() {
  static const BuiltInConfig configs[] = {
      {"Ethos-U55",
       false,
       {"Ethos_U55_Deep_Embedded", 200e6, {getSram(8), getFlash(0.0625)}}},
      {"Ethos-U55",
       true,
       {"Ethos_U55_High_End_Embedded", 500e6, {getSram(8), getFlash(0.125)}}},
      {"Ethos-U65",
       false,
       {"Ethos_U65_Embedded", 500e6, {getSram(8), getFlash(0.0625)}}},
      {"Ethos-U65",
       false,
       {"Ethos_U65_Mid_End", 500e6, {getSram(8), getDram(0.46875, 12)}}},
      {"Ethos-U65",
       false,
       {"Ethos_U65_High_End", 1e9, {getSram(16), getDram(0.234375, 24)}}},
      {"Ethos-U65",
       true,
       {"Ethos_U65_Client_Server", 1e9, {getSram(16), getDram(0.75, 24)}}},
      {"Ethos-U85",
       false,
       {"Ethos_U85_SYS_Flash_Low", 200e6, {getU85Sram(8), getU85Flash(32)}}},
      {"Ethos-U85",
       false,
       {"Ethos_U85_SYS_Flash_High", 500e6, {getU85Sram(32), getU85Flash(64)}}},
      {"Ethos-U85",
       false,
       {"Ethos_U85_SYS_DRAM_Low",
        500e6,
        {getU85Sram(16), getDram(0.46875, 24)}}},
      {"Ethos-U85",
       true,
       {"Ethos_U85_SYS_DRAM_Mid", 1e9, {getU85Sram(32), getDram(0.75, 64)}}},
      {"Ethos-U85",
       false,
       {"Ethos_U85_SYS_DRAM_High",
        1e9,
        {getU85Sram(32, 4), getDram(0.75, 64, 2)}}},
  };
  return configs;
}

ArrayRef<MemoryMode> ethosu::hw::getBuiltInModes() {
  static const MemoryMode modes[] = {
      {"Sram_Only", 0, 0, 0, std::nullopt},
      {"Shared_Sram", 1, 0, 0, std::nullopt},
      {"Dedicated_Sram", 1, 1, 0, 384 << 10},
      {"Dedicated_Sram_256KB", 1, 1, 0, 256 << 10},
      {"Dedicated_Sram_384KB", 1, 1, 0, 384 << 10},
      {"Dedicated_Sram_512KB", 1, 1, 0, 512 << 10},
  };
  return modes;
}

Expected<SystemConfig> ethosu::hw::getBuiltInConfig(const Target &target,
                                                    StringRef name) {
  if (name.empty())
    return find_if(getBuiltInConfigs(),
                   [&](const BuiltInConfig &entry) {
                     return entry.isDefault &&
                            entry.product == target.getProduct();
                   })
        ->config;
  auto found = lookUp(
      getBuiltInConfigs(), "system configuration", name,
      [](const BuiltInConfig &entry) { return StringRef(entry.config.name); });
  if (!found)
    return found.takeError();
  if (found->product != target.getProduct())
    return makeError("system configuration {0} is for an {1}, not for {2}",
                     name, found->product, target.getName());
  return found->config;
}

void ethosu::hw::limitPorts(const Target &target, SystemConfig &config) {
  for (auto [memory, most] : zip_equal(config.ports, target.getBus().numPorts))
    memory.numPorts = std::clamp<int64_t>(memory.numPorts, 1, most);
}

StringRef ethosu::hw::getDefaultMode(const SystemConfig &config) {
  return config.ports[1].name == "Dram" ? "Dedicated_Sram_384KB"
                                        : "Shared_Sram";
}

unsigned MemoryMode::getPort(unsigned region) const {
  if (region == constantRegion)
    return constantPort;
  return region == fastRegion ? cachePort : arenaPort;
}

Expected<System> System::get(StringRef accelerator, StringRef systemConfig,
                             StringRef memoryMode) {
  auto target =
      Target::get(accelerator.empty() ? "ethos-u55-256" : accelerator);
  if (!target)
    return target.takeError();
  return get(*target, systemConfig, memoryMode);
}

Expected<System> System::get(const Target &target, StringRef systemConfig,
                             StringRef memoryMode) {
  auto config = getBuiltInConfig(target, systemConfig);
  if (!config)
    return config.takeError();
  limitPorts(target, *config);
  if (memoryMode.empty())
    memoryMode = getDefaultMode(*config);
  auto mode =
      lookUp(getBuiltInModes(), "memory mode", memoryMode,
             [](const MemoryMode &entry) { return StringRef(entry.name); });
  if (!mode)
    return mode.takeError();

  System system{&target, *config, *mode};
  if (Error error = system.verify())
    return error;
  return system;
}

/// Vendors also use port 1 as a label for a second RAM that the driver reaches
/// through port 0.
static bool hasSecondRam(const SystemConfig &config) {
  return config.ports[1].name == "Dram" &&
         none_of(getBuiltInConfigs(), [&](const BuiltInConfig &entry) {
           return entry.config.name == config.name;
         });
}

Error System::verify() const {
  for (unsigned port : {mode.arenaPort, mode.cachePort}) {
    if (port == 1 && !target->getBus().canWritePort1 && !hasSecondRam(config))
      return makeError("memory mode {0} writes through AXI port 1, which is "
                       "read-only on {1}",
                       mode.name, target->getName());
    if (config.ports[port].maxWrites == 0)
      return makeError("memory mode {0} writes through AXI port {1}, where {2} "
                       "has read-only {3}",
                       mode.name, port, config.name, config.ports[port].name);
  }
  if (StringRef cache = config.ports[mode.cachePort].name; cache != "Sram")
    return makeError(
        "memory mode {0} needs Sram on AXI port {1}, where {2} has {3}",
        mode.name, mode.cachePort, config.name, cache);
  return Error::success();
}
