//===- Weights.cpp - The weight and scale streams -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Weights.h"

#include "Backend/Common/Codec/WeightCodec.h"
#include "Backend/Common/Model/Errors.h"
#include "FastCodec.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;

//===----------------------------------------------------------------------===//
// The order of the weights
//===----------------------------------------------------------------------===//

int64_t u85::getSlabDepth(const U85Target &target, const KernelOperation &op) {
  if (op.kind != OperationKind::Conv)
    return op.ifm.elementBytes == 4 ? 32 : 64;
  if (op.traversal == Traversal::PartKernelFirst)
    return 16;
  if (op.hasSparseWeights)
    return op.ifm.elementBytes == 1 ? 128 : 64;
  return target.config.macs <= 256 && op.microBlock.depth == 16 ? 32 : 64;
}

WeightFormat WeightFormat::get(const U85Target &target,
                               const KernelOperation &op) {
  bool isDepthwise = op.kind == OperationKind::Depthwise;
  WeightFormat format{.isDepthwise = isDepthwise,
                      .isFast = op.hasFastWeights,
                      .isSparse = op.hasSparseWeights,
                      .outputDepth = op.shape.depth,
                      .inputDepth = isDepthwise ? 1 : op.ifm.shape.depth,
                      .window = op.window,
                      .blockDepth = op.block.depth,
                      .microBlockDepth = op.microBlock.depth,
                      .numDecoders = target.config.decoders};
  bool isNarrow = op.ifm.elementBytes == 1;
  if (isDepthwise) {
    int64_t macs = target.config.macs;
    format.groupTaps = 10;
    format.groupSlots = macs >= 1024 ? 16 : macs <= 256 && isNarrow ? 10 : 12;
    return format;
  }

  format.slabDepth = format.passDepth = getSlabDepth(target, op);
  format.laneDepth = format.isSparse ? 16 : 8;
  if (op.traversal == Traversal::DepthFirst) {
    format.window.strideY = format.window.strideX = 1;
    return format;
  }
  format.groupTaps = format.groupSlots = isNarrow && !format.isSparse ? 5 : 10;
  if (!isNarrow && !format.isSparse)
    format.passDepth = 8;
  return format;
}

SmallVector<SubKernels, 4> u85::countSubKernels(const Window &window) {
  // Each axis has whole pieces, and perhaps a shorter one at its end.
  auto cut = [](int64_t taps, int64_t dilation) {
    int64_t size = U85Target::subKernelSize / dilation;
    return std::array<SubKernels, 2>{{{size, taps / size}, {taps % size, 1}}};
  };
  SmallVector<SubKernels, 4> result;
  for (SubKernels rows : cut(window.height, window.dilationY))
    for (SubKernels columns : cut(window.width, window.dilationX))
      if (rows.taps * columns.taps * rows.count * columns.count > 0)
        result.push_back(
            {rows.taps * columns.taps, rows.count * columns.count});
  return result;
}

int64_t WeightFormat::getStreamLength() const {
  int64_t numSlots = 0;
  for (auto [taps, count] : countSubKernels(window))
    numSlots += count * ceilDiv(taps, groupTaps) * groupSlots;
  int64_t perSlot = roundUp(outputDepth, microBlockDepth) *
                    roundUp(inputDepth, passDepth) / getNumStreams();
  return std::min<uint64_t>(SaturatingMultiply<uint64_t>(perSlot, numSlots),
                            INT64_MAX);
}

/// Stands for a zero that fills a place in a stream which no weight has.
constexpr int64_t filler = -1;

/// The taps of a sub-kernel, each as its index in the whole kernel, in groups
/// that are filled to `groupSlots`.
using Slots = SmallVector<int64_t, 64>;

static Slots getSlots(const WeightFormat &format, int64_t top, int64_t left,
                      int64_t bottom, int64_t right) {
  const Window &window = format.window;
  Slots slots;
  int64_t numTaps = 0;
  auto fillGroup = [&] {
    slots.resize(alignTo(slots.size(), format.groupSlots), filler);
  };
  // Taps that lie a stride apart read the same inputs for neighbouring outputs,
  // so they come together. Their rows go right and left by turns.
  for (int64_t phaseY = 0; phaseY < window.strideY; ++phaseY) {
    for (int64_t phaseX = 0; phaseX < window.strideX; ++phaseX) {
      SmallVector<int64_t> columns;
      for (int64_t x = left + phaseX; x < right; x += window.strideX)
        columns.push_back(x);
      for (int64_t y = top + phaseY; y < bottom; y += window.strideY) {
        for (int64_t x : columns) {
          slots.push_back(y * window.width + x);
          if (++numTaps % format.groupTaps == 0)
            fillGroup();
        }
        std::ranges::reverse(columns);
      }
    }
  }
  fillGroup();
  return slots;
}

