//===- Prefetch.cpp - Starts copies ahead of their readers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The NPU reads its commands in order and stalls at a full queue, so a copy
// that is too early holds up the kernel operations behind it, and one that is
// too late leaves the flash idle. This pass merges the two kinds of command in
// the order in which their queues would take them.
//
//===----------------------------------------------------------------------===//

#include "Cascader/Kernels.h"

#include "Passes.h"
#include "Programs.h"
#include "Sequence.h"
#include "Support/StepFunction.h"

#include <deque>

namespace ethosu {
#define GEN_PASS_DEF_PREFETCH
#include "Backend/Common/Lowering/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// A copy is dropped if it repeats one of this many earlier ones whose bytes
/// are intact. Raising it finds more repeats, but each command scans them all.
constexpr size_t maxIntact = 64;

namespace {
struct Kernel {
  size_t command;
  int64_t cycles;
  /// How long it keeps the port of the constants busy.
  int64_t flashCycles;
  /// The cycles of all the kernel operations before it.
  int64_t earlierCycles;
  /// When its copies are complete, and when it is.
  int64_t ready = 0, end = 0;
};

struct QueuedCopy {
  size_t command;
  int64_t cycles;
  /// The fewest and the most kernel operations that may come before it.
  size_t earliest, latest;
};

class Prefetcher {
public:
  explicit Prefetcher(const Backend &backend) : backend(backend) {}

  /// These return false for a command that rules out any reordering.
  bool add(size_t command, const std::unique_ptr<Task> &task);
  bool add(size_t command, const Copy &dma);
  bool add(size_t, hw::KernelWait) { return false; }
  bool add(size_t, hw::DmaWait) { return false; }

  std::vector<size_t> getOrder();

private:
  using Queue = std::deque<QueuedCopy>;

  /// When the first `count` kernel operations are complete.
  int64_t getEnd(int64_t count) const {
    return count > 0 ? kernels[count - 1].end : 0;
  }
  int64_t getStart(const QueuedCopy &copy) const {
    return std::max(flashFree, getEnd(copy.earliest));
  }
  void overwrite(const Traffic &traffic) {
    llvm::erase_if(intact, [&](const Copy &done) {
      return traffic.overwrites(done.destination);
    });
  }
  bool isDue(const QueuedCopy &copy) const;
  bool delays(const QueuedCopy &copy, const QueuedCopy &urgent) const;
  Queue *findDueQueue();

