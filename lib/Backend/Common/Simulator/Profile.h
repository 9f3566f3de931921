//===- Profile.h - Estimated cycles of a command stream -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Plays a stream's commands against the clock, without their data. The method
// and its error are in docs/internals/cycle-model.md.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PROFILE_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PROFILE_H

#include "Backend/Common/Model/Cost.h"
#include "EthosU/Simulator/Rules.h"
#include "llvm/Support/raw_ostream.h"

namespace ethosu::sim {

/// What the NPU is waiting for.
enum class Cause : unsigned {
  MacArray,
  OutputUnit,
  Port0,
  Port1,
  /// Starting an operation, filling and draining its pipeline, and latency.
  Pipeline,
  /// A copy that no kernel operation hides.
  Dma,
  /// Reading the commands themselves.
  CommandFetch,
};
constexpr unsigned numCauses = unsigned(Cause::CommandFetch) + 1;

llvm::StringRef getName(Cause cause);

struct CommandProfile {
  /// When the command runs. A wait starts when it is read.
  int64_t start = 0, end = 0;
  /// The cycles charged to it, and their chief cause. Each cycle goes to the
  /// kernel operation that is running, else to the copy, else to the command
  /// that is being read.
  int64_t cycles = 0;
  Cause cause = Cause::CommandFetch;
  /// What it would take with the NPU to itself.
  hw::Cost cost;
};

struct Profile {
  int64_t cycles = 0;
  std::array<int64_t, numCauses> cyclesByCause = {};
  /// The traffic of each AXI port, the commands' own included.
  std::array<hw::PortLoad, 2> ports;
  /// One for each command of the stream, and a last one for STOP.
  std::vector<CommandProfile> commands;

  void addTraffic(llvm::ArrayRef<hw::PortLoad> loads);
  /// Adds the totals of a stream that runs after this one.
  void addTotals(const Profile &other);
};

struct ProfiledStream {
  std::unique_ptr<hw::DecodedStream> stream;
  Profile profile;
};

llvm::Expected<ProfiledStream> decodeAndProfile(llvm::ArrayRef<uint32_t> words,
                                                const hw::System &system);

/// Prints a line for each command that takes time.
void printCommands(const Profile &profile, const hw::DecodedStream &stream,
                   llvm::raw_ostream &os);
/// Prints the cycles, their causes and the traffic.
void printTotals(const Profile &profile, const hw::System &system,
                 llvm::raw_ostream &os);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PROFILE_H