/// Sub-kernels come down each column first.
static std::vector<Slots> getSubKernels(const WeightFormat &format) {
  const Window &window = format.window;
  int64_t height = U85Target::subKernelSize / window.dilationY;
  int64_t width = U85Target::subKernelSize / window.dilationX;
  std::vector<Slots> subKernels;
  for (int64_t x = 0; x < window.width; x += width)
    for (int64_t y = 0; y < window.height; y += height)
      subKernels.push_back(getSlots(format, y, x,
                                    std::min(y + height, window.height),
                                    std::min(x + width, window.width)));
  return subKernels;
}

namespace {
/// The order in which the decoders deliver the weights of one operation.
class WeightOrder {
public:
  explicit WeightOrder(const WeightFormat &format)
      : format(format), subKernels(getSubKernels(format)) {}

  /// Calls `visit(stream, index)` for each value of each stream in order, with
  /// the OHWI index of a weight, or `filler`.
  void forEach(auto visit) const;

private:
  void visitGroup(ArrayRef<int64_t> group, int64_t firstOutput,
                  int64_t firstInput, auto visit) const;

  const WeightFormat &format;
  std::vector<Slots> subKernels;
};
} // namespace

/// Visits one group of taps, for one micro-block and one pass. The fast stream
/// holds the shares of all the standard decoders, one after the other.
void WeightOrder::visitGroup(ArrayRef<int64_t> group, int64_t firstOutput,
                             int64_t firstInput, auto visit) const {
  // The decoders take this many output channels in turn.
  constexpr int64_t turn = 4;
  int64_t numTaps = format.window.height * format.window.width;
  int64_t share = format.microBlockDepth / format.numDecoders;
  for (unsigned decoder = 0; decoder < format.numDecoders; ++decoder) {
    unsigned stream = format.isFast ? 0 : decoder;
    for (int64_t tap : group) {
      for (int64_t lane = firstInput; lane < firstInput + format.passDepth;
           lane += format.laneDepth) {
        for (int64_t k = 0; k < share; ++k) {
          int64_t o = firstOutput +
                      (k / turn * format.numDecoders + decoder) * turn +
                      k % turn;
          bool isReal = tap != filler && o < format.outputDepth;
          int64_t row = (o * numTaps + tap) * format.inputDepth;
          for (int64_t i = lane; i < lane + format.laneDepth; ++i)
            visit(stream, isReal && i < format.inputDepth ? row + i : filler);
        }
      }
    }
  }
}

void WeightOrder::forEach(auto visit) const {
  SmallVector<int64_t> slabs;
  for (int64_t i = 0; i < format.inputDepth; i += format.slabDepth)
    slabs.push_back(i);
  for (int64_t block = 0; block < format.outputDepth;
       block += format.blockDepth) {
    int64_t blockEnd = std::min(block + format.blockDepth, format.outputDepth);
    for (int64_t slab : slabs) {
      int64_t slabEnd = std::min(slab + format.slabDepth, format.inputDepth);
      for (ArrayRef<int64_t> slots : subKernels)
        for (int64_t pass = slab; pass < slabEnd; pass += format.passDepth)
          for (int64_t o = block; o < blockEnd; o += format.microBlockDepth)
            for (size_t slot = 0; slot < slots.size();
                 slot += format.groupSlots)
              visitGroup(slots.slice(slot, format.groupSlots), o, pass, visit);
    }
    // The next block starts with the slabs that are still in the input buffer.
    std::ranges::reverse(slabs);
  }
}

//===----------------------------------------------------------------------===//
// Weight streams
//===----------------------------------------------------------------------===//

