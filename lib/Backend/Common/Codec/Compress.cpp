//===- Compress.cpp - Writing compressed weights --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A slice's fields are first written to a bit string for each kind, which needs
// no branches. The rounds then take turns at those strings.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "WeightCodec.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace ethosu::hw;
using namespace ethosu::hw::codec;

namespace {
/// The kinds of field. A quotient is a series of digits 0, 1 and 2, told by a
/// bit that says "not 0" and, if so, one that says "2".
enum Kind { NonZero, Two, Remainder, RunUnary, RunRemainder, NumKinds };

class Compressor {
public:
  explicit Compressor(size_t numWeights)
      : stringBytes(2 * std::min(numWeights, maxPlanSize) + 32),
        strings(
            std::make_unique_for_overwrite<uint8_t[]>(NumKinds * stringBytes)),
        bytes(std::make_unique_for_overwrite<uint8_t[]>(
            maxBytesPerWeight * numWeights + 128)),
        out{bytes.get()} {}

  void writeSlice(const Coder &coder, const SliceHeader &header,
                  ArrayRef<uint16_t> codes);
  std::vector<uint8_t> finish();

private:
  /// Well above the worst case, which is a full palette for every piece.
  static constexpr size_t maxBytesPerWeight = 8;

  uint8_t *getString(Kind kind) { return &strings[kind * stringBytes]; }

  ArrayRef<uint16_t> splitRuns(const SliceHeader &header,
                               ArrayRef<uint16_t> codes);
  void splitIndices(const Coder &coder, const SliceHeader &header,
                    ArrayRef<uint16_t> codes);
  void writeRounds(const SliceHeader &header, const Mapping &mapping);

  size_t stringBytes;
  std::unique_ptr<uint8_t[]> strings, bytes;
  BitWriter out;
  SmallVector<uint16_t, 0> indexed, runs;
};
} // namespace

static uint64_t getOnes(unsigned count) { return (uint64_t(1) << count) - 1; }

/// Writes the strings of the runs, and returns the codes between them.
ArrayRef<uint16_t> Compressor::splitRuns(const SliceHeader &header,
                                         ArrayRef<uint16_t> codes) {
  indexed.resize_for_overwrite(codes.size() + 1);
  runs.resize_for_overwrite(codes.size() + 1);
  unsigned count = 0, length = 0;
  for (uint16_t code : codes) {
    unsigned isZero = code == minusZero;
    indexed[count] = code;
    runs[count] = length;
    length = (length + 1) & -isZero;
    count += !isZero;
  }
  // Among nothing but zeros, the last has to be an index.
  if (count == 0)
    runs[count++] = std::exchange(length, 0) - 1;
  runs[count] = length;

  BitWriter unary{getString(RunUnary)}, remainder{getString(RunRemainder)};
  unsigned shift = header.runShift;
  for (unsigned run :
       ArrayRef(runs).slice(!header.hasMapping, header.getNumRuns())) {
    unsigned quotient = run >> shift;
    for (; quotient > 32; quotient -= 32)
      unary.write(getOnes(32), 32);
    unary.write(getOnes(quotient), quotient + 1);
    remainder.write(run & getOnes(shift), shift);
  }
  unary.flush();
  return ArrayRef(indexed).take_front(count);
}

void Compressor::splitIndices(const Coder &coder, const SliceHeader &header,
                              ArrayRef<uint16_t> codes) {
  struct Digits {
    uint16_t nonZero, two;
    uint8_t count, numNonZero;
  };
  // For each quotient, plain and truncated. A plain quotient q is q / 2 digits
  // of 2 and then the digit q % 2. A truncated one is a single digit.
  static constexpr auto allDigits = [] {
    std::array<std::array<Digits, maxQuotient + 1>, 2> digits = {};
    for (unsigned q = 0; q <= maxQuotient; ++q) {
      digits[0][q] = {uint16_t((1 << (q + 1) / 2) - 1),
                      uint16_t((1 << q / 2) - 1), uint8_t(q / 2 + 1),
                      uint8_t((q + 1) / 2)};
      digits[1][q] = {q > 0, q > 1, 1, q > 0};
    }
    return digits;
  }();

  const auto &digitsOf = allDigits[header.isTruncated];
  unsigned shift = header.getRemainderBits(coder.mapping);
  BitWriter nonZero{getString(NonZero)}, two{getString(Two)},
      remainder{getString(Remainder)};
  auto append = [&](auto... group) {
    for (unsigned index : {unsigned(coder.indexOf[group])...}) {
      const Digits &digits = digitsOf[index >> shift];
      nonZero.append(digits.nonZero, digits.count);
      two.append(digits.two, digits.numNonZero);
      remainder.append(index & getOnes(shift), shift);
    }
    nonZero.flush();
    two.flush();
    remainder.flush();
  };
  // An index adds up to 16 bits to a string, so three fit between flushes.
  for (; codes.size() >= 3; codes = codes.drop_front(3))
    append(codes[0], codes[1], codes[2]);
  for (uint16_t code : codes)
    append(code);
  // This stores the filler of the last chunk.
  nonZero.flush();
}

