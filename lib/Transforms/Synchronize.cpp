//===- Synchronize.cpp - Add waits, and set each BLOCKDEP -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/NPU/NPUOps.h"
#include "EthosU/Transforms/Passes.h"
#include "Overlap.h"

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

  void visit(Operation *op, const hw::KernelOperation &kernel);
  void visit(Operation *op, const hw::Dma &dma);
  void visit(Operation *, hw::KernelWait wait) { kernels.wait(wait.count); }
  void visit(Operation *, hw::DmaWait wait) { dmas.wait(wait.count); }

private:
  template <typename WaitOp>
  void waitFor(Queue &queue, const Traffic &traffic, Operation *op) {
    if (std::optional<unsigned> count = queue.findWait(traffic)) {
      OpBuilder builder(op);
      WaitOp::create(builder, op->getLoc(), *count);
      queue.wait(*count);
    }
  }

  const hw::Target &target;
  Queue kernels, dmas;
  const hw::KernelOperation *previous = nullptr;
};
} // namespace

void Synchronizer::visit(Operation *op, const hw::KernelOperation &kernel) {
  Traffic traffic = Traffic::get(kernel, target);
  waitFor<DmaWaitOp>(dmas, traffic, op);
  // BLOCKDEP guards feature maps, but not weights that an operation wrote.
  Traffic streams;
  llvm::append_range(streams.reads, llvm::concat<const hw::Span>(
                                        kernel.weights, kernel.scales));
  waitFor<KernelWaitOp>(kernels, streams, op);

  cast<KernelOp>(op).setBlockdep(
      kernels.empty() ? 0 : getSafeBlockDependency(*previous, kernel, target));
  kernels.issue(std::move(traffic));
  previous = &kernel;
}

void Synchronizer::visit(Operation *op, const hw::Dma &dma) {
  Traffic traffic{{dma.source}, {dma.destination}};
  waitFor<KernelWaitOp>(kernels, traffic, op);
  waitFor<DmaWaitOp>(dmas, traffic, op);
  dmas.issue(std::move(traffic));
}

namespace {
struct Synchronize : ethosu::impl::SynchronizeBase<Synchronize> {
  void runOnOperation() override {
    FailureOr<hw::System> system = getSystem(getOperation());
    if (failed(system))
      return signalPassFailure();
    for (ProgramOp program : getOperation().getOps<ProgramOp>()) {
      FailureOr<std::vector<hw::Command>> commands = getCommands(program);
      if (failed(commands))
        return signalPassFailure();
      Synchronizer synchronizer(*system->target);
      SmallVector<Operation *> ops(
          llvm::make_pointer_range(*program.getBody()));
      for (auto [op, command] : llvm::zip_equal(ops, *commands))
        std::visit([&](auto &own) { synchronizer.visit(op, own); }, command);
    }
  }
};
} // namespace
