//===- Plan.cpp - Choosing slices, modes and palettes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The histogram of the weights suggests a few coders. A shortest path over
// fixed-size pieces then decides where to change the coder or the divisors,
// with all the modes of a coder costed side by side as the lanes of a vector.
// Last, each stretch of one coder gets a mapping fitted to it alone, and each
// slice the divisors that are best for its final extent.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace ethosu::hw::codec;

using Codes = ArrayRef<uint16_t>;

//===----------------------------------------------------------------------===//
// Costs
//===----------------------------------------------------------------------===//

// The index modes: each divisor plain, each truncated, and uncompressed.
constexpr unsigned numShifts = maxIndexShift + 1;
constexpr unsigned uncompressedMode = 2 * numShifts;
constexpr unsigned numLanes = 16;
constexpr unsigned numRunShifts = maxRunShift + 1;

/// More bits than any plan takes.
constexpr int32_t illegal = 1 << 20;
/// The most codes to cost at once, so that 16-bit lanes cannot overflow.
constexpr size_t maxPieceSize = 64;
/// Lists of up to `maxShortList` codes are cut into finer pieces. Raising that,
/// or lowering the size, places the slices better, but takes longer.
constexpr size_t maxShortList = 4096, finePieceSize = maxPieceSize / 4;
/// Runs are tried if more than one weight in this many is zero. Raising it
/// finds more clusters of zeros, but doubles the search for more lists.
constexpr size_t maxWeightsPerZero = 32;

using ModeBits = std::array<int32_t, numLanes>;
using RunBits = std::array<int32_t, numRunShifts>;

/// The bits of each index in each mode. The uncompressed lane counts indices,
/// since their width depends on the mapping.
alignas(32) constexpr auto indexBits = [] {
  std::array<std::array<uint16_t, numLanes>, Coder::inRun + 1> bits = {};
  for (unsigned index = 0; index < numCodes; ++index) {
    for (unsigned shift = 0; shift < numShifts; ++shift) {
      bits[index][shift] = (index >> shift) + 1 + shift;
      bits[index][numShifts + shift] = (index >> shift ? 2 : 1) + shift;
    }
    bits[index][uncompressedMode] = 1;
  }
  return bits;
}();

/// The indices below which each mode but the uncompressed one is legal.
constexpr auto indexLimits = [] {
  ModeBits limits = {};
  for (unsigned shift = 0; shift < numShifts; ++shift) {
    limits[shift] = (maxQuotient + 1) << shift;
    limits[numShifts + shift] = (maxTruncatedQuotient + 1) << shift;
  }
  return limits;
}();

namespace {
/// What some indices take in each mode.
class IndexCost {
public:
  void add(unsigned index, uint16_t count) {
    for (unsigned lane = 0; lane < numLanes; ++lane)
      bits[lane] += uint32_t(indexBits[index][lane]) * count;
    largest = std::max<int32_t>(largest, index);
  }

  void add(const Coder &coder, Codes codes) {
    for (size_t begin = 0; begin < codes.size(); begin += maxPieceSize)
      addPiece(coder, codes.drop_front(begin).take_front(maxPieceSize));
  }

  unsigned getNumIndices() const { return bits[uncompressedMode]; }

  ModeBits getBits(const Mapping &mapping) const {
    ModeBits result;
    for (unsigned lane = 0; lane < numLanes; ++lane)
      result[lane] = largest < indexLimits[lane] ? bits[lane] : illegal;
    if (unsigned(largest) < mapping.getUncompressedLimit())
      result[uncompressedMode] =
          getNumIndices() * mapping.getUncompressedBits();
    return result;
  }

private:
  void addPiece(const Coder &coder, Codes piece) {
    using Lanes [[gnu::vector_size(2 * numLanes)]] = uint16_t;
    Lanes sum = {}, row;
    unsigned most = largest;
    for (uint16_t code : piece) {
      unsigned index = coder.indexOf[code];
      std::memcpy(&row, &indexBits[index], sizeof(row));
      sum += row;
      most = std::max(most, index % Coder::inRun);
    }
    largest = most;
    for (unsigned lane = 0; lane < numLanes; ++lane)
      bits[lane] += sum[lane];
  }

