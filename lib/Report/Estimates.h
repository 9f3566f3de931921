//===- Estimates.h - Time, traffic and memory in sum ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_ESTIMATES_H
#define ETHOSU_LIB_REPORT_ESTIMATES_H

#include "Backend/Common/Simulator/Profile.h"
#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// What one inference asks of one kind of memory.
struct MemoryUse {
  /// As in `Off-chip Flash`, and `off_chip_flash`.
  llvm::StringRef label, key;
  /// As in Vela, without the commands.
  int64_t usedBytes = 0;
  double bytesPerSecond = 0;
  int64_t readBytes = 0, writtenBytes = 0, busyCycles = 0;
  /// The parts of the traffic that are weights, scales and tables.
  int64_t weightReadBytes = 0, weightWrittenBytes = 0;
  int64_t commandReadBytes = 0;
};

/// What the streams of a compilation come to, by the simulator's cycle model.
struct Estimates {
  static llvm::Expected<Estimates> get(const Compilation &compilation);

  /// Only its totals are set.
  sim::Profile profile;
  double seconds = 0;
  int64_t commandBytes = 0, numOperations = 0, macs = 0;

  /// SRAM, DRAM, on-chip and off-chip flash. As in Vela, constants in the
  /// arena's SRAM count as on-chip flash, which leaves the arena's size plain.
  std::array<MemoryUse, 4> memories;
  /// The places in `memories` of the constants and of the arena.
  unsigned constantMemory = 0, arenaMemory = 0;

  /// What the kernel operations would take if no memory kept them waiting.
  int64_t computeCycles = 0;

  int64_t getSramBytes() const { return memories.front().usedBytes; }
};

/// Such as `Off-chip Flash`, for the memory behind an AXI port.
llvm::StringRef getLabel(const hw::Memory &memory);
/// Names a port's cause after its memory.
std::string getLabel(sim::Cause cause, const hw::System &system);

/// The plan on the front that was compiled, or null if the front is empty.
const Compilation::Tradeoff *getChosenPlan(const Compilation &compilation);

/// What to try next, a sentence each, the most promising first.
std::vector<std::string> getHints(const Compilation &compilation,
                                  const Estimates &estimates);

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_ESTIMATES_H
