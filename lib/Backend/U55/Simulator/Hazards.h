//===- Hazards.h - Conflicts between and inside commands ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_HAZARDS_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_HAZARDS_H

#include "Footprint.h"

#include <deque>

namespace ethosu::u55 {

/// Follows the NPU's two queues, to find commands that may run at once although
/// one of them writes what the other touches. The NPU compares no addresses.
class HazardTracker {
public:
  explicit HazardTracker(const U55Target &target) : target(target) {}

  /// `word` is the position of the command. `op` must outlive the tracker.
  llvm::Error issue(const KernelOperation &op, Footprint footprint,
                    size_t word);
  llvm::Error issue(const Dma &dma, Footprint footprint, size_t word);
  void wait(KernelWait wait) { retire(kernels, wait.count); }
  void wait(DmaWait wait) { retire(dmas, wait.count); }

private:
  /// A command that may be incomplete.
  struct Pending {
    /// Null for a DMA.
    const KernelOperation *op;
    Footprint footprint;
    size_t word;
  };
  using Queue = std::deque<Pending>;

  static void retire(Queue &queue, unsigned remaining);
  llvm::Error checkApart(llvm::StringRef rule, llvm::ArrayRef<Access> accesses,
                         const Queue &queue) const;
  llvm::Error checkSuccession(const Pending &first,
                              const Pending &second) const;

  const U55Target &target;
  Queue kernels, dmas;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_HAZARDS_H
