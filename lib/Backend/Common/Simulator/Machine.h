//===- Machine.h - What the simulator asks of a generation ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A generation implements both classes in its Simulator folder, and
// Machines.cpp picks it by the NPU that the payload names.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_MACHINE_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_MACHINE_H

#include "Backend/Common/Model/FeatureMap.h"
#include "EthosU/Simulator/Program.h"
#include "Profile.h"
#include "llvm/ADT/SmallVector.h"

namespace ethosu::sim {

/// A command, in terms that every generation shares.
struct CommandSummary {
  /// A convolution, a pool or an elementwise operation.
  struct Operation {
    llvm::SmallVector<hw::FeatureMap, 2> inputs;
    /// It has no elements if the sums stay in the accumulators.
    hw::FeatureMap output;
    llvm::SmallVector<hw::Span, 2> weights, scales;
    /// How many times it reads those.
    int64_t weightReadings = 0;
    int64_t macs = 0;
    /// If not, the output stays inside the NPU, and has no address.
    bool storesOutput = true;
  };
  /// A copy with strides or indices is given as if its bytes were contiguous.
  struct Copy {
    hw::Span source;
    /// Absent for a table, which goes into the NPU's own memory.
    std::optional<hw::Span> destination;
  };

  /// Such as `conv` or `dma_wait`.
  llvm::StringRef mnemonic;
  /// The index of the word that issues it.
  size_t position = 0;
  /// A wait or a branch has neither.
  std::optional<Operation> operation;
  std::optional<Copy> copy;
};

/// An NPU that executes one stream. It may keep decoded weights between runs.
class Machine {
public:
  virtual ~Machine() = default;

  /// The stream must have passed its check for `regions`. `histories` is empty,
  /// or has an entry for each element that the operations write.
  virtual llvm::Error run(llvm::ArrayRef<Region> regions,
                          llvm::MutableArrayRef<uint32_t> histories) = 0;
};

} // namespace ethosu::sim

namespace ethosu::hw {

/// The commands before STOP, with the register writes gathered into the
/// operations that read them. Only their own generation knows their form.
class DecodedStream {
public:
  /// Refuses unknown codes, reserved bits and an operation that reads a
  /// register which was never written.
  static llvm::Expected<std::unique_ptr<DecodedStream>>
  decode(const Target &target, llvm::ArrayRef<uint32_t> words);
  virtual ~DecodedStream() = default;

  virtual const Target &getTarget() const = 0;
  virtual size_t getNumCommands() const = 0;
  virtual sim::CommandSummary summarize(size_t command) const = 0;
  /// Prints a line for each command, with the registers that it reads.
  virtual void disassemble(llvm::raw_ostream &os) const = 0;

  /// Applies the static rules, as `sim::checkStream` describes.
  virtual llvm::Expected<sim::StreamEffects>
  check(llvm::ArrayRef<sim::RegionState> regions) const = 0;
  /// Fails for the first command that can be simulated, but is not known to
  /// work on an NPU. docs/internals/extensions.md gives the evidence.
  virtual llvm::Error checkProvenGround() const = 0;
  /// The settings of a command that Arm's compiler does not use; see
  /// Settings.h.
  virtual std::vector<std::string> findExtensions(size_t command) const = 0;

  /// Fails if a command has no clear meaning.
  virtual llvm::Expected<sim::Profile> profile(const System &system) const = 0;
  /// The stream must outlive the machine.
  virtual std::unique_ptr<sim::Machine> createMachine() const = 0;
};

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_MACHINE_H
