//===- ByteSlices.cpp - Weights that an NPU can write ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ByteSlices.h"
#include "Format.h"

using namespace ethosu;
using namespace ethosu::hw::codec;

static_assert(hw::mostByteWeights == maxSliceIndices);

/// The indices start at minus zero, which leaves no code unused.
uint8_t hw::getWeightByte(int weight) { return getCode(weight) - minusZero; }

std::vector<uint8_t> hw::openByteSlice(llvm::ArrayRef<bool> isSet, int weight,
                                       int64_t count) {
  constexpr size_t roomForHeaders = 32;
  std::vector<uint8_t> bytes(isSet.size() / 8 + roomForHeaders);
  BitWriter out{bytes.data()};
  auto openSlice = [&](unsigned numIndices, const Mapping &mapping) {
    writeHeader(out,
                {.indexShift = uncompressed,
                 .numIndices = numIndices,
                 .hasMapping = true},
                mapping);
  };
  openSlice(isSet.size(),
            {.palette = {0, uint16_t(getCode(weight))}, .entryBits = 8});
  for (bool index : isSet)
    out.write(index, 1);
  openSlice(count, {.directOffset = minusZero, .entryBits = 8});
  assert(out.numPending == 0 && "the two headers fill whole bytes");
  bytes.resize(out.next - bytes.data());
  return bytes;
}
