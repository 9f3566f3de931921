//===- TableSlots.h - Which tables are in SHRAM ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_TABLESLOTS_H
#define ETHOSU_LIB_CASCADER_TABLESLOTS_H

#include "EthosU/Hardware/Target.h"

namespace ethosu::cascader {

/// Follows the tables that a program has loaded.
class TableSlots {
public:
  explicit TableSlots(const hw::TableMemory &memory)
      : memory(memory), slots(memory.numSlots) {}

  /// Gives `op` the slot of `table`. Returns the copy that must load it first,
  /// if it is not there.
  std::optional<hw::Dma> use(const hw::Span &table, hw::KernelOperation &op);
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

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_TABLESLOTS_H
