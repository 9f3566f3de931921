//===- FreeSpace.cpp - The bytes that live tensors leave free -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FreeSpace.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

using namespace ethosu;
using namespace ethosu::cascader;

void Gaps::remove(Range taken) {
  taken.end = llvm::alignTo(taken.end, alignment);
  auto *first = llvm::partition_point(
      ranges, [&](Range gap) { return gap.end <= taken.begin; });
  auto *last = std::find_if(first, ranges.end(),
                            [&](Range gap) { return gap.begin >= taken.end; });
  if (first == last)
    return;
  Range before{first->begin, taken.begin}, after{taken.end, last[-1].end};
  // The search mostly takes from one end of a gap, which moves no other gap.
  if (!before.empty())
    *first++ = before;
  if (!after.empty() && first == last) {
    ranges.insert(first, after);
    return;
  }
  if (!after.empty())
    *first++ = after;
  if (first != last)
    ranges.erase(first, last);
}

void Gaps::add(Range freed) {
  freed.end = llvm::alignTo(freed.end, alignment);
  auto *first = llvm::partition_point(
      ranges, [&](Range gap) { return gap.end < freed.begin; });
  auto *last = first;
  for (; last != ranges.end() && last->begin <= freed.end; ++last)
    freed = {std::min(freed.begin, last->begin),
             std::max(freed.end, last->end)};
  if (first == last) {
    ranges.insert(first, freed);
    return;
  }
  *first = freed;
  if (first + 1 != last)
    ranges.erase(first + 1, last);
}

std::optional<int64_t> Gaps::find(int64_t bytes) const {
  for (Range gap : ranges)
    if (gap.size() >= bytes)
      return gap.begin;
  return std::nullopt;
}

std::pair<int64_t, int64_t> Gaps::getTwoWidest() const {
  int64_t widest = 0, second = 0;
  for (Range gap : ranges) {
    second = std::max(second, std::min(widest, gap.size()));
    widest = std::max(widest, gap.size());
  }
  return {widest, second};
}

int64_t Gaps::getWidestPair() const {
  auto [widest, second] = getTwoWidest();
  return llvm::alignDown(std::max(widest / 2, second), alignment);
}

static uint64_t hash(const Allocation &allocation) {
  const int64_t words[] = {allocation.owner, allocation.region,
                           allocation.bytes.begin};
  return llvm::xxh3_64bits(
      {reinterpret_cast<const uint8_t *>(words), sizeof(words)});
}

FreeSpace::FreeSpace(unsigned sram, int64_t budget, int64_t arenaBudget)
    : sram(sram), budget(budget), arenaBudget(arenaBudget),
      gaps{Gaps(budget), Gaps(arenaBudget)} {}

void FreeSpace::enter(const Trace &trace, llvm::ArrayRef<Allocation> placed) {
  for (auto [buffer, allocation] : llvm::zip_equal(trace.buffers, placed)) {
    if (buffer.isBorn)
      continue;
    gaps[allocation.region != sram].add(allocation.locate(buffer.before));
    fingerprint -= hash(allocation);
  }
}

void FreeSpace::leave(const Trace &trace, llvm::ArrayRef<Allocation> placed) {
  for (auto [buffer, allocation] : llvm::zip_equal(trace.buffers, placed))
    if (buffer.survives)
      take(allocation, buffer.after);
}

void FreeSpace::take(const Allocation &allocation, Range held) {
  gaps[allocation.region != sram].remove(allocation.locate(held));
  fingerprint += hash(allocation);
}

Gaps FreeSpace::getGapsBeside(llvm::ArrayRef<Allocation> placed) const {
  Gaps rest = getGaps(sram);
  for (const Allocation &allocation : placed)
    if (allocation.region == sram)
      rest.remove(allocation.bytes);
  return rest;
}