  const Backend &backend;
  std::vector<Kernel> kernels;
  /// For each byte, the number of kernel operations up to its last use.
  std::array<StepFunction<size_t>, hw::tableRegion + 1> lastUses;
  /// The queues are separate so that weights can overtake tables, whose slots
  /// become free only shortly before they are needed.
  Queue weights, tables;
  /// The latest copies of weights that nothing has overwritten.
  SmallVector<Copy> intact;
  /// The number of kernel operations that are in the new order so far.
  size_t next = 0;
  int64_t flashFree = 0;
};
} // namespace

bool Prefetcher::add(size_t command, const std::unique_ptr<Task> &task) {
  hw::Cost cost = task->estimateCost(backend.getSystem());
  const hw::MemoryMode &mode = backend.getSystem().mode;
  kernels.push_back(
      {command, cost.cycles,
       mode.constantPort == mode.cachePort
           ? 0
           : cost.ports[mode.constantPort].cycles,
       kernels.empty() ? 0
                       : kernels.back().earlierCycles + kernels.back().cycles});
  Traffic traffic = task->getTraffic();
  for (const hw::Span &span :
       llvm::concat<hw::Span>(traffic.reads, traffic.writes))
    if (span.region != hw::constantRegion)
      lastUses[span.region].assign(span.offset, span.offset + span.length,
                                   kernels.size());
  overwrite(traffic);
  return true;
}

bool Prefetcher::add(size_t command, const Copy &dma) {
  Queue &queue = dma.destination.region == hw::tableRegion ? tables : weights;
  if (&queue == &weights) {
    if (llvm::any_of(intact, [&](const Copy &done) {
          return done.source == dma.source &&
                 done.destination == dma.destination;
        }))
      return true;
    overwrite({{}, {dma.destination}});
    if (intact.size() == maxIntact)
      intact.erase(intact.begin());
    intact.push_back(dma);
  }
  size_t earliest = queue.empty() ? 0 : queue.back().earliest;
  auto [region, offset, length] = dma.destination;
  for (size_t use : lastUses[region].getValues(offset, offset + length))
    earliest = std::max(earliest, use);
  queue.push_back(
      {command, backend.estimateCycles(dma), earliest, kernels.size()});
  return dma.source.region == hw::constantRegion;
}

/// Whether `copy` could start before the next kernel operation can be queued.
bool Prefetcher::isDue(const QueuedCopy &copy) const {
  if (copy.latest == next)
    return true;
  int64_t depth = backend.getLimits().concurrency.kernelOperations;
  return copy.earliest <= next &&
         getStart(copy) < getEnd(int64_t(next) + 1 - depth);
}

/// Whether starting `copy` first would make the reader of `urgent` wait.
bool Prefetcher::delays(const QueuedCopy &copy,
                        const QueuedCopy &urgent) const {
  if (urgent.latest >= copy.latest)
    return false;
  int64_t deadline = getEnd(next) + kernels[urgent.latest].earlierCycles -
                     kernels[next].earlierCycles;
  return getStart(copy) + copy.cycles + urgent.cycles > deadline;
}

Prefetcher::Queue *Prefetcher::findDueQueue() {
  for (auto [own, other] : {std::pair(&tables, &weights), {&weights, &tables}})
    if (!own->empty() && isDue(own->front()) &&
        (other->empty() || !delays(own->front(), other->front())))
      return own;
  return nullptr;
}

std::vector<size_t> Prefetcher::getOrder() {
  std::vector<size_t> order;
  for (; next < kernels.size(); ++next) {
    while (Queue *queue = findDueQueue()) {
      const QueuedCopy &copy = queue->front();
      order.push_back(copy.command);
      flashFree = getStart(copy) + copy.cycles;
      if (copy.latest < kernels.size())
        kernels[copy.latest].ready = flashFree;
      queue->pop_front();
    }
    Kernel &kernel = kernels[next];
    order.push_back(kernel.command);
    int64_t start = std::max(getEnd(next), kernel.ready);
    kernel.end = start + kernel.cycles;
    if (cascader::holdsFlash(kernel.cycles, kernel.flashCycles))
      flashFree = std::max(flashFree, start) + kernel.flashCycles;
    else if (flashFree > start)
      flashFree += kernel.flashCycles;
  }
  for (const QueuedCopy &copy : llvm::concat<const QueuedCopy>(tables, weights))
    order.push_back(copy.command);
  return order;
}

std::vector<size_t> ethosu::findPrefetchOrder(ArrayRef<Command> commands,
                                              const Backend &backend) {
  Prefetcher prefetcher(backend);
  auto indices = llvm::seq(commands.size());
  if (llvm::all_of(indices, [&](size_t index) {
        return std::visit([&](auto &own) { return prefetcher.add(index, own); },
                          commands[index]);
      }))
    return prefetcher.getOrder();
  return {indices.begin(), indices.end()};
}

static void reorder(Block &body, ArrayRef<Command> commands,
                    const Backend &backend) {
  SmallVector<Operation *> ops(llvm::make_pointer_range(body));
  SmallVector<ArrayRef<Operation *>> groups;
  ArrayRef<Operation *> rest = ops;
  for (const Command &command : commands) {
    groups.push_back(rest.take_front(getNumOps(command)));
    rest = rest.drop_front(groups.back().size());
  }
  std::vector<size_t> order = findPrefetchOrder(commands, backend);
  for (size_t index : order)
    for (Operation *op : groups[index])
      op->moveBefore(&body, body.end());
  // The dropped copies were not moved, so they are now at the front.
  for (size_t left = commands.size() - order.size(); left > 0; --left)
    body.front().erase();
}

namespace {
struct Prefetch : ethosu::impl::PrefetchBase<Prefetch> {
  void runOnOperation() override {
    if (failed(rewritePrograms(getOperation(), reorder)))
      signalPassFailure();
  }
};
} // namespace
