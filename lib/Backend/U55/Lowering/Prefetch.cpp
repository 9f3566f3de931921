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
#include "Overlap.h"
#include "Passes.h"
#include "Programs.h"
#include "Sequence.h"
#include "Support/StepFunction.h"

#include <deque>

namespace ethosu::u55 {
#define GEN_PASS_DEF_PREFETCH
#include "Backend/U55/Lowering/Passes.h.inc"
} // namespace ethosu::u55

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;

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

struct Copy {
  size_t command;
  int64_t cycles;
  /// The fewest and the most kernel operations that may come before it.
  size_t earliest, latest;
};

class Prefetcher {
public:
  explicit Prefetcher(const hw::System &system) : system(system) {}

  /// These return false for a command that rules out any reordering.
  bool add(size_t command, const KernelOperation &kernel);
  bool add(size_t command, const Dma &dma);
  bool add(size_t, KernelWait) { return false; }
  bool add(size_t, DmaWait) { return false; }

  std::vector<size_t> getOrder();

private:
  using Queue = std::deque<Copy>;

  /// When the first `count` kernel operations are complete.
  int64_t getEnd(int64_t count) const {
    return count > 0 ? kernels[count - 1].end : 0;
  }
  int64_t getStart(const Copy &copy) const {
    return std::max(flashFree, getEnd(copy.earliest));
  }
  void overwrite(const Traffic &traffic) {
    llvm::erase_if(intact, [&](const Dma &done) {
      return traffic.overwrites(done.destination);
    });
  }
  bool isDue(const Copy &copy) const;
  bool delays(const Copy &copy, const Copy &urgent) const;
  Queue *findDueQueue();

  const hw::System &system;
  std::vector<Kernel> kernels;
  /// For each byte, the number of kernel operations up to its last use.
  std::array<StepFunction<size_t>, shramRegion + 1> lastUses;
  /// The queues are separate so that weights can overtake tables, whose slots
  /// become free only shortly before they are needed.
  Queue weights, tables;
  /// The latest copies of weights that nothing has overwritten.
  SmallVector<Dma> intact;
  /// The number of kernel operations that are in the new order so far.
  size_t next = 0;
  int64_t flashFree = 0;
};
} // namespace

bool Prefetcher::add(size_t command, const KernelOperation &kernel) {
  hw::Cost cost = getTarget(system).estimateCost(kernel, system);
  const hw::MemoryMode &mode = system.mode;
  kernels.push_back(
      {command, cost.cycles,
       mode.constantPort == mode.cachePort
           ? 0
           : cost.ports[mode.constantPort].cycles,
       kernels.empty() ? 0
                       : kernels.back().earlierCycles + kernels.back().cycles});
  Traffic traffic = Traffic::get(kernel, getTarget(system));
  for (const hw::Span &span :
       llvm::concat<hw::Span>(traffic.reads, traffic.writes))
    if (span.region != hw::constantRegion)
      lastUses[span.region].assign(span.offset, span.offset + span.length,
                                   kernels.size());
  overwrite(traffic);
  return true;
}

bool Prefetcher::add(size_t command, const Dma &dma) {
  Queue &queue = dma.destination.region == shramRegion ? tables : weights;
  if (&queue == &weights) {
    if (llvm::any_of(intact, [&](const Dma &done) {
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
  queue.push_back({command, getTarget(system).estimateCycles(dma, system),
                   earliest, kernels.size()});
  return dma.source.region == hw::constantRegion;
}

/// Whether `copy` could start before the next kernel operation can be queued.
bool Prefetcher::isDue(const Copy &copy) const {
  if (copy.latest == next)
    return true;
  int64_t depth = getTarget(system).getConcurrency().kernelOperations;
  return copy.earliest <= next &&
         getStart(copy) < getEnd(int64_t(next) + 1 - depth);
}

/// Whether starting `copy` first would make the reader of `urgent` wait.
bool Prefetcher::delays(const Copy &copy, const Copy &urgent) const {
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
      const Copy &copy = queue->front();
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
  for (const Copy &copy : llvm::concat<const Copy>(tables, weights))
    order.push_back(copy.command);
  return order;
}

std::vector<size_t> u55::findPrefetchOrder(ArrayRef<Command> commands,
                                           const hw::System &system) {
  Prefetcher prefetcher(system);
  auto indices = llvm::seq(commands.size());
  if (llvm::all_of(indices, [&](size_t index) {
        return std::visit([&](auto &own) { return prefetcher.add(index, own); },
                          commands[index]);
      }))
    return prefetcher.getOrder();
  return {indices.begin(), indices.end()};
}

static void reorder(Block &body, ArrayRef<Command> commands,
                    const hw::System &system) {
  SmallVector<Operation *> ops(llvm::make_pointer_range(body));
  std::vector<size_t> order = findPrefetchOrder(commands, system);
  for (size_t index : order)
    ops[index]->moveBefore(&body, body.end());
  // The dropped copies were not moved, so they are now at the front.
  for (size_t left = ops.size() - order.size(); left > 0; --left)
    body.front().erase();
}

namespace {
struct Prefetch : u55::impl::PrefetchBase<Prefetch> {
  void runOnOperation() override {
    if (failed(rewritePrograms(getOperation(), reorder)))
      signalPassFailure();
  }
};
} // namespace
