//===- Decompress.cpp - Reading compressed weights ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "Format.h"
#include "WeightCodec.h"

using namespace llvm;
using namespace ethosu::hw;
using namespace ethosu::hw::codec;

namespace {
/// The indices of a slice, or its runs, as they arrive.
struct Values {
  /// Appends `amount` to the quotient at hand, which `closes` may complete.
  void addDigit(uint32_t amount, bool closes) {
    values[closed] = quotient += amount;
    closed += closes;
    quotient = closes ? 0 : quotient;
  }
  void readRemainders(BitReader &reader, unsigned end, unsigned width) {
    for (; complete < end; ++complete)
      values[complete] = values[complete] << width | reader.read(width);
  }

  uint32_t *values;
  /// How many values have their quotient, and how many their remainder too.
  unsigned closed = 0, complete = 0;
  uint32_t quotient = 0;
};

class Decompressor : Checker {
public:
  Decompressor(ArrayRef<uint8_t> stream, size_t count)
      : padded(stream.size() + BitReader::slackBytes),
        reader{padded.data(), 8 * stream.size()}, weights(count) {
    copy(stream, padded.begin());
  }

  Expected<std::vector<int16_t>> run();

private:
  void readHeader(unsigned runShift);
  void readMapping();
  void readRounds();
  void checkIndices();
  void appendWeights();
  void readPadding();

  std::vector<uint8_t> padded;
  BitReader reader;
  SliceHeader header;
  Mapping mapping;
  /// The weight for each index, or `invalid`.
  SmallVector<int16_t, numCodes> table;
  static constexpr int16_t invalid = INT16_MIN;
  SmallVector<uint32_t, 0> indices, runs;
  std::vector<int16_t> weights;
  size_t numWeights = 0;
};
} // namespace

void Decompressor::readHeader(unsigned runShift) {
  bool hadRuns = header.hasRuns();
  header.runShift = runShift;
  header.numIndices = reader.read(15) + 1;
  header.indexShift = reader.read(3);
  header.isTruncated = reader.read(1);
  header.hasMapping = reader.read(1);

  require(runShift <= maxRunShift || runShift == noRuns, "ZDIV {0} is illegal",
          runShift);
  require(header.indexShift <= maxIndexShift ||
              (header.indexShift == uncompressed && !header.isTruncated),
          "WDIV {0} with WTRUNC {1:d} is illegal", header.indexShift,
          unsigned(header.isTruncated));
  requireRange("slice length", header.numIndices, 1, maxSliceIndices);
  if (header.hasMapping)
    return readMapping();
  require(!table.empty(), "the first slice has no palette");
  require(hadRuns == header.hasRuns(),
          "zero runs are switched without a new palette");
}

void Decompressor::readMapping() {
  mapping.directOffset = reader.read(5);
  unsigned size = reader.read(5);
  mapping.entryBits = reader.read(3) + 2;
  mapping.palette.resize(size ? size + 1 : 0);
  table.clear();
  auto append = [&](unsigned code) {
    table.push_back(code >= numCodes ? invalid : getWeight(code));
  };
  for (uint16_t &code : mapping.palette)
    append(code = reader.read(mapping.entryBits));
  for (unsigned code = mapping.directOffset; table.size() < numCodes; ++code)
    append(code);
}

void Decompressor::readRounds() {
  // The filler of the last chunk decodes as up to a chunk of extra values.
  constexpr unsigned maxChunkValues = 12;
  indices.resize_for_overwrite(header.numIndices + maxChunkValues);
  runs.resize_for_overwrite(header.getNumRuns() + maxChunkValues);
  // These copies can stay in registers.
  BitReader bits = reader;
  const SliceHeader slice = header;
  Values index{indices.data()}, run{runs.data()};
  unsigned digits = slice.getIndexChunkDigits(mapping);
  unsigned remainderBits = slice.getRemainderBits(mapping);
  bool hasQuotients = slice.indexShift != uncompressed;

  for (bool more = true; more && !bits.isExhausted();) {
    unsigned numIndices = std::min(index.closed, slice.numIndices);
    unsigned numRuns = std::min(run.closed, slice.getNumRuns());
    bool hasIndices = slice.sendsIndices(numIndices, numRuns);
    bool hasRuns = slice.sendsRuns(numIndices, numRuns);
    uint32_t nonZero = bits.read(hasIndices && hasQuotients ? digits : 0);
    uint32_t unary = bits.read(hasRuns ? slice.getRunChunkBits() : 0);
    uint32_t twos = bits.read(popcount(nonZero));
    index.readRemainders(bits, numIndices, remainderBits);
    run.readRemainders(bits, numRuns, slice.runShift);

    for (unsigned i = 0; hasIndices && i < digits; ++i, nonZero >>= 1) {
      uint32_t one = nonZero & 1, two = twos & one;
      twos >>= one;
      index.addDigit(one + two, slice.isTruncated | !two);
    }
    for (unsigned i = 0; hasRuns && i < slice.getRunChunkBits(); ++i)
      run.addDigit(unary >> i & 1, !(unary >> i & 1));
    more = hasIndices || hasRuns;
  }
  reader = bits;
  indices.truncate(header.numIndices);
  runs.truncate(header.getNumRuns());
}

void Decompressor::checkIndices() {
  unsigned limit = header.indexShift == uncompressed
                       ? mapping.getUncompressedLimit()
                       : (maxQuotient + 1) << header.indexShift;
  uint32_t largest = 0;
  for (uint32_t index : indices)
    largest = std::max(largest, index);
  requireRange("index", largest, 0, std::min(limit, numCodes) - 1);

  size_t count = indices.size();
  for (uint32_t run : runs)
    count += run;
  require(numWeights + count <= weights.size(),
          "it holds more than the {0} weights that the operation reads",
          weights.size());
}

void Decompressor::appendWeights() {
  // The weights start as zeros, so a run is skipped.
  const uint32_t *run = header.hasRuns() ? runs.data() : nullptr;
  int16_t *next = weights.data() + numWeights;
  if (run && header.hasMapping)
    next += *run++;
  bool isValid = true;
  for (uint32_t index : indices) {
    isValid &= table[index] != invalid;
    *next++ = table[index];
    if (run)
      next += *run++;
  }
  require(isValid, "an index stands for a weight beyond 255");
  numWeights = next - weights.data();
}

void Decompressor::readPadding() {
  require(alignTo(reader.position, streamAlignmentBits) == reader.size,
          "it ends after {0} bytes, but its length is {1}",
          alignTo(reader.position, streamAlignmentBits) / 8, reader.size / 8);
  while (!hasFailed() && reader.position < reader.size)
    require(reader.read(1), "its padding is not all ones");
  require(numWeights == weights.size(),
          "it holds {0} weights, but the operation reads {1}", numWeights,
          weights.size());
}

Expected<std::vector<int16_t>> Decompressor::run() {
  while (!hasFailed()) {
    unsigned runShift = reader.read(3);
    if (runShift == endOfStream) {
      readPadding();
      break;
    }
    readHeader(runShift);
    if (!hasFailed())
      readRounds();
    require(!reader.isExhausted(), "it is truncated");
    if (!hasFailed())
      checkIndices();
    if (!hasFailed())
      appendWeights();
  }
  if (hasFailed())
    return getError("bad weight stream: ");
  return std::move(weights);
}

Expected<std::vector<int16_t>>
ethosu::hw::decompressWeights(ArrayRef<uint8_t> stream, size_t count) {
  return Decompressor(stream, count).run();
}
