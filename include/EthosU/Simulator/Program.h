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

class Machine;

/// The host memory behind one base address.
struct Region {
  llvm::MutableArrayRef<uint8_t> data;
  /// One flag for each byte, non-zero if it holds a value; a run updates them.
  /// Null means that every byte does.
  uint8_t *defined = nullptr;
};

/// Odd, so that no value drops out of a history.
constexpr uint32_t historyFactor = 0x9E3779B1;

/// Executes a command stream bit for bit. The first run checks the static rules
/// and decodes the weights; later runs repeat only what their memory changes.
class Program {
public:
  /// Decodes the words of `payload`.
  static llvm::Expected<Program> create(const hw::Payload &payload);
  Program(Program &&) noexcept;
  ~Program();

  const hw::Target &getTarget() const;
  const hw::DecodedStream &getStream() const { return *stream; }

  /// Runs with `regions[i]` as base address `i`. If a static rule is broken,
  /// the regions stay as they were.
  llvm::Error run(llvm::ArrayRef<Region> regions);

  /// Makes each later run add to the histories.
  void keepHistories() { keepsHistories = true; }
  /// One for each element that a kernel operation writes, in the order of the
  /// commands. It starts at 0, and each run makes it `(history + bits) *
  /// historyFactor`, for the element's bits as an unsigned number. Equal
  /// histories show that two elements agreed in every run, wherever they lie.
  llvm::ArrayRef<uint32_t> getHistories() const { return histories; }

private:
  explicit Program(std::unique_ptr<hw::DecodedStream> decoded);

  bool isCheckedFor(llvm::ArrayRef<Region> regions) const;
  llvm::Error check(llvm::ArrayRef<Region> regions);

  std::unique_ptr<hw::DecodedStream> stream;
  std::unique_ptr<Machine> machine;

  /// The outcome of the last check that passed, and the sizes that it assumed.
  std::optional<StreamEffects> effects;
  std::vector<size_t> checkedSizes;

  bool keepsHistories = false;
  std::vector<uint32_t> histories;
};

} // namespace ethosu::sim

#endif // ETHOSU_SIMULATOR_PROGRAM_H
