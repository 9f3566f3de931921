//===- Hazards.h - Commands that may not overlap in time ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_SIMULATOR_HAZARDS_H
#define ETHOSU_LIB_BACKEND_U85_SIMULATOR_HAZARDS_H

#include "Backend/Common/Simulator/CommandQueues.h"
#include "Backend/U85/Model/U85Target.h"

namespace ethosu::u85 {

using namespace sim;

/// Follows the NPU's two queues, to find commands that may run at once although
/// one of them writes what the other touches. The commands must have passed
/// `checkSequence`.
class HazardTracker {
public:
  explicit HazardTracker(const U85Target &target)
      : target(target),
        queues(U85Target::kernelQueueDepth, U85Target::dmaQueueDepth) {}

  /// `word` is the position of the command. `op` must outlive the tracker.
  llvm::Error issue(const KernelOperation &op, Footprint footprint,
                    size_t word);
  llvm::Error issue(const Dma &dma, Footprint footprint, size_t word);
  void wait(auto wait) { queues.wait(wait); }
  bool isIdle() const { return queues.isIdle(); }

private:
  /// An operation of a chain. One on its own is a chain of one.
  struct Member {
    const KernelOperation *op;
    Footprint footprint;
    size_t word;
  };

  llvm::Error checkSuccession(const KernelOperation &op,
                              const Footprint &footprint) const;
  llvm::Error checkInPlace() const;

  const U85Target &target;
  CommandQueues queues;
  /// The chain that is being issued. It joins the queue as one operation.
  llvm::SmallVector<Member, 4> chain;
  /// The last operation of the chain before it.
  const KernelOperation *previous = nullptr;
};

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_SIMULATOR_HAZARDS_H
