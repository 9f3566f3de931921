//===- Rules.h - What a command stream must obey --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The checks that need no data: limits, blocks and buffers, hazards between
// commands, bounds, and reads of bytes that were never written. They reject
// what would be wrong on an NPU even where running the commands one after the
// other gives the right numbers. docs/simulator.md lists the rules.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_SIMULATOR_RULES_H
#define ETHOSU_SIMULATOR_RULES_H

#include "EthosU/Hardware/Target.h"
#include "EthosU/Simulator/ByteSet.h"

namespace ethosu::hw {
/// The commands of a stream. Program::getStream gives one.
class DecodedStream;
} // namespace ethosu::hw

namespace ethosu::sim {

/// A command that breaks a rule.
class CommandError : public llvm::ErrorInfo<CommandError> {
public:
  /// Blames the command `mnemonic`, which word `position` issues, for `cause`.
  CommandError(llvm::StringRef mnemonic, size_t position, size_t index,
               llvm::Error cause);

  size_t getCommandIndex() const { return index; }
  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static char ID; // NOLINT(readability-identifier-naming)

private:
  size_t index;
  std::string text;
};

/// A region as the stream finds it.
struct RegionState {
  int64_t size = 0;
  /// The bytes that hold a value.
  ByteSet defined;
};

/// What a stream does to one region.
struct RegionEffects {
  /// The bytes whose values on entry are used.
  ByteSet required;
  /// The bytes that are left with a new value.
  ByteSet written;
  /// The bytes that may be overwritten, and are left with no value.
  ByteSet clobbered;

  ByteSet getModified() const {
    ByteSet bytes = written;
    return bytes |= clobbered;
  }
  bool operator==(const RegionEffects &) const = default;
};

using StreamEffects = std::array<RegionEffects, hw::numRegions>;

/// Checks `stream` against memory in which `regions[i]` is base address `i`.
/// Fails with a CommandError for the first command that breaks a rule. A pass
/// holds for any regions of the same sizes whose required bytes are defined.
llvm::Expected<StreamEffects> checkStream(const hw::Target &target,
                                          const hw::DecodedStream &stream,
                                          llvm::ArrayRef<RegionState> regions);

} // namespace ethosu::sim

#endif // ETHOSU_SIMULATOR_RULES_H
