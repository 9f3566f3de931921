//===- FreeTimes.cpp - Since when each byte is free -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FreeTimes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

/// Copies that run far ahead leave an edge for each layer. Raising this lets
/// them start further ahead, but slows every query, which scans the edges.
constexpr size_t maxEdges = 2048;

void FreeTimes::set(Range bytes, int64_t time) {
  bytes.end = llvm::alignTo(bytes.end, alignment);
  Slot *first = llvm::partition_point(
      edges, [&](Slot edge) { return edge.address < bytes.begin; });
  Slot *last = std::find_if(
      first, edges.end(), [&](Slot edge) { return edge.address > bytes.end; });

  // Equal neighbours join, so that a row of tensors has no edges inside.
  llvm::SmallVector<Slot, 2> own;
  if (first == edges.begin() || first[-1].time != time)
    own.push_back({bytes.begin, time});
  if (last[-1].time != time)
    own.push_back({bytes.end, last[-1].time});
  llvm::replace(edges, first, last, own);
}

std::optional<FreeTimes::Slot> FreeTimes::find(int64_t bytes, int64_t now,
                                               int64_t floor) const {
  Slot best{0, never};
  const Slot *above = llvm::partition_point(
      edges, [&](Slot edge) { return edge.address <= floor; });
  for (const Slot *first = above - 1; first != edges.end() && best.time > now;
       ++first) {
    Slot slot{std::max(first->address, floor), now};
    for (const Slot *edge = first;
         slot.time < best.time && edge->address < slot.address + bytes; ++edge)
      slot.time = std::max(slot.time, edge->time);
    if (slot.time < best.time)
      best = slot;
  }
  return best.time == never ? std::nullopt : std::optional(best);
}

int64_t FreeTimes::getTime(Range bytes) const {
  int64_t time = 0;
  for (auto [edge, next] : llvm::zip(edges, llvm::drop_begin(edges)))
    if (edge.address < bytes.end && bytes.begin < next.address)
      time = std::max(time, edge.time);
  return time;
}

void FreeTimes::flatten(int64_t now) {
  if (edges.size() > maxEdges) {
    llvm::SmallVector<int64_t> times;
    for (Slot edge : edges)
      if (edge.time != never)
        times.push_back(edge.time);
    if (times.size() > maxEdges / 2) {
      auto *oldestKept = times.end() - maxEdges / 2;
      std::ranges::nth_element(times, oldestKept);
      now = std::max(now, *oldestKept);
    }
  }
  for (Slot &edge : edges)
    edge.time = std::max(edge.time, now);
  edges.erase(
      llvm::unique(edges, [](Slot a, Slot b) { return a.time == b.time; }),
      edges.end());
}