  ModeBits bits = {};
  int32_t largest = 0;
};
} // namespace

/// What the runs in `codes` take with each divisor, if `run` zeros come before.
static RunBits getRunBits(Codes codes, unsigned &run) {
  // A run takes quotient + 1 + shift bits. The quotient grows whenever a zero
  // brings the length to a multiple of the divisor, and `carries` has a 16-bit
  // lane for each divisor to count that. The code that ends a run resets the
  // length to 0, a multiple of every divisor, which counts the + 1.
  static constexpr auto carries = [] {
    std::array<uint64_t, 1 << maxRunShift> lanes = {};
    for (unsigned run = 0; run < lanes.size(); ++run)
      for (unsigned shift = 0; shift < numRunShifts; ++shift)
        lanes[run] |= uint64_t(run % (1 << shift) == 0) << 16 * shift;
    return lanes;
  }();
  uint64_t sum = 0;
  unsigned length = run, numRuns = 0;
  for (uint16_t code : codes) {
    unsigned isZero = code == minusZero;
    length = (length + 1) & -isZero;
    sum += carries[length % carries.size()];
    numRuns += !isZero;
  }
  run = length;
  RunBits bits;
  for (unsigned shift = 0; shift < numRunShifts; ++shift)
    bits[shift] = uint16_t(sum >> 16 * shift) + numRuns * shift;
  return bits;
}

//===----------------------------------------------------------------------===//
// Mappings
//===----------------------------------------------------------------------===//

namespace {
struct Frequency {
  uint16_t code;
  int32_t count;
};
using Histogram = SmallVector<Frequency, numCodes>;
} // namespace

/// The codes that occur, in rising order.
static Histogram getHistogram(Codes codes) {
  // Two tables halve the wait for a counter that has just been written.
  uint16_t counts[2][numCodes] = {};
  for (size_t i = 0; i < codes.size(); ++i)
    ++counts[i % 2][codes[i]];
  Histogram histogram;
  for (uint16_t code = 0; code < numCodes; ++code)
    if (int32_t count = counts[0][code] + counts[1][code])
      histogram.push_back({code, count});
  return histogram;
}

/// Makes the coder that has `palette` and reaches the rest of `histogram`
/// directly. Returns what they take in one slice.
static int32_t makeCoder(ArrayRef<Frequency> histogram,
                         ArrayRef<Frequency> palette, Coder &coder) {
  Mapping &mapping = coder.mapping = {};
  coder.indexOf.fill(Coder::inRun);
  IndexCost cost;
  unsigned widest = 0;
  for (auto [code, count] : palette) {
    cost.add(coder.indexOf[code] = mapping.palette.size(), count);
    mapping.palette.push_back(code == minusZero ? 0 : code);
    widest |= code;
  }
  // The format has no palette of one entry, so pad it to two.
  if (palette.size() == 1)
    mapping.palette.push_back(0);

  for (auto [code, count] : histogram) {
    if (coder.indexOf[code] != Coder::inRun)
      continue;
    if (mapping.directOffset == 0)
      mapping.directOffset = std::min<unsigned>(code, maxDirectOffset);
    unsigned index = mapping.palette.size() + code - mapping.directOffset;
    if (index >= numCodes)
      return illegal;
    cost.add(coder.indexOf[code] = index, count);
    if (palette.empty())
      widest |= index;
  }
  mapping.entryBits = std::max(2, bit_width(widest));
  return mapping.getNumBits() + *min_element(cost.getBits(mapping));
}

