//===- Placement.cpp - Addresses for the buffers of one run ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Placement.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

/// Adds the addresses at which `bytes` would reach out of the gaps of `region`.
static void forbidTaken(const FreeSpace &freeSpace, unsigned region,
                        int64_t bytes,
                        llvm::SmallVectorImpl<Range> &forbidden) {
  int64_t taken = 0;
  auto forbidUpTo = [&](int64_t end) {
    if (taken < end)
      forbidden.push_back({taken - bytes, end});
  };
  for (Range gap : freeSpace.getGaps(region).getRanges()) {
    forbidUpTo(gap.begin);
    taken = gap.end;
  }
  forbidUpTo(freeSpace.getBytes(region));
}

/// The lowest or the highest multiple of `step` from 0 to `last` that lies
/// strictly inside none of `forbidden`.
static std::optional<int64_t> firstFit(llvm::MutableArrayRef<Range> forbidden,
                                       int64_t last, int64_t step, bool high) {
  // `step` is a power of two, so `& -step` rounds down to a multiple of it.
  if (step != alignment) {
    last &= -step;
    for (Range &range : forbidden)
      range = {range.begin & -step, (range.end + step - 1) & -step};
  }
  // The highest fit is the lowest fit in mirrored addresses.
  if (high)
    for (Range &range : forbidden)
      range = {last - range.end, last - range.begin};
  // A few ranges are passed over again sooner than they are sorted.
  constexpr size_t mostUnsorted = 16;
  if (forbidden.size() > mostUnsorted)
    std::ranges::sort(forbidden, {}, &Range::begin);
  int64_t address = 0;
  for (int64_t before = -1; before != address && address <= last;) {
    before = address;
    for (Range range : forbidden)
      if (range.begin < address)
        address = std::max(address, range.end);
  }
  if (address > last)
    return std::nullopt;
  return high ? last - address : address;
}

std::optional<Allocations>
cascader::place(const Graph &graph, const Trace &trace, Allocations placed,
                const FreeSpace &untouched, FitStrategy strategy) {
  llvm::ArrayRef<TracedBuffer> buffers = trace.buffers;
  unsigned sram = untouched.getSram();
  llvm::SmallVector<unsigned> done;
  // The tensors of a step of the host, which may be thousands, are all whole
  // and alive together. So they need no distances from one another.
  const Part &first = graph.parts[trace.run.begin];
  bool isOnHost = !first.kernel && !first.runsForward;
  std::optional<FreeSpace> onHost;
  const FreeSpace &freeSpace = isOnHost ? onHost.emplace(untouched) : untouched;
  auto settle = [&](unsigned index) {
    if (isOnHost)
      onHost->take(placed[index], buffers[index].before);
    else
      done.push_back(index);
  };
  for (auto [index, buffer] : llvm::enumerate(buffers))
    if (!buffer.isBorn)
      settle(index);

  llvm::SmallVector<Range> forbidden;
  auto tryRegion = [&](unsigned index, unsigned region) {
    const TracedBuffer &buffer = buffers[index];
    int64_t bytes = llvm::alignTo(buffer.bytes, alignment);
    forbidden.clear();
    if (strategy.lowest)
      forbidden.push_back({-1, strategy.lowest});
    forbidTaken(freeSpace, region, bytes, forbidden);
    for (unsigned other : done)
      if (placed[other].region == region)
        if (Range range = trace.getForbidden(other, index); !range.empty())
          forbidden.push_back({placed[other].bytes.begin + range.begin,
                               placed[other].bytes.begin + range.end});

    int64_t step =
        graph.tensors[buffer.owner].isShared ? graph.hostAlignment : alignment;
    int64_t size = freeSpace.getBytes(region);
    bool high =
        size != FreeSpace::endless &&
        (buffer.survives ? strategy.survivorsHigh : strategy.othersHigh);
    std::optional<int64_t> address =
        firstFit(forbidden, size - bytes, step, high);
    if (address)
      placed[index] = {
          buffer.owner, region, {*address, *address + buffer.bytes}};
    return address.has_value();
  };
  auto tryBuffer = [&](unsigned index) {
    const TracedBuffer &buffer = buffers[index];
    bool inArena = graph.tensors[buffer.owner].isShared ||
                   (buffer.survives && strategy.spills);
    if (!tryRegion(index, inArena ? hw::arenaRegion : sram) &&
        (inArena || !strategy.overflows || !tryRegion(index, hw::arenaRegion)))
      return false;
    settle(index);
    return true;
  };

  llvm::SmallVector<unsigned> order;
  for (bool survivors : {strategy.survivorsFirst, !strategy.survivorsFirst})
    for (auto [index, buffer] : llvm::enumerate(buffers))
      if (buffer.isBorn && buffer.survives == survivors)
        order.push_back(index);
  size_t numInherited = done.size();
  for (unsigned retries = isOnHost ? 0 : strategy.retries;; --retries) {
    unsigned *stuck = llvm::find_if_not(order, tryBuffer);
    if (stuck == order.end())
      return placed;
    if (retries == 0 || stuck == order.begin())
      return std::nullopt;
    std::rotate(order.begin(), stuck, stuck + 1);
    done.truncate(numInherited);
  }
}
