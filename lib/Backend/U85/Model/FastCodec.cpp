//===- FastCodec.cpp - The fast decoder's weight stream -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FastCodec.h"

#include "Backend/Common/Model/Errors.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ethosu;

/// The header has this size, and the values are padded to a multiple of it.
constexpr size_t headerBytes = 32;
/// The flags in the first byte. With neither, indices have 4 bits.
constexpr uint8_t rawFlag = 1, smallFlag = 2;
/// This signed byte was added to every raw value.
constexpr size_t adjustmentByte = 13;
/// An entry of the table is a magnitude above a sign bit.
constexpr size_t firstEntryBit = 112, entryBits = 9, numEntries = 16;

static size_t getStreamBytes(size_t count, unsigned bits) {
  return headerBytes + alignTo(divideCeil(count * bits, 8), headerBytes);
}

/// Bits fill each byte from the lowest up.
static unsigned readBits(ArrayRef<uint8_t> bytes, size_t first,
                         unsigned width) {
  unsigned pair = bytes[first / 8];
  if (first % 8 + width > 8)
    pair |= bytes[first / 8 + 1] << 8;
  return pair >> first % 8 & maskTrailingOnes<unsigned>(width);
}

static void writeBits(MutableArrayRef<uint8_t> bytes, size_t first,
                      unsigned value) {
  value <<= first % 8;
  for (size_t byte = first / 8; value; value >>= 8)
    bytes[byte++] |= value;
}

static std::vector<uint8_t> packIndices(ArrayRef<int16_t> weights,
                                        ArrayRef<int16_t> table) {
  unsigned bits = table.size() <= 4 ? 2 : 4;
  std::vector<uint8_t> stream(getStreamBytes(weights.size(), bits));
  stream[0] = bits == 2 ? smallFlag : 0;
  for (auto [index, weight] : enumerate(table))
    writeBits(stream, firstEntryBit + index * entryBits,
              2 * std::abs(weight) + (weight < 0));
  for (auto [index, weight] : enumerate(weights))
    writeBits(stream, 8 * headerBytes + index * bits,
              find(table, weight) - table.begin());
  return stream;
}

std::optional<std::vector<uint8_t>>
u85::packFastWeights(ArrayRef<int16_t> weights, bool mayUseTable) {
  SmallSetVector<int16_t, numEntries> distinct(from_range, weights);
  if (mayUseTable && distinct.size() <= numEntries)
    return packIndices(weights, distinct.getArrayRef());

  int least = 0, greatest = 0;
  for (int weight : distinct) {
    least = std::min(least, weight);
    greatest = std::max(greatest, weight);
  }
  if (greatest - least > UINT8_MAX)
    return std::nullopt;
  int adjustment = std::clamp(0, INT8_MIN - least, INT8_MAX - greatest);
  std::vector<uint8_t> stream(getStreamBytes(weights.size(), 8));
  stream[0] = rawFlag;
  stream[adjustmentByte] = adjustment;
  for (auto [index, weight] : enumerate(weights))
    stream[headerBytes + index] = weight + adjustment;
  return stream;
}

Expected<std::vector<int16_t>> u85::unpackFastWeights(ArrayRef<uint8_t> stream,
                                                      size_t count,
                                                      bool mayUseTable) {
  if (stream.size() < headerBytes)
    return hw::makeError("bad fast weight stream: it has no header");
  bool isRaw = stream[0] == rawFlag;
  unsigned bits = isRaw ? 8 : stream[0] == smallFlag ? 2 : 4;
  int8_t adjustment = stream[adjustmentByte];

  hw::Checker check;
  check.require(
      stream[0] <= smallFlag &&
          none_of(stream.slice(1, adjustmentByte - 1), std::identity()),
      "its header sets reserved bits");
  check.require(isRaw || adjustment == 0, "it adjusts values that are not raw");
  check.require(isRaw || mayUseTable, "sparse weights must be raw");
  check.require(stream.size() == getStreamBytes(count, bits),
                "it has {0} bytes, but {1} weights of {2} bits take {3}",
                stream.size(), count, bits, getStreamBytes(count, bits));
  if (check.hasFailed())
    return check.getError("bad fast weight stream: ");

  std::array<int16_t, 256> table;
  for (unsigned code = 0; code < 1u << bits; ++code) {
    if (isRaw) {
      table[code] = int8_t(code) - adjustment;
      continue;
    }
    int entry = readBits(stream, firstEntryBit + code * entryBits, entryBits);
    table[code] = entry & 1 ? -(entry >> 1) : entry >> 1;
  }
  std::vector<int16_t> weights(count);
  for (auto [index, weight] : enumerate(weights))
    weight = table[readBits(stream, 8 * headerBytes + index * bits, bits)];
  return weights;
}
