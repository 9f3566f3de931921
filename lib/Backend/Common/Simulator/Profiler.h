//===- Profiler.h - Plays commands against the clock ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Three engines run side by side: the command reader, the kernel queue and the
// copy queue. Each works on one task, at the full speed of its cost unless the
// tasks together ask more of a port than it has. The clock jumps from the end
// of one task to the next.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PROFILER_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PROFILER_H

#include "Backend/Common/Model/Waits.h"
#include "Profile.h"

#include <deque>
#include <functional>

namespace ethosu::sim {

/// Takes the commands of a stream in order, each by its index and its cost.
class Profiler {
public:
  struct Npu {
    /// How many may be incomplete at once.
    unsigned kernelOperations, dmas;
    int64_t beatBytes;
    /// The cost of the next bytes of the stream, which is read ahead.
    std::function<hw::Cost(int64_t bytes)> estimateFetch;
  };

  Profiler(Npu npu, size_t numCommands)
      : npu(std::move(npu)), charges(numCommands + 1) {
    result.commands.resize(charges.size());
  }

  /// Reads the stream up to `numWords`, on behalf of `command`. Each command is
  /// read before it is issued.
  void read(size_t command, size_t numWords);
  void issueKernel(size_t command, const hw::Cost &cost,
                   unsigned blockDependency);
  void issueCopy(size_t command, const hw::Cost &cost);
  void wait(size_t command, hw::KernelWait wait) {
    stall(command, kernels, wait.count);
  }
  void wait(size_t command, hw::DmaWait wait) {
    stall(command, copies, wait.count);
  }
  /// Reads the STOP, and waits for all that is incomplete.
  Profile finish() &&;

private:
  struct Task {
    Task(size_t command, const hw::Cost &cost, double cycles, Cause cause,
         double busyCycles)
        : command(command), remaining(cycles), cause(cause),
          causeShare(busyCycles / cycles),
          demand{cost.ports[0].cycles / cycles, cost.ports[1].cycles / cycles} {
    }

    size_t command;
    /// Cycles of work left, at full speed.
    double remaining;
    /// The share of them that `cause` explains; the pipeline takes the rest.
    Cause cause;
    double causeShare;
    /// The share of each port's time that it takes at full speed.
    std::array<double, 2> demand;

    double speed = 1;
    /// The port that holds the speed down, if one does.
    unsigned slowPort = 0;
  };

  /// Tasks that run one after another.
  using Queue = std::deque<Task>;

  static void sharePorts(llvm::ArrayRef<Task *> running);
  void enqueue(Queue &queue, const Task &task, const hw::Cost &cost);
  /// Runs the clock until `queue` has at most `size` tasks.
  void drain(const Queue &queue, size_t size);
  /// The same, as the whole work of `command`.
  void stall(size_t command, const Queue &queue, size_t size);
  void finishOneTask();

  Npu npu;
  double now = 0;
  size_t wordsRead = 0, bytesFetched = 0;
  Queue kernels, copies, reader;
  std::vector<std::array<double, numCauses>> charges;
  Profile result;
};

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PROFILER_H