void Compressor::writeRounds(const SliceHeader &slice, const Mapping &mapping) {
  // These copies can stay in registers.
  const SliceHeader header = slice;
  BitWriter writer = out;
  std::array<BitReader, NumKinds> readers;
  for (auto [kind, reader] : enumerate(readers))
    reader = {getString(Kind(kind)), 8 * stringBytes};
  auto copy = [&](Kind kind, unsigned width) {
    uint64_t bits = readers[kind].read(width);
    writer.write(bits, width);
    return bits;
  };

  unsigned chunkDigits = header.getIndexChunkDigits(mapping);
  unsigned remainderBits = header.getRemainderBits(mapping);
  unsigned indices = 0, runs = 0, newIndices = 0, newRuns = 0;
  for (bool more = true; more;) {
    unsigned digits = header.sendsIndices(indices, runs) ? chunkDigits : 0;
    unsigned runBits =
        header.sendsRuns(indices, runs) ? header.getRunChunkBits() : 0;
    uint64_t nonZero =
        copy(NonZero, header.indexShift == uncompressed ? 0 : digits);
    uint64_t unary = copy(RunUnary, runBits);
    uint64_t twos = copy(Two, popcount(nonZero));
    // The remainders of a round can exceed one write, so copy them in halves.
    unsigned width = newIndices * remainderBits;
    copy(Remainder, width / 2);
    copy(Remainder, width - width / 2);
    copy(RunRemainder, newRuns * header.runShift);

    // Each digit but a plain 2 completes an index, and each 0 bit a run.
    newIndices = std::min(digits - (header.isTruncated ? 0 : popcount(twos)),
                          header.numIndices - indices);
    newRuns = std::min(runBits - popcount(unary), header.getNumRuns() - runs);
    indices += newIndices;
    runs += newRuns;
    more = digits || runBits;
  }
  out = writer;
}

void Compressor::writeSlice(const Coder &coder, const SliceHeader &header,
                            ArrayRef<uint16_t> codes) {
  writeHeader(out, header, coder.mapping);
  splitIndices(coder, header,
               header.hasRuns() ? splitRuns(header, codes) : codes);
  writeRounds(header, coder.mapping);
}

std::vector<uint8_t> Compressor::finish() {
  out.write(endOfStream, 3);
  out.write(getOnes(-out.numPending % 8), -out.numPending % 8);
  std::vector<uint8_t> stream(bytes.get(), out.next);
  stream.resize(alignTo(stream.size(), streamAlignmentBits / 8), 0xFF);
  return stream;
}

std::vector<uint8_t> ethosu::hw::compressWeights(ArrayRef<int16_t> weights) {
  Compressor compressor(weights.size());
  SmallVector<uint16_t, 0> codes;
  for (size_t done = 0; done < weights.size(); done += codes.size()) {
    ArrayRef<int16_t> part = weights.drop_front(done).take_front(maxPlanSize);
    codes.resize_for_overwrite(part.size());
    transform(part, codes.begin(),
              [](int16_t weight) { return getCode(weight); });
    assert(*max_element(codes) < numCodes && "weight beyond 255");
    planSlices(codes, [&](const Coder &coder, const SliceHeader &header,
                          ArrayRef<uint16_t> slice) {
      compressor.writeSlice(coder, header, slice);
    });
  }
  return compressor.finish();
}
