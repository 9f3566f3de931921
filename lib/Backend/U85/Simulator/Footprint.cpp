//===- Footprint.cpp - The bytes that a command touches -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"

#include "Backend/Common/Simulator/Violation.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::Error;

constexpr llvm::StringLiteral tableMemoryName = "the table memory";

llvm::Expected<Footprint> u85::getFootprint(const KernelOperation &op,
                                            const RegionTracker &memory) {
  Footprint footprint;
  auto addMap = [&](Role role, const Operand &operand) -> Error {
    if (!operand.isInMemory())
      return Error::success();
    if (Error error = memory.checkSize(operand))
      return error;
    footprint.push_back(makeAccess(role, operand));
    return Error::success();
  };

  for (const Operand *input : op.getInputs())
    if (Error error = addMap(input == &op.ifm ? Role::Ifm : Role::Ifm2, *input))
      return error;
  for (const Span &stream : op.weights)
    footprint.push_back(makeAccess(Role::Weights, stream));
  if (op.scales)
    footprint.push_back(makeAccess(Role::Scales, *op.scales));
  if (op.table != TableKind::None && !op.accumulators.areWithheld)
    footprint.push_back(
        makeAccess(Role::Table, op.getTableSpan(), tableMemoryName));
  if (Error error = addMap(Role::Ofm, op.ofm))
    return error;
  if (Error error = memory.checkBounds(footprint))
    return error;
  return footprint;
}

/// The bytes of one side of `dma`, in runs of `length`.
static llvm::Expected<Access> getRuns(Role role, const Dma &dma,
                                      const Dma::Side &side, int64_t length,
                                      const RegionTracker &memory) {
  Access access{role, side.region, {}, tableMemoryName};
  // A stride of 0 repeats the same bytes.
  int64_t numRuns = side.isIndexed ? dma.indices.largest + 1 : dma.numRuns;
  if (side.runStride == 0)
    numRuns = 1;
  int64_t numPlanes = side.planeStride == 0 ? 1 : dma.numPlanes;

  // Refuse what cannot fit before the runs are listed, or an address overflows.
  int64_t size = memory.getSize(side.region);
  if (numRuns * numPlanes > std::max<int64_t>(size, 1) ||
      (numRuns > 1 && std::abs(side.runStride) > size / (numRuns - 1)))
    return violation("bounds",
                     "the runs of the {0} do not fit a region of {1} bytes",
                     access.getName(), size);

  std::vector<ByteRange> ranges;
  for (int64_t plane = 0; plane < numPlanes; ++plane) {
    for (int64_t run = 0; run < numRuns; ++run) {
      int64_t address = side.getAddress(plane, run);
      ranges.push_back({address, address + length});
    }
  }
  access.bytes = ByteSet(std::move(ranges));
  return access;
}

llvm::Expected<Footprint> u85::getFootprint(const Dma &dma,
                                            const RegionTracker &memory) {
  Footprint footprint;
  auto add = [&](Role role, const Dma::Side &side, int64_t length) {
    return getRuns(role, dma, side, length, memory)
        .moveInto(footprint.emplace_back());
  };
  if (Error error = add(Role::Source, dma.source, dma.length))
    return error;
  if (dma.isIndexed())
    if (Error error = add(Role::Indices, dma.getIndexSide(), sizeof(int32_t)))
      return error;
  if (Error error = add(Role::Destination, dma.destination, dma.length))
    return error;
  if (Error error = memory.checkBounds(footprint))
    return error;
  return footprint;
}
