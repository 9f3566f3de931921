//===- System.h - The memories around the NPU -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_HARDWARE_SYSTEM_H
#define ETHOSU_HARDWARE_SYSTEM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <optional>
#include <string>

namespace ethosu::hw {

class Target;

/// The regions that every runtime passes to the driver.
constexpr unsigned constantRegion = 0;
constexpr unsigned arenaRegion = 1;
constexpr unsigned fastRegion = 2;
constexpr unsigned numRegions = 8;

/// The memory behind one AXI port. Times are in NPU cycles.
struct Memory {
  /// Sram, Dram, OnChipFlash or OffChipFlash.
  std::string name;
  double clockScale = 1;
  int64_t burstBytes = 32;
  int64_t readLatency = 32, writeLatency = 32;
  int64_t maxReads = 8, maxWrites = 8;
  /// An Ethos-U85 may reach it through several ports, each with those limits.
  int64_t numPorts = 1;
};

struct SystemConfig {
  std::string name;
  double clockHz = 0;
  std::array<Memory, 2> ports;
};

/// Which port serves each region.
struct MemoryMode {
  std::string name;
  unsigned constantPort = 1;
  unsigned arenaPort = 0;
  unsigned cachePort = 0;
  /// The size of the fast region, or of the arena if there is none.
  std::optional<int64_t> cacheBytes;

  bool hasFastRegion() const { return cachePort != arenaPort; }
  unsigned getPort(unsigned region) const;
};

/// An NPU in its surroundings: everything that a model is compiled for.
struct System {
  const Target *target = nullptr;
  SystemConfig config;
  MemoryMode mode;
  /// Whether commands may have settings that Arm's compiler does not use.
  bool allowsExtensions = true;

  /// Looks up built-in names; an empty one selects the default. The error for
  /// an unknown name is one line that lists the known ones. A combination that
  /// the NPU cannot have is an error too.
  static llvm::Expected<System> get(llvm::StringRef accelerator,
                                    llvm::StringRef systemConfig = "",
                                    llvm::StringRef memoryMode = "");

  static llvm::Expected<System> get(const Target &target,
                                    llvm::StringRef systemConfig = "",
                                    llvm::StringRef memoryMode = "");

  /// Checks that the NPU can write the regions that it has to.
  llvm::Error verify() const;
};

} // namespace ethosu::hw

#endif // ETHOSU_HARDWARE_SYSTEM_H
