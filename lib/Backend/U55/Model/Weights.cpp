//===- Weights.cpp - The order of weights, and scale records --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Codec/WeightCodec.h"
#include "Backend/Common/Model/Errors.h"
#include "U55Target.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace ethosu::u55;

namespace {
/// The order in which one core's MAC array takes an operation's weights. It
/// takes whole micro-blocks, so the list is padded with zeros.
class WeightOrder {
public:
  WeightOrder(const U55Target &target, const WeightFormat &format,
              unsigned core);

  /// The length of the list.
  size_t size() const;
  /// Calls `visit(position, index, count)` for each run of weights that are
  /// neighbours both in the list and in OHWI order.
  template <typename Visit>
  void forEachRun(Visit visit) const;

private:
  static constexpr int64_t dummyTap = -1;

  template <typename Visit>
  void visitMicroBlock(ArrayRef<int64_t> taps, int64_t output, int64_t input,
                       int64_t &position, Visit &visit) const;

  const WeightFormat &format;
  int64_t core, cores;
  /// Counted in this core's channels.
  int64_t outputDepth, blockDepth, microBlockDepth;
  /// Input channels: in a job, for one tap, and for one output channel of it.
  int64_t slabDepth = 1, tapDepth = 1, runDepth = 1;
  /// For each sub-kernel, where its taps start in an output channel's weights.
  SmallVector<SmallVector<int64_t, 16>, 1> subKernels;
};
} // namespace

WeightOrder::WeightOrder(const U55Target &target, const WeightFormat &format,
                         unsigned core)
    : format(format), core(core), cores(target.getNumCores()),
      outputDepth(target.getCoreDepth(format.outputDepth, core)),
      blockDepth(target.getCoreDepth(format.blockDepth, core)),
      microBlockDepth(target.config.microBlock.depth) {
  // Each sub-kernel is padded to the taps that the MAC array takes in one step.
  int64_t tapMultiple = 4;
  if (!format.depthwise) {
    bool isDepthFirst = format.traversal == Traversal::DepthFirst;
    slabDepth = U55Target::getSlabDepth(format.ifmBytes, format.traversal);
    runDepth = U55Target::ifmMicroBlockDepth;
    tapDepth = isDepthFirst ? slabDepth : runDepth;
    tapMultiple = isDepthFirst ? 1 : 4 / format.ifmBytes;
  }

  const Window &window = format.window;
  int64_t height = U55Target::subKernelSize / window.dilationY;
  int64_t width = U55Target::subKernelSize / window.dilationX;
  for (int64_t top = 0; top < window.height; top += height) {
    for (int64_t left = 0; left < window.width; left += width) {
      auto &taps = subKernels.emplace_back();
      for (int64_t y : seq(top, std::min(top + height, window.height)))
        for (int64_t x : seq(left, std::min(left + width, window.width)))
          taps.push_back((y * window.width + x) * format.inputDepth);
      taps.resize(roundUp(taps.size(), tapMultiple), dummyTap);
    }
  }
}

size_t WeightOrder::size() const {
  int64_t taps = 0;
  for (ArrayRef<int64_t> subKernel : subKernels)
    taps += subKernel.size();
  int64_t outputs =
      outputDepth / blockDepth * roundUp(blockDepth, microBlockDepth) +
      roundUp(outputDepth % blockDepth, microBlockDepth);
  return outputs * taps * roundUp(format.inputDepth, tapDepth);
}

template <typename Visit>
void WeightOrder::visitMicroBlock(ArrayRef<int64_t> taps, int64_t output,
                                  int64_t input, int64_t &position,
                                  Visit &visit) const {
  int64_t channelSize =
      format.window.height * format.window.width * format.inputDepth;
  int64_t outputs = std::min(microBlockDepth, outputDepth - output);
  for (int64_t tap : taps) {
    for (int64_t i = input; i < input + tapDepth; i += runDepth) {
      int64_t count = std::min(runDepth, format.inputDepth - i);
      if (tap != dummyTap && count > 0)
        for (int64_t o = 0; o < outputs; ++o)
          visit(position + o * runDepth,
                ((output + o) * cores + core) * channelSize + tap + i, count);
      position += microBlockDepth * runDepth;
    }
  }
}

template <typename Visit>
void WeightOrder::forEachRun(Visit visit) const {
  int64_t position = 0;
  for (int64_t block = 0; block < outputDepth; block += blockDepth) {
    int64_t blockEnd = std::min(block + blockDepth, outputDepth);
    for (int64_t slab = 0; slab < format.inputDepth; slab += slabDepth) {
      int64_t slabEnd = std::min(slab + slabDepth, format.inputDepth);
      for (ArrayRef<int64_t> taps : subKernels)
        for (int64_t i = slab; i < slabEnd; i += tapDepth)
          for (int64_t o = block; o < blockEnd; o += microBlockDepth)
            visitMicroBlock(taps, o, i, position, visit);
    }
  }
}

