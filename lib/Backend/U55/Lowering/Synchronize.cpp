//===- Synchronize.cpp - Add waits, and set each BLOCKDEP -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"
#include "Passes.h"
#include "Programs.h"
#include "Sequence.h"

#include <deque>

namespace ethosu::u55 {
#define GEN_PASS_DEF_SYNCHRONIZE
#include "Backend/U55/Lowering/Passes.h.inc"
} // namespace ethosu::u55

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;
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
  explicit Synchronizer(const U55Target &target)
      : target(target), kernels(target.getConcurrency().kernelOperations),
        dmas(target.getConcurrency().dmas) {}

  void visit(const KernelOperation &kernel);
  void visit(const Dma &dma);
  void visit(KernelWait wait) { appendWait(kernels, wait); }
  void visit(DmaWait wait) { appendWait(dmas, wait); }

  std::vector<Command> commands;

private:
  template <typename Wait>
  void appendWait(Queue &queue, Wait wait) {
    queue.wait(wait.count);
    commands.emplace_back(wait);
  }
  template <typename Wait>
  void waitFor(Queue &queue, const Traffic &traffic) {
    if (std::optional<unsigned> count = queue.findWait(traffic))
      appendWait(queue, Wait{*count});
  }

  const U55Target &target;
  Queue kernels, dmas;
  const KernelOperation *previous = nullptr;
};
} // namespace

void Synchronizer::visit(const KernelOperation &kernel) {
  Traffic traffic = Traffic::get(kernel, target);
  waitFor<DmaWait>(dmas, traffic);
  // BLOCKDEP guards feature maps, but not weights that an operation wrote.
  Traffic streams;
  llvm::append_range(streams.reads, llvm::concat<const hw::Span>(
                                        kernel.weights, kernel.scales));
  waitFor<KernelWait>(kernels, streams);

  std::get<KernelOperation>(commands.emplace_back(kernel)).blockDependency =
      kernels.empty() ? 0 : getSafeBlockDependency(*previous, kernel, target);
  kernels.issue(std::move(traffic));
  previous = &kernel;
}

void Synchronizer::visit(const Dma &dma) {
  Traffic traffic{{dma.source}, {dma.destination}};
  waitFor<KernelWait>(kernels, traffic);
  waitFor<DmaWait>(dmas, traffic);
  dmas.issue(std::move(traffic));
  commands.emplace_back(dma);
}

std::vector<Command> u55::synchronize(ArrayRef<Command> commands,
                                      const U55Target &target) {
  Synchronizer synchronizer(target);
  for (const Command &command : commands)
    std::visit([&](auto &own) { synchronizer.visit(own); }, command);
  return std::move(synchronizer.commands);
}

static void addWaits(Block &body, ArrayRef<Command> commands,
                     const hw::System &system) {
  Block::iterator op = body.begin();
  for (const Command &command : synchronize(commands, getTarget(system))) {
    // `op` follows the same commands in the IR. New waits come after any that
    // were there, so a wait is new exactly if `op` is not one.
    if (auto *kernel = std::get_if<KernelOperation>(&command)) {
      cast<KernelOp>(*op++).setBlockdep(kernel->blockDependency);
    } else if (std::holds_alternative<Dma>(command) ||
               isa<KernelWaitOp, DmaWaitOp>(*op)) {
      ++op;
    } else {
      OpBuilder builder(&*op);
      createCommand(builder, op->getLoc(), command);
    }
  }
}

namespace {
struct Synchronize : u55::impl::SynchronizeBase<Synchronize> {
  void runOnOperation() override {
    if (failed(rewritePrograms(getOperation(), addWaits)))
      signalPassFailure();
  }
};
} // namespace
