//===- CommandQueues.h - Commands that may run at once --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_COMMANDQUEUES_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_COMMANDQUEUES_H

#include "Access.h"
#include "Backend/Common/Model/Waits.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <deque>

namespace ethosu::sim {

/// The kernel operations and the DMAs that may be incomplete. The two queues
/// run in parallel and the NPU compares no addresses, so no command may write
/// what one in the other queue touches.
class CommandQueues {
public:
  struct Pending {
    Footprint footprint;
    /// The position of the command.
    size_t word;
  };

  CommandQueues(unsigned kernelDepth, unsigned dmaDepth)
      : kernels{kernelDepth, "KERNEL_WAIT"}, dmas{dmaDepth, "DMA_WAIT"} {}

  /// Applies rules C1 and C5 to a kernel operation that is about to start.
  llvm::Error checkKernel(const Footprint &footprint) const;
  void issueKernel(Footprint footprint, size_t word);
  /// Applies rules C2 and C3.
  llvm::Error issueDma(Footprint footprint, size_t word);
  void wait(hw::KernelWait wait) { kernels.retire(wait.count); }
  void wait(hw::DmaWait wait) { dmas.retire(wait.count); }

  /// Null if every kernel operation is complete.
  const Pending *getLastKernel() const {
    return kernels.commands.empty() ? nullptr : &kernels.commands.back();
  }
  bool isIdle() const {
    return kernels.commands.empty() && dmas.commands.empty();
  }

private:
  struct Queue {
    /// Issuing stalls while this many are incomplete.
    unsigned depth;
    llvm::StringRef waitName;
    std::deque<Pending> commands;

    void retire(unsigned remaining);
    /// Fails if one of `accesses` conflicts with one of the commands.
    llvm::Error checkApart(llvm::StringRef rule,
                           llvm::ArrayRef<Access> accesses) const;
  };

  Queue kernels, dmas;
};

/// Applies rule C8 to a kernel operation: `ofm` overlaps neither itself nor an
/// input, but for one that `isInPlace` accepts.
llvm::Error checkOverlap(const hw::FeatureMap &ofm, const Footprint &footprint,
                         llvm::function_ref<bool(const Access &)> isInPlace);
llvm::Error reportOverlap(const Access &output, const Access &input,
                          int64_t address);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_COMMANDQUEUES_H
