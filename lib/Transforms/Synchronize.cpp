//===- Synchronize.cpp - Add waits, and set each BLOCKDEP -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Transforms/Passes.h"
#include "Overlap.h"
#include "Programs.h"
#include "Sequence.h"

#include <deque>

namespace ethosu {
#define GEN_PASS_DEF_SYNCHRONIZE
#include "EthosU/Transforms/Passes.h.inc"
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
  explicit Synchronizer(const hw::Target &target)
      : target(target), kernels(target.getConcurrency().kernelOperations),
        dmas(target.getConcurrency().dmas) {}

  void visit(const hw::KernelOperation &kernel);
  void visit(const hw::Dma &dma);
  void visit(hw::KernelWait wait) { pass(kernels, wait); }
  void visit(hw::DmaWait wait) { pass(dmas, wait); }

  std::vector<hw::Command> commands;

private:
  template <typename Wait>
  void pass(Queue &queue, Wait wait) {
    queue.wait(wait.count);
    commands.emplace_back(wait);
  }
  template <typename Wait>
  void waitFor(Queue &queue, const Traffic &traffic) {
    if (std::optional<unsigned> count = queue.findWait(traffic))
      pass(queue, Wait{*count});
  }

  const hw::Target &target;
  Queue kernels, dmas;
  const hw::KernelOperation *previous = nullptr;
};
} // namespace

void Synchronizer::visit(const hw::KernelOperation &kernel) {
  Traffic traffic = Traffic::get(kernel, target);
  waitFor<hw::DmaWait>(dmas, traffic);
  // BLOCKDEP guards feature maps, but not weights that an operation wrote.
  Traffic streams;
  llvm::append_range(streams.reads, llvm::concat<const hw::Span>(
                                        kernel.weights, kernel.scales));
  waitFor<hw::KernelWait>(kernels, streams);

  std::get<hw::KernelOperation>(commands.emplace_back(kernel)).blockDependency =
      kernels.empty() ? 0 : getSafeBlockDependency(*previous, kernel, target);
  kernels.issue(std::move(traffic));
  previous = &kernel;
}

void Synchronizer::visit(const hw::Dma &dma) {
  Traffic traffic{{dma.source}, {dma.destination}};
  waitFor<hw::KernelWait>(kernels, traffic);
  waitFor<hw::DmaWait>(dmas, traffic);
  dmas.issue(std::move(traffic));
  commands.emplace_back(dma);
}

std::vector<hw::Command> ethosu::synchronize(ArrayRef<hw::Command> commands,
                                             const hw::Target &target) {
  Synchronizer synchronizer(target);
  for (const hw::Command &command : commands)
    std::visit([&](auto &own) { synchronizer.visit(own); }, command);
  return std::move(synchronizer.commands);
}

static void addWaits(Block &body, ArrayRef<hw::Command> commands,
                     const hw::System &system) {
  Block::iterator op = body.begin();
  for (const hw::Command &command : synchronize(commands, *system.target)) {
    // New waits come after any that were there.
    if (auto *kernel = std::get_if<hw::KernelOperation>(&command)) {
      cast<KernelOp>(*op++).setBlockdep(kernel->blockDependency);
    } else if (std::holds_alternative<hw::Dma>(command) ||
               isa<KernelWaitOp, DmaWaitOp>(*op)) {
      ++op;
    } else {
      OpBuilder builder(&*op);
      createCommand(builder, op->getLoc(), command);
    }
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
