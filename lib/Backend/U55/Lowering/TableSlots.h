//===- TableSlots.h - Which tables are in SHRAM ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_TABLESLOTS_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_TABLESLOTS_H

#include "Backend/U55/Model/U55Target.h"

namespace ethosu::u55 {

/// Follows the tables that a program has loaded.
class TableSlots {
public:
  explicit TableSlots(const TableMemory &memory)
      : memory(memory), slots(memory.numSlots) {}

  /// Gives `op` the slot of `table`. Returns the copy that must load it first,
  /// if it is not there.
  std::optional<Dma> use(const hw::Span &table, KernelOperation &op);
  /// Notes a kernel operation that has no table.
  void skip();

private:
  struct Slot {
    /// The bytes of the constant region that the slot is a part of.
    hw::Span table;
    uint64_t lastUse = 0;
  };

  TableMemory memory;
  std::vector<Slot> slots;
  uint64_t now = 0;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_TABLESLOTS_H
