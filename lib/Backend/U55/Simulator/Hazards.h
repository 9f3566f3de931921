//===- Hazards.h - Conflicts between and inside commands ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_HAZARDS_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_HAZARDS_H

#include "Backend/Common/Simulator/CommandQueues.h"
#include "Footprint.h"

namespace ethosu::u55 {

/// Follows the NPU's two queues, to find commands that may run at once although
/// one of them writes what the other touches. The NPU compares no addresses.
class HazardTracker {
public:
  explicit HazardTracker(const U55Target &target)
      : target(target), queues(target.getConcurrency().kernelOperations,
                               target.getConcurrency().dmas) {}

  /// `word` is the position of the command. `op` must outlive the tracker.
  llvm::Error issue(const KernelOperation &op, Footprint footprint,
                    size_t word);
  llvm::Error issue(const Dma &dma, Footprint footprint, size_t word);
  void wait(auto wait) { queues.wait(wait); }

private:
  llvm::Error checkSuccession(const KernelOperation &op,
                              const Footprint &footprint) const;

  const U55Target &target;
  CommandQueues queues;
  /// The last kernel operation that was issued.
  const KernelOperation *previous = nullptr;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_HAZARDS_H
