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

static int64_t alignUp(int64_t bytes) {
  return llvm::alignTo(bytes, alignment);
}

Gaps::Gaps(int64_t bytes, unsigned region, llvm::ArrayRef<Resident> residents)
    : Gaps(bytes) {
  for (const Resident &resident : residents)
    if (resident.region == region)
      remove(resident.bytes);
}

void Gaps::remove(Range taken) {
  taken.end = alignUp(taken.end);
  auto *first = llvm::partition_point(
      ranges, [&](Range gap) { return gap.end <= taken.begin; });
  auto *last = std::find_if(first, ranges.end(),
                            [&](Range gap) { return gap.begin >= taken.end; });
  if (first == last)
    return;
  Range before{first->begin, taken.begin}, after{taken.end, last[-1].end};
  first = ranges.erase(first, last);
  for (Range rest : {after, before})
    if (!rest.empty())
      first = ranges.insert(first, rest);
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

/// The lowest or the highest multiple of `step` from 0 to `last` that lies
/// strictly inside none of `forbidden`.
static std::optional<int64_t> firstFit(llvm::MutableArrayRef<Range> forbidden,
                                       int64_t last, int64_t step, bool high) {
  if (step != alignment) {
    last &= -step;
    for (Range &range : forbidden)
      range = {range.begin & -step, (range.end + step - 1) & -step};
  }
  if (high)
    for (Range &range : forbidden)
      range = {last - range.end, last - range.begin};
  // llvm::sort would go through qsort, which is slow for so few.
  std::ranges::sort(forbidden, {}, &Range::begin);
  int64_t address = 0;
  for (Range range : forbidden)
    if (range.begin < address)
      address = std::max(address, range.end);
  if (address > last)
    return std::nullopt;
  return high ? last - address : address;
}

std::optional<Residents> cascader::place(const Graph &graph,
                                         const Cascade &cascade,
                                         llvm::ArrayRef<Resident> live, Way way,
                                         unsigned sram, int64_t budget) {
  llvm::ArrayRef<Occupant> occupants = cascade.occupants;
  Residents placed(occupants.size());
  llvm::SmallVector<unsigned> done;
  llvm::SmallVector<const Resident *> untouched;
  for (const Resident &resident : live) {
    const auto *found = llvm::find_if(
        occupants, [&](auto &own) { return own.owner == resident.owner; });
    if (found == occupants.end()) {
      untouched.push_back(&resident);
    } else {
      done.push_back(found - occupants.begin());
      placed[done.back()] = resident;
    }
  }

  llvm::SmallVector<Range> forbidden;
  for (bool survivors : {way.survivorsFirst, !way.survivorsFirst}) {
    for (auto [index, occupant] : llvm::enumerate(occupants)) {
      if (!occupant.isBorn || occupant.survives != survivors)
        continue;
      bool isShared = graph.tensors[occupant.owner].isShared;
      bool inArena = isShared || (survivors && way.spills);
      unsigned region = inArena ? hw::arenaRegion : sram;
      int64_t bytes = alignUp(occupant.bytes);

      forbidden.clear();
      for (const Resident *other : untouched)
        if (other->region == region)
          forbidden.push_back(
              {other->bytes.begin - bytes, alignUp(other->bytes.end)});
      for (unsigned other : done)
        if (placed[other].region == region)
          if (Range range = cascade.getForbidden(other, index); !range.empty())
            forbidden.push_back({placed[other].bytes.begin + range.begin,
                                 placed[other].bytes.begin + range.end});

      int64_t step = isShared ? graph.hostAlignment : alignment;
      std::optional<int64_t> address =
          region == sram
              ? firstFit(forbidden, budget - bytes, step,
                         survivors ? way.survivorsHigh : way.othersHigh)
              : firstFit(forbidden, INT64_MAX, step, /*high=*/false);
      if (!address)
        return std::nullopt;
      placed[index] = {
          occupant.owner, region, {*address, *address + occupant.bytes}};
      done.push_back(index);
    }
  }
  return placed;
}

Residents cascader::getSurvivors(llvm::ArrayRef<Resident> live,
                                 const Cascade &cascade,
                                 llvm::ArrayRef<Resident> placed) {
  Residents survivors(live);
  for (auto [occupant, resident] : llvm::zip_equal(cascade.occupants, placed)) {
    auto *position = llvm::partition_point(
        survivors, [&](auto &other) { return other.owner < resident.owner; });
    if (occupant.isBorn && occupant.survives)
      survivors.insert(position, resident);
    else if (!occupant.isBorn && !occupant.survives)
      survivors.erase(position);
  }
  return survivors;
}