static void copyRun(const int16_t *from, int64_t count, int16_t *to) {
  // Nearly every run is whole, and a copy of constant size is one instruction.
  if (count == U55Target::ifmMicroBlockDepth)
    std::memcpy(to, from, U55Target::ifmMicroBlockDepth * sizeof(int16_t));
  else
    std::copy_n(from, count, to);
}

/// Checks that there is a stream for each core, and that an idle one's is
/// empty.
static Error checkCores(const U55Target &target, int64_t outputDepth,
                        ArrayRef<ArrayRef<uint8_t>> streams) {
  if (streams.size() != target.getNumCores())
    return makeError("{0} streams are given to {1} cores", streams.size(),
                     target.getNumCores());
  for (auto [core, stream] : enumerate(streams))
    if (!target.getCoreDepth(outputDepth, core) && !stream.empty())
      return makeError("an idle core is given {0} bytes", stream.size());
  return Error::success();
}

/// With fewer channels than cores, the last cores are idle.
static auto getBusyCores(unsigned cores, const WeightFormat &format) {
  return seq<unsigned>(std::min<int64_t>(cores, format.outputDepth));
}

CoreStreams U55Target::encodeWeights(const WeightFormat &format,
                                     ArrayRef<int16_t> weights) const {
  assert(int64_t(weights.size()) == format.getNumWeights());
  CoreStreams streams(config.cores);
  for (unsigned core : getBusyCores(config.cores, format)) {
    WeightOrder order(*this, format, core);
    std::vector<int16_t> list(order.size());
    order.forEachRun([&](int64_t position, int64_t index, int64_t count) {
      copyRun(weights.data() + index, count, list.data() + position);
    });
    streams[core] = compressWeights(list);
  }
  return streams;
}

Expected<std::vector<int16_t>>
U55Target::decodeWeights(const WeightFormat &format,
                         ArrayRef<ArrayRef<uint8_t>> streams) const {
  if (Error error = checkCores(*this, format.outputDepth, streams))
    return error;
  // Refuse an impossible size before allocating it. The densest code is a run
  // of zeros with the largest divisor, which has 8 weights in each bit.
  constexpr size_t maxWeightsPerByte = 64;
  for (unsigned core : getBusyCores(config.cores, format))
    if (WeightOrder(*this, format, core).size() >
        maxWeightsPerByte * streams[core].size())
      return makeError("bad weight stream: {0} bytes cannot hold the weights",
                       streams[core].size());

  std::vector<int16_t> weights(format.getNumWeights());
  for (unsigned core : getBusyCores(config.cores, format)) {
    WeightOrder order(*this, format, core);
    auto list = decompressWeights(streams[core], order.size());
    if (!list)
      return list.takeError();
    // Zero each weight once it is copied, so that only the padding remains.
    static constexpr int16_t zeros[ifmMicroBlockDepth] = {};
    order.forEachRun([&](int64_t position, int64_t index, int64_t count) {
      copyRun(list->data() + position, count, weights.data() + index);
      copyRun(zeros, count, list->data() + position);
    });
    if (size_t(count(*list, 0)) != list->size())
      return makeError("bad weight stream: a padding weight is not zero");
  }
  return weights;
}

// A scale record is a 40-bit bias, a 32-bit multiplier and a byte for the
// shift.

CoreStreams U55Target::encodeScales(ArrayRef<ChannelScale> channels) const {
  CoreStreams streams(config.cores);
  for (auto [core, stream] : enumerate(streams))
    stream.resize(
        roundUp(scaleRecordBytes * getCoreDepth(channels.size(), core),
                streamAlignment));
  for (auto [i, channel] : enumerate(channels)) {
    assert(isInt<40>(channel.bias) && isUInt<6>(channel.scale.shift));
    uint8_t *record =
        &streams[i % config.cores][i / config.cores * scaleRecordBytes];
    support::endian::write64le(record, channel.bias);
    support::endian::write32le(record + multiplierOffset,
                               channel.scale.multiplier);
    record[shiftOffset] = channel.scale.shift;
  }
  return streams;
}

Expected<std::vector<ChannelScale>>
U55Target::decodeScales(int64_t outputDepth,
                        ArrayRef<ArrayRef<uint8_t>> streams) const {
  if (Error error = checkCores(*this, outputDepth, streams))
    return error;
  for (auto [core, stream] : enumerate(streams)) {
    int64_t depth = getCoreDepth(outputDepth, core);
    int64_t size = roundUp(scaleRecordBytes * depth, streamAlignment);
    if (int64_t(stream.size()) != size)
      return makeError("bad scale stream: {0} channels take {1} bytes, not {2}",
                       depth, size, stream.size());
  }

  std::vector<ChannelScale> channels(outputDepth);
  for (auto [i, channel] : enumerate(channels)) {
    const uint8_t *record =
        &streams[i % config.cores][i / config.cores * scaleRecordBytes];
    channel.bias = SignExtend64<40>(support::endian::read64le(record));
    channel.scale = {support::endian::read32le(record + multiplierOffset),
                     record[shiftOffset]};
    if (!isUInt<6>(channel.scale.shift))
      return makeError("bad scale stream: channel {0} has shift {1}", i,
                       channel.scale.shift);
  }
  return channels;
}