/// The MAC array takes at most two of every four input channels.
static Error checkSparsity(const WeightFormat &format,
                           ArrayRef<int16_t> weights) {
  if (!format.isSparse)
    return Error::success();
  for (; !weights.empty(); weights = weights.drop_front(format.inputDepth)) {
    ArrayRef<int16_t> row = weights.take_front(format.inputDepth);
    for (size_t i = 0; i < row.size(); i += 4) {
      ArrayRef<int16_t> group = row.drop_front(i).take_front(4);
      if (count_if(group, std::identity()) > 2)
        return makeError("sparse weights have more than two values that are "
                         "not zero in the four input channels from {0}",
                         i);
      for (int16_t weight : group)
        if (std::abs(weight) > INT8_MAX)
          return makeError("sparse weight {0} is outside -127..127", weight);
    }
  }
  return Error::success();
}

Expected<WeightStreams> u85::encodeWeights(const WeightFormat &format,
                                           ArrayRef<int16_t> weights) {
  if (Error error = checkSparsity(format, weights))
    return error;
  SmallVector<std::vector<int16_t>, 4> lists(format.getNumStreams());
  WeightOrder(format).forEach([&](unsigned stream, int64_t index) {
    lists[stream].push_back(index == filler ? 0 : weights[index]);
  });

  if (!format.isFast)
    return WeightStreams(map_range(lists, compressWeights));
  if (auto stream = packFastWeights(lists.front(), !format.isSparse))
    return WeightStreams{std::move(*stream)};
  return makeError("the weights span more than the fast decoder's 256 values");
}

Expected<std::vector<int16_t>>
u85::decodeWeights(const WeightFormat &format,
                   ArrayRef<ArrayRef<uint8_t>> streams) {
  int64_t length = format.getStreamLength();
  SmallVector<std::vector<int16_t>, 4> lists;
  for (ArrayRef<uint8_t> stream : streams) {
    // No bit stands for more than 8 zeros. Checking that first keeps a damaged
    // operation from allocating without a bound.
    if (length > 64 * std::ssize(stream))
      return makeError("bad weight stream: {0} bytes cannot hold {1} weights",
                       stream.size(), length);
    auto list = format.isFast
                    ? unpackFastWeights(stream, length, !format.isSparse)
                    : decompressWeights(stream, length);
    if (!list)
      return list.takeError();
    lists.push_back(std::move(*list));
  }

  std::vector<int16_t> weights(format.getNumWeights());
  std::array<size_t, 4> next = {};
  bool isFillerZero = true;
  WeightOrder(format).forEach([&](unsigned stream, int64_t index) {
    int16_t value = lists[stream][next[stream]++];
    if (index == filler)
      isFillerZero &= value == 0;
    else
      weights[index] = value;
  });
  if (!isFillerZero)
    return makeError("bad weight stream: its filler is not all zeros");
  if (Error error = checkSparsity(format, weights))
    return error;
  return weights;
}

//===----------------------------------------------------------------------===//
// Scale streams
//===----------------------------------------------------------------------===//

// A record is a 64-bit word that has the bias below the multiplier, a byte for
// the shift, and a zero byte.

std::vector<uint8_t> u85::encodeScales(const KernelOperation &op,
                                       ArrayRef<ChannelScale> channels) {
  unsigned biasBits = op.accumulators.bits;
  int64_t numRecords =
      roundUp(channels.size(), std::max(brickDepth, op.microBlock.depth));
  std::vector<uint8_t> stream(numRecords * U85Target::scaleRecordBytes);
  for (auto [index, channel] : enumerate(channels)) {
    uint8_t *record = &stream[index * U85Target::scaleRecordBytes];
    support::endian::write64le(
        record, uint64_t(channel.scale.multiplier) << biasBits |
                    (channel.bias & maskTrailingOnes<uint64_t>(biasBits)));
    record[8] = channel.scale.shift;
  }
  return stream;
}

Expected<std::vector<ChannelScale>>
u85::decodeScales(const KernelOperation &op, ArrayRef<uint8_t> stream) {
  unsigned biasBits = op.accumulators.bits;
  if (std::ssize(stream) < op.shape.depth * U85Target::scaleRecordBytes)
    return makeError("bad scale stream: {0} bytes cannot hold {1} records",
                     stream.size(), op.shape.depth);
  std::vector<ChannelScale> channels(op.shape.depth);
  for (auto [index, channel] : enumerate(channels)) {
    const uint8_t *record = &stream[index * U85Target::scaleRecordBytes];
    uint64_t word = support::endian::read64le(record);
    if (word >> 63 || record[8] > 63 || record[9])
      return makeError("bad scale stream: record {0} sets reserved bits",
                       index);
    channel = {SignExtend64(word, biasBits),
               {uint32_t(word >> biasBits), record[8]}};
  }
  return channels;
}
