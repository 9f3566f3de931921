//===- Program.h - A command stream that can be run -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_SIMULATOR_PROGRAM_H
#define ETHOSU_SIMULATOR_PROGRAM_H

#include "EthosU/Hardware/Payload.h"
#include "EthosU/Simulator/Rules.h"

#include <memory>

namespace ethosu::sim {

class Executor;

/// The host memory behind one base address.
struct Region {
  llvm::MutableArrayRef<uint8_t> data;
  /// One flag for each byte, non-zero if it holds a value; a run updates them.
  /// Null means that every byte does.
  uint8_t *defined = nullptr;
};

/// Executes a command stream bit for bit. The first run checks the static rules
/// and decodes the weights; later runs repeat only what their memory changes.
class Program {
public:
  /// Decodes the words of `payload`.
  static llvm::Expected<Program> create(const hw::Payload &payload);
  Program(Program &&) noexcept;
  ~Program();

  const hw::Target &getTarget() const { return target; }
  const hw::DecodedStream &getStream() const { return stream; }

  /// Runs with `regions[i]` as base address `i`. If a static rule is broken,
  /// the regions stay as they were.
  llvm::Error run(llvm::ArrayRef<Region> regions);

private:
  Program(const hw::Target &target, hw::DecodedStream stream);

  bool isCheckedFor(llvm::ArrayRef<Region> regions) const;
  llvm::Error check(llvm::ArrayRef<Region> regions);

  const hw::Target &target;
  hw::DecodedStream stream;
  std::unique_ptr<Executor> executor;

  /// The outcome of the last check that passed, and the sizes that it assumed.
  std::optional<StreamEffects> effects;
  std::vector<size_t> checkedSizes;
};

} // namespace ethosu::sim

#endif // ETHOSU_SIMULATOR_PROGRAM_H
