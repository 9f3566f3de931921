//===- TableSlots.cpp - Which tables the NPU holds ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TableSlots.h"
#include "llvm/ADT/STLExtras.h"

using namespace ethosu;

std::pair<hw::Span, bool> TableSlots::use(const hw::Span &table) {
  // A table starts on a multiple of its size.
  unsigned count = table.length / memory.slotBytes;
  auto getGroup = [&](unsigned first) {
    return llvm::MutableArrayRef(slots).slice(first, count);
  };
  // Prefer the table itself, and then the slots that have been idle longest,
  // since loading them is the least likely to wait.
  auto getCost = [&](unsigned first) {
    uint64_t cost = 0;
    for (const Slot &slot : getGroup(first))
      if (slot.table != table)
        cost = std::max(cost, slot.lastUse + 1);
    return cost;
  };
  unsigned best = 0;
  for (unsigned first = count; first < slots.size(); first += count)
    if (getCost(first) < getCost(best))
      best = first;

  bool isLoaded = getCost(best) == 0;
  llvm::fill(getGroup(best), Slot{table, ++now});
  return {
      {hw::tableRegion, memory.offset + best * memory.slotBytes, table.length},
      !isLoaded};
}

void TableSlots::skip() {
  if (!memory.isReserved)
    llvm::fill(slots, Slot());
}
