//===- Target.h - One configuration of an NPU -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_HARDWARE_TARGET_H
#define ETHOSU_HARDWARE_TARGET_H

#include "EthosU/Hardware/System.h"
#include "llvm/Support/Error.h"

namespace ethosu::hw {

struct Limits;
struct Span;

/// The NPUs that share a command set, and so a back end. The Ethos-U65 is of
/// the U55's generation.
enum class Generation { U55, U85 };

/// The two AXI ports.
struct Bus {
  int64_t beatBytes;
  bool canWritePort1;
  /// On an Ethos-U85, each stands for this many that serve the same memory.
  std::array<int64_t, 2> numPorts = {1, 1};
};

class Target {
public:
  virtual ~Target();

  /// Every NPU that models can be compiled for.
  static llvm::ArrayRef<const Target *> getAll();
  /// The error is one line that lists the known names.
  static llvm::Expected<const Target &> get(llvm::StringRef name);

  /// As in `ethos-u55-128`.
  virtual llvm::StringRef getName() const = 0;
  /// As in `Ethos-U55`.
  virtual llvm::StringRef getProduct() const = 0;
  virtual Generation getGeneration() const = 0;
  virtual Bus getBus() const = 0;
  virtual unsigned getNumCores() const = 0;
  virtual const Limits &getLimits() const = 0;
  /// Checks that the DMA can copy these contiguous bytes.
  virtual llvm::Error verifyCopy(const Span &source,
                                 const Span &destination) const = 0;
  /// The words by which the driver recognises this NPU.
  virtual uint32_t getConfigWord() const = 0;
  virtual uint32_t getIdWord() const = 0;
  /// The bits of the config word that the driver does not compare.
  virtual uint32_t getIgnoredConfigBits() const = 0;
  /// The multiplications of 8 bits in one cycle.
  int64_t getNumMacs() const { return 1 << (getConfigWord() & 15); }
};

} // namespace ethosu::hw

#endif // ETHOSU_HARDWARE_TARGET_H
