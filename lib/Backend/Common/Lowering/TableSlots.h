//===- TableSlots.h - Which tables the NPU holds ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_TABLESLOTS_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_TABLESLOTS_H

#include "Backend/Common/Model/Limits.h"

#include <vector>

namespace ethosu {

/// Follows the tables that a program has loaded.
class TableSlots {
public:
  explicit TableSlots(const hw::TableMemory &memory)
      : memory(memory), slots(memory.numSlots) {}

  /// The place of `table`, and whether it must be loaded there first.
  std::pair<hw::Span, bool> use(const hw::Span &table);
  /// Notes a kernel operation that has no table.
  void skip();

private:
  struct Slot {
    /// The bytes of the constant region that the slot is a part of.
    hw::Span table;
    uint64_t lastUse = 0;
  };

  hw::TableMemory memory;
  std::vector<Slot> slots;
  uint64_t now = 0;
};

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_TABLESLOTS_H
