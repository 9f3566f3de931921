//===- Synchronize.cpp - Add waits, and set each BLOCKDEP -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Passes.h"
#include "Programs.h"
#include "Sequence.h"

#include <deque>

namespace ethosu {
#define GEN_PASS_DEF_SYNCHRONIZE
#include "Backend/Common/Lowering/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

namespace {
/// The commands of one kind that may be incomplete, oldest first.
class Queue {
public:
  explicit Queue(unsigned depth) : depth(depth) {}

  /// The most commands that may stay incomplete if none is to conflict with
  /// `next`; nothing if all may.
  std::optional<unsigned> findWait(const Traffic &next) const {
    for (auto [newer, earlier] : llvm::enumerate(llvm::reverse(pending)))
      if (earlier.conflictsWith(next))
        return newer;
    return std::nullopt;
  }
  void wait(unsigned count) {
    while (pending.size() > count)
      pending.pop_front();
  }
  void issue(Traffic traffic) {
    pending.push_back(std::move(traffic));
    wait(depth);
  }
  bool empty() const { return pending.empty(); }

private:
  unsigned depth;
  std::deque<Traffic> pending;
};

class Synchronizer {
public:
  explicit Synchronizer(hw::Concurrency queues)
      : kernels(queues.kernelOperations), dmas(queues.dmas) {}

  void visit(const std::unique_ptr<Task> &task);
  void visit(const Copy &copy) {
    issueCopy({{copy.source}, {copy.destination}});
  }
  void visit(hw::KernelWait wait) { kernels.wait(wait.count); }
  void visit(hw::DmaWait wait) { dmas.wait(wait.count); }

  /// The waits that have to come before the command that was last visited.
  SmallVector<Command, 2> waits;
  /// Its BLOCKDEP, if it is a kernel operation.
  unsigned blockDependency = 0;

private:
  template <typename Wait>
  void waitFor(Queue &queue, const Traffic &traffic) {
    if (std::optional<unsigned> count = queue.findWait(traffic)) {
      queue.wait(*count);
      waits.emplace_back(Wait{*count});
    }
  }
  void issueCopy(Traffic traffic);

  Queue kernels, dmas;
  const Task *previous = nullptr;
};
} // namespace

void Synchronizer::issueCopy(Traffic traffic) {
  waitFor<hw::KernelWait>(kernels, traffic);
  waitFor<hw::DmaWait>(dmas, traffic);
  dmas.issue(std::move(traffic));
}

void Synchronizer::visit(const std::unique_ptr<Task> &task) {
  Traffic traffic = task->getTraffic();
  if (task->isCopy())
    return issueCopy(std::move(traffic));
  waitFor<hw::DmaWait>(dmas, traffic);
  // BLOCKDEP guards feature maps, but not weights that an operation wrote.
  waitFor<hw::KernelWait>(kernels, {traffic.streams});
  blockDependency = task->overlap(kernels.empty() ? nullptr : previous);
  kernels.issue(std::move(traffic));
  previous = task.get();
}

std::vector<Command> ethosu::synchronize(std::vector<Command> commands,
                                         hw::Concurrency queues) {
  Synchronizer synchronizer(queues);
  std::vector<Command> result;
  for (Command &command : commands) {
    std::visit([&](auto &own) { synchronizer.visit(own); }, command);
    llvm::move(std::exchange(synchronizer.waits, {}),
               std::back_inserter(result));
    result.push_back(std::move(command));
  }
  return result;
}

static void addWaits(Block &body, std::vector<Command> commands,
                     const Backend &backend) {
  Synchronizer synchronizer(backend.getLimits().concurrency);
  Block::iterator op = body.begin();
  for (Command &command : commands) {
    std::visit([&](auto &own) { synchronizer.visit(own); }, command);
    OpBuilder builder(&*op);
    for (const Command &wait : std::exchange(synchronizer.waits, {}))
      createOps(builder, op->getLoc(), wait);
    for (unsigned left = getNumOps(command); left > 0; --left)
      if (auto kernel = dyn_cast<KernelOpInterface>(*op++))
        kernel.setBlockdep(synchronizer.blockDependency);
  }
}

namespace {
struct Synchronize : ethosu::impl::SynchronizeBase<Synchronize> {
  void runOnOperation() override {
    if (failed(rewritePrograms(getOperation(), addWaits)))
      signalPassFailure();
  }
};
} // namespace