/// Appends the best coder without a palette, then any with one that is better.
static void addCoders(ArrayRef<Frequency> histogram, bool hasRuns,
                      SmallVectorImpl<Coder> &coders) {
  if (hasRuns && histogram[0].code == minusZero)
    histogram = histogram.drop_front();
  Coder coder;
  coder.hasRuns = hasRuns;
  int32_t least = makeCoder(histogram, {}, coder);
  coders.push_back(coder);
  size_t numCoders = coders.size();

  SmallVector<Frequency, maxPaletteSize> commonest(
      std::min<size_t>(histogram.size(), maxPaletteSize));
  std::partial_sort_copy(histogram.begin(), histogram.end(), commonest.begin(),
                         commonest.end(), [](Frequency a, Frequency b) {
                           return std::pair(-a.count, a.code) <
                                  std::pair(-b.count, b.code);
                         });
  for (size_t size = 2; size / 2 <= commonest.size() && size <= maxPaletteSize;
       size *= 2) {
    int32_t bits =
        makeCoder(histogram, ArrayRef(commonest).take_front(size), coder);
    if (bits >= least)
      continue;
    least = bits;
    coders.truncate(numCoders);
    coders.push_back(coder);
  }
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

namespace {
struct Slice {
  size_t begin;
  unsigned coder;
};

/// The best plan so far that ends in some state. The high bits hold its size,
/// and the low `pieceBits` the piece at which its last slice starts. So the
/// minimum of two paths is the smaller plan, and carries its start along.
using Path = int32_t;
constexpr unsigned pieceBits = 10;

/// The search's states for one coder: each index mode with each run divisor.
class CoderStates {
public:
  CoderStates() {
    for (ModeBits &row : paths)
      row.fill(INT32_MAX);
  }

  /// Extends each path by `piece`, or replaces it with `fresh`, which starts a
  /// new slice here, if that is smaller. Returns the best.
  Path advance(const Coder &coder, Codes piece, Path fresh) {
    IndexCost cost;
    cost.add(coder, piece);
    ModeBits bits = cost.getBits(coder.mapping);
    RunBits runBits = coder.hasRuns ? getRunBits(piece, run) : RunBits();
    ModeBits best;
    best.fill(INT32_MAX);
    for (unsigned shift = 0; shift < (coder.hasRuns ? numRunShifts : 1);
         ++shift) {
      for (unsigned lane = 0; lane < numLanes; ++lane) {
        Path &path = paths[shift][lane];
        path = std::min(path, fresh) +
               ((bits[lane] + runBits[shift]) << pieceBits);
        best[lane] = std::min(best[lane], path);
      }
    }
    Path least = INT32_MAX;
    for (Path path : best)
      least = std::min(least, path);
    return least;
  }

private:
  std::array<ModeBits, numRunShifts> paths;
  unsigned run = 0;
};
} // namespace

/// The fixed cost of a slice: its header, and about half a chunk of filler for
/// the indices and for the runs.
static int32_t getSliceBits(const Coder &coder) {
  return SliceHeader::numBits + (coder.hasRuns ? 11 : 6);
}

static SmallVector<Slice> findSlices(Codes codes, ArrayRef<Coder> coders) {
  size_t pieceSize =
      codes.size() <= maxShortList ? finePieceSize : maxPieceSize;
  size_t numPieces = divideCeil(codes.size(), pieceSize);
  static_assert(maxPlanSize / maxPieceSize < 1 << pieceBits);

  // A row has each coder's best path through the pieces before it.
  SmallVector<Path, 0> table((numPieces + 1) * coders.size());
  auto getRow = [&](size_t piece) {
    return MutableArrayRef(table).slice(piece * coders.size(), coders.size());
  };
  // The best way into a slice of `coder`: the bits, and the coder before.
  auto getEntry = [&](size_t piece, unsigned coder) {
    ArrayRef<Path> row = getRow(piece);
    unsigned best = min_element(row) - row.begin();
    std::pair keep(row[coder] >> pieceBits, coder);
    std::pair<int32_t, unsigned> change(
        (row[best] >> pieceBits) + coders[coder].mapping.getNumBits(), best);
    return piece > 0 && keep.first <= change.first ? keep : change;
  };

  SmallVector<CoderStates, 4> states(coders.size());
  for (size_t piece = 0; piece < numPieces; ++piece) {
    Codes part = codes.drop_front(piece * pieceSize).take_front(pieceSize);
    for (auto [i, coder] : enumerate(coders)) {
      int32_t bits = getEntry(piece, i).first + getSliceBits(coder);
      getRow(piece + 1)[i] =
          states[i].advance(coder, part, bits << pieceBits | piece);
    }
  }

  SmallVector<Slice> slices;
  unsigned coder = min_element(getRow(numPieces)) - getRow(numPieces).begin();
  for (size_t piece = numPieces; piece > 0;
       coder = getEntry(piece, coder).second) {
    piece = getRow(piece)[coder] % (1 << pieceBits);
    slices.push_back({piece * pieceSize, coder});
  }
  std::reverse(slices.begin(), slices.end());
  return slices;
}

/// With runs, a slice that keeps the mapping starts at an index. This moves a
/// cut out of any run, which goes to the side that has more of it.
static size_t moveCutToIndex(Codes codes, size_t cut) {
  size_t before = cut, after = cut;
  while (before > 0 && codes[before - 1] == minusZero)
    --before;
  while (after < codes.size() && codes[after] == minusZero)
    ++after;
  return before > 0 && after - cut > cut - before ? before - 1 : after;
}

static SliceHeader chooseHeader(const Coder &coder, Codes codes,
                                bool hasMapping) {
  IndexCost cost;
  cost.add(coder, codes);
  ModeBits bits = cost.getBits(coder.mapping);
  unsigned mode = min_element(bits) - bits.begin();

  SliceHeader header;
  header.hasMapping = hasMapping;
  header.numIndices = cost.getNumIndices();
  header.indexShift =
      mode == uncompressedMode ? uncompressed : mode % numShifts;
  header.isTruncated = mode / numShifts == 1;
  if (coder.hasRuns) {
    unsigned run = 0;
    RunBits runBits = getRunBits(codes, run);
    header.runShift = min_element(runBits) - runBits.begin();
  }
  return header;
}

/// Emits `codes` under one mapping, with a new slice near each of `cuts`.
static void emitSection(const Coder &coder, Codes codes, ArrayRef<size_t> cuts,
                        SliceCallback emit) {
  size_t firstIndex = 0;
  if (coder.hasRuns)
    firstIndex = moveCutToIndex(codes, 0);
  if (firstIndex == codes.size()) {
    // Only zeros: the last one serves as the index that a slice must have.
    const Coder zeros = {.hasRuns = true, .indexOf = {}};
    return emit(zeros, {maxRunShift, uncompressed, 1, false, true}, codes);
  }

  size_t begin = 0;
  auto emitUpTo = [&](size_t end) {
    if (end <= std::max(begin, firstIndex))
      return;
    Codes slice = codes.slice(begin, end - begin);
    emit(coder, chooseHeader(coder, slice, begin == 0), slice);
    begin = end;
  };
  for (size_t cut : cuts)
    emitUpTo(coder.hasRuns ? moveCutToIndex(codes, cut) : cut);
  emitUpTo(codes.size());
}

void ethosu::hw::codec::planSlices(Codes codes, SliceCallback emit) {
  assert(!codes.empty() && codes.size() <= maxPlanSize);
  Histogram histogram = getHistogram(codes);
  SmallVector<Coder, 4> coders;
  addCoders(histogram, /*hasRuns=*/false, coders);
  if (histogram[0].code == minusZero &&
      histogram[0].count * maxWeightsPerZero > codes.size())
    addCoders(histogram, /*hasRuns=*/true, coders);

  SmallVector<Slice> slices = findSlices(codes, coders);
  for (ArrayRef<Slice> rest = slices; !rest.empty();) {
    auto [begin, chosen] = rest.consume_front();
    SmallVector<size_t> cuts;
    while (!rest.empty() && rest.front().coder == chosen)
      cuts.push_back(rest.consume_front().begin - begin);
    size_t end = rest.empty() ? codes.size() : rest.front().begin;
    Codes section = codes.slice(begin, end - begin);

    SmallVector<Coder, 2> fitted = {coders[chosen]};
    if (section.size() < codes.size())
      addCoders(getHistogram(section), coders[chosen].hasRuns, fitted);
    emitSection(fitted.back(), section, cuts, emit);
  }
}
