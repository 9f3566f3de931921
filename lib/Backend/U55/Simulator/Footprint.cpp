//===- Footprint.cpp - The bytes that a command touches -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"

using namespace ethosu;
using namespace ethosu::u55;

hw::Span u55::getTableSpan(const U55Target &target, const KernelOperation &op) {
  TableMemory memory = target.getTableMemory();
  return {shramRegion, memory.offset + op.tableSlot * memory.slotBytes,
          op.getTableBytes()};
}

Footprint u55::getFootprint(const U55Target &target,
                            const KernelOperation &op) {
  Footprint footprint;
  footprint.push_back(makeAccess(Role::Ifm, op.ifm));
  if (op.hasIfm2Tensor())
    footprint.push_back(makeAccess(Role::Ifm2, op.ifm2));
  for (const hw::Span &stream : op.weights)
    footprint.push_back(makeAccess(Role::Weights, stream));
  for (const hw::Span &stream : op.scales)
    footprint.push_back(makeAccess(Role::Scales, stream));

  TableMemory tables = target.getTableMemory();
  int64_t buffersEnd = tables.offset;
  if (op.activation == hw::Activation::Table)
    footprint.push_back(
        makeAccess(Role::Table, getTableSpan(target, op), shramName));
  else if (!tables.isReserved)
    buffersEnd += tables.numSlots * tables.slotBytes;

  footprint.push_back(makeAccess(Role::Ofm, op.ofm));
  footprint.push_back(
      {Role::Buffers, shramRegion, ByteSet(0, buffersEnd), shramName});
  return footprint;
}

Footprint u55::getFootprint(const Dma &dma) {
  return {makeAccess(Role::Source, dma.source),
          makeAccess(Role::Destination, dma.destination, shramName)};
}
