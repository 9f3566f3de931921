//===- Format.h - The bitstream of compressed weights ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A weight has a *code*, its magnitude above its sign, which a *mapping* turns
// into an *index*. A stream is a list of *slices*, each of which holds indices
// and, optionally, the runs of zero weights between them, as Golomb-Rice codes
// with divisors of its own. Their unary quotients travel in chunks, a *round*
// ahead of the remainders.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_CODEC_FORMAT_H
#define ETHOSU_LIB_BACKEND_COMMON_CODEC_FORMAT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

namespace ethosu::hw::codec {

constexpr unsigned numCodes = 512;
constexpr unsigned maxPaletteSize = 32;
constexpr unsigned maxDirectOffset = 31;
constexpr unsigned maxSliceIndices = 32767;
constexpr unsigned maxIndexShift = 5, maxRunShift = 3;
constexpr unsigned maxQuotient = 31, maxTruncatedQuotient = 2;
constexpr unsigned streamAlignmentBits = 128;

/// The special values of a header's two divisors.
constexpr unsigned noRuns = 6, endOfStream = 7, uncompressed = 7;

/// Zero has the codes 0 and 1, and Arm's encoders write both. Using 1 leaves no
/// unused code between zero and the other weights, which start at 2.
constexpr unsigned minusZero = 1;

constexpr unsigned getCode(int weight) {
  return weight > 0 ? 2 * weight : 1 - 2 * weight;
}
constexpr int getWeight(unsigned code) {
  return code & 1 ? -int(code / 2) : int(code / 2);
}

/// The first indices select from the palette; the rest count up from
/// `directOffset`.
struct Mapping {
  llvm::SmallVector<uint16_t, maxPaletteSize> palette;
  unsigned directOffset = 0;
  /// The width of an entry; without a palette, of an uncompressed index.
  unsigned entryBits = 2;

  /// The offset, the palette's size and the width take 5 + 5 + 3 bits.
  unsigned getNumBits() const { return 13 + palette.size() * entryBits; }
  unsigned getUncompressedBits() const {
    return palette.empty() ? entryBits : llvm::Log2_32_Ceil(palette.size());
  }
  /// The indices below this may appear in an uncompressed slice.
  unsigned getUncompressedLimit() const {
    return palette.empty() ? 1 << entryBits : palette.size();
  }
};

struct SliceHeader {
  static constexpr unsigned numBits = 23;

  /// The logarithms of the divisors, or their special values.
  unsigned runShift = noRuns, indexShift = 0;
  unsigned numIndices = 0;
  bool isTruncated = false;
  bool hasMapping = false;

  bool hasRuns() const { return runShift != noRuns; }
  /// A run follows each index, and one more follows a mapping.
  unsigned getNumRuns() const {
    return hasRuns() ? numIndices + hasMapping : 0;
  }
  unsigned getRunChunkBits() const { return runShift == 3 ? 8 : 12; }
  unsigned getRemainderBits(const Mapping &mapping) const {
    return indexShift == uncompressed ? mapping.getUncompressedBits()
                                      : indexShift;
  }
  unsigned getIndexChunkDigits(const Mapping &mapping) const {
    return getRemainderBits(mapping) > 5 ? 8 : 12;
  }

  /// What a round carries, given how many values earlier rounds completed.
  /// Whichever kind is too far ahead of the other pauses.
  bool sendsIndices(unsigned indices, unsigned runs) const {
    return indices < numIndices && (!hasRuns() || indices < runs + 8);
  }
  bool sendsRuns(unsigned indices, unsigned runs) const {
    return runs < getNumRuns() && indices >= runs;
  }
};

/// Reads fields from the least significant bit up.
struct BitReader {
  /// A caller may read this far past the end before it asks `isExhausted`.
  static constexpr size_t slackBytes = 64;

  uint64_t read(unsigned width) {
    uint64_t bits = llvm::support::endian::read64le(bytes + position / 8);
    bits >>= position % 8;
    position += width;
    return bits & ((uint64_t(1) << width) - 1);
  }
  bool isExhausted() const { return position > size; }

  const uint8_t *bytes;
  size_t size, position = 0;
};

/// The inverse. It stores eight bytes at a time, so it needs that much slack.
struct BitWriter {
  void write(uint64_t value, unsigned width) {
    append(value, width);
    flush();
  }
  /// At most 56 bits may be appended between flushes.
  void append(uint64_t value, unsigned width) {
    pending |= value << numPending;
    numPending += width;
  }
  /// Stores the pending bits, and zeros after them.
  void flush() {
    llvm::support::endian::write64le(next, pending);
    next += numPending / 8;
    pending >>= numPending & ~7u;
    numPending %= 8;
  }

  uint8_t *next;
  uint64_t pending = 0;
  unsigned numPending = 0;
};

inline void writeHeader(BitWriter &out, const SliceHeader &header,
                        const Mapping &mapping) {
  out.write(header.runShift, 3);
  out.write(header.numIndices - 1, 15);
  out.write(header.indexShift, 3);
  out.write(header.isTruncated, 1);
  out.write(header.hasMapping, 1);
  if (!header.hasMapping)
    return;
  out.write(mapping.directOffset, 5);
  out.write(mapping.palette.empty() ? 0 : mapping.palette.size() - 1, 5);
  out.write(mapping.entryBits - 2, 3);
  for (uint16_t code : mapping.palette)
    out.write(code, mapping.entryBits);
}

} // namespace ethosu::hw::codec

#endif // ETHOSU_LIB_BACKEND_COMMON_CODEC_FORMAT_H
