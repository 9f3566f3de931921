//===- Synchronize.cpp - Add waits, and set each BLOCKDEP -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Passes.h"
#include "Programs.h"
#include "Sequence.h"
#include "Support/StepFunction.h"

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
  /// No wait leaves more than `longestWait` of them.
  Queue(unsigned depth, unsigned longestWait)
      : depth(depth), longestWait(longestWait) {}

  /// The most commands that may stay incomplete if none is to conflict with
  /// `next`; nothing if all may.
  std::optional<unsigned> findWait(const Traffic &next) const {
    for (auto [newer, earlier] : llvm::enumerate(llvm::reverse(pending)))
      if (earlier.conflictsWith(next))
        return std::min<unsigned>(newer, longestWait);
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
  unsigned depth, longestWait;
  std::deque<Traffic> pending;
};

class Synchronizer {
public:
  explicit Synchronizer(const Backend &backend)
      : queues(backend.getLimits().concurrency),
        kernels(queues.kernelOperations, queues.kernelOperations),
        dmas(queues.dmas,
             backend.allowsExtensions() ? queues.dmas : queues.provenDmaWait) {}

  void visit(const std::unique_ptr<Task> &task);
  void visit(const Copy &copy) {
    issueCopy({{copy.source}, {copy.destination}});
  }
  void visit(hw::KernelWait wait) { kernels.wait(wait.count); }
  void visit(hw::DmaWait wait) { dmas.wait(wait.count); }
  /// Makes the next command wait for every kernel operation.
  void finishKernels() {
    if (!kernels.empty())
      waits.emplace_back(hw::KernelWait{0});
    kernels.wait(0);
  }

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

  hw::Concurrency queues;
  Queue kernels, dmas;
  const Task *previous = nullptr;
};

/// Finds the weights that a kernel operation has written. A full queue would
/// prove them complete too, but the extension is defined with KERNEL_WAIT 0.
class WrittenWeights {
public:
  /// Takes each command in turn, and says whether it is the first to read some.
  bool visit(const Command &command);

private:
  void mark(const hw::Span &span, bool isByKernel) {
    isFresh[span.region].assign(span.offset, span.offset + span.length,
                                isByKernel);
  }
  std::array<StepFunction<bool>, hw::tableRegion + 1> isFresh;
};
} // namespace

bool WrittenWeights::visit(const Command &command) {
  if (const auto *copy = std::get_if<Copy>(&command))
    mark(copy->destination, false);
  const auto *task = std::get_if<std::unique_ptr<Task>>(&command);
  if (!task)
    return false;
  Traffic traffic = (*task)->getTraffic();
  bool readsFresh = false;
  for (const hw::Span &span : traffic.streams) {
    readsFresh |= llvm::is_contained(
        isFresh[span.region].getValues(span.offset, span.offset + span.length),
        true);
    mark(span, false);
  }
  for (const hw::Span &span : traffic.writes)
    mark(span, true);
  return readsFresh;
}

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
                                         const Backend &backend) {
  Synchronizer synchronizer(backend);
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
  Synchronizer synchronizer(backend);
  Block::iterator op = body.begin();
  WrittenWeights written;
  for (Command &command : commands) {
    if (written.visit(command))
      synchronizer.finishKernels();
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
