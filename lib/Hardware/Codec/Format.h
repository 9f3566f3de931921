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

#ifndef ETHOSU_LIB_HARDWARE_CODEC_FORMAT_H
#define ETHOSU_LIB_HARDWARE_CODEC_FORMAT_H

#include "llvm/ADT/SmallVector.h"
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

constexpr unsigned getCode(int weight) {
  return weight < 0 ? 1 - 2 * weight : 2 * weight;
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
  bool sendsIndices(unsigned indices, unsigned runs) const {
    return indices < numIndices && (!hasRuns() || indices < runs + 8);
  }
  bool sendsRuns(unsigned indices, unsigned runs) const {
    return runs < getNumRuns() && indices >= runs;
  }
};

} // namespace ethosu::hw::codec

#endif // ETHOSU_LIB_HARDWARE_CODEC_FORMAT_H
