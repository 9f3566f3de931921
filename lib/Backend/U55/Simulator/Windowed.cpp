//===- Windowed.cpp - Convolutions and pools ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Backend/Common/Simulator/Violation.h"
#include "Kernels.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::u55;
using llvm::Error;
using llvm::MutableArrayRef;

/// The output channels whose dot products share one pass over the inputs.
constexpr int64_t channelGroup = 4;
/// Rows of weights are whole vectors, so that their loops need no remainder.
constexpr int64_t vectorLength = 8;

Filter::Filter(const WeightFormat &format, llvm::ArrayRef<int16_t> weights) {
  int64_t depth = format.outputDepth;
  int64_t count = format.getNumWeights() / depth;
  rowLength = format.depthwise ? depth : llvm::alignTo(count, vectorLength);
  values.resize(rowLength * (format.depthwise
                                 ? count
                                 : llvm::alignTo(depth, channelGroup)));
  for (int64_t o = 0; o < depth; ++o) {
    llvm::ArrayRef<int16_t> channel = weights.slice(o * count, count);
    int64_t sum = 0;
    for (int16_t weight : channel)
      sum += std::abs(weight);
    largestSum = std::max(largestSum, sum);
    if (!format.depthwise)
      llvm::copy(channel, &values[o * rowLength]);
    else
      for (auto [tap, weight] : llvm::enumerate(channel))
        values[tap * rowLength + o] = weight;
  }
}

namespace {

/// Computes one operation pixel by pixel, with inputs of type `Value` and sums
/// of type `Sum`, which must not overflow.
template <typename Value, typename Sum>
class WindowedKernel {
public:
  explicit WindowedKernel(const Invocation &invocation)
      : invocation(invocation), op(invocation.op),
        image(loadImage<Value>(invocation.memory, op.ifm, op.upscale)),
        depth(image.shape.depth),
        sums(llvm::alignTo(op.ofm.shape.depth, channelGroup)) {
    if (op.kind == OperationKind::Conv)
      patch.resize(invocation.filter->rowLength);
  }

  Error run();

private:
  /// Calls `visit(tap, pixel)` for the taps of an output that are not padding,
  /// and returns how many those are.
  int64_t forEachTap(int64_t y, int64_t x, auto visit) const;
  /// Fills `sums` for one output, and returns the number of its real taps.
  int64_t accumulate(int64_t y, int64_t x);
  int64_t convolve(int64_t y, int64_t x);
  Error checkAccumulators() const;
  void scale(int64_t numTaps, MutableArrayRef<int64_t> outputs) const;

  const Invocation &invocation;
  const KernelOperation &op;
  const Image<Value> image;
  const int64_t depth;
  std::vector<Sum> sums;
  /// The window of a convolution, in the order of a row of weights.
  std::vector<Value> patch;
};

} // namespace

template <typename Value, typename Sum>
int64_t WindowedKernel<Value, Sum>::forEachTap(int64_t y, int64_t x,
                                               auto visit) const {
  const hw::Window &window = op.window;
  int64_t count = 0;
  for (int64_t i = 0; i < window.height; ++i) {
    int64_t row = y * window.strideY + i * window.dilationY - op.padding.top;
    if (row < 0 || row >= image.shape.height)
      continue;
    for (int64_t j = 0; j < window.width; ++j) {
      int64_t column =
          x * window.strideX + j * window.dilationX - op.padding.left;
      if (column < 0 || column >= image.shape.width)
        continue;
      visit(i * window.width + j, image.getPixel(row, column));
      ++count;
    }
  }
  return count;
}

/// Multiplies `channelGroup` consecutive rows of `weights` by `inputs`.
template <typename Value, typename Sum>
static void multiplyRows(const int16_t *weights, const Value *inputs,
                         int64_t length, Sum *results) {
  std::array<Sum, channelGroup> sums = {};
  __builtin_assume(length > 0 && length % vectorLength == 0);
#pragma clang loop vectorize_width(vectorLength) interleave_count(1)
  for (int64_t i = 0; i < length; ++i)
    for (int64_t row = 0; row < channelGroup; ++row)
      sums[row] += Sum(inputs[i]) * weights[row * length + i];
  llvm::copy(sums, results);
}

template <typename Value, typename Sum>
int64_t WindowedKernel<Value, Sum>::convolve(int64_t y, int64_t x) {
  if (!op.padding.isZero())
    llvm::fill(patch, 0);
  int64_t numTaps = forEachTap(y, x, [&](int64_t tap, const Value *pixel) {
    std::copy_n(pixel, depth, &patch[tap * depth]);
  });
  const Filter &filter = *invocation.filter;
  for (size_t o = 0; o < sums.size(); o += channelGroup)
    multiplyRows(&filter.values[o * filter.rowLength], patch.data(),
                 filter.rowLength, &sums[o]);
  return numTaps;
}

template <typename Value, typename Sum>
int64_t WindowedKernel<Value, Sum>::accumulate(int64_t y, int64_t x) {
  if (op.kind == OperationKind::Conv)
    return convolve(y, x);
  bool isMax = op.kind == OperationKind::MaxPool;
  llvm::fill(sums, isMax ? std::numeric_limits<Value>::min() : 0);
  Sum *__restrict sum = sums.data();
  return forEachTap(y, x, [&, depth = depth](int64_t tap, const Value *pixel) {
    if (op.kind == OperationKind::Depthwise) {
      const int16_t *weights = &invocation.filter->values[tap * depth];
      for (int64_t c = 0; c < depth; ++c)
        sum[c] += Sum(pixel[c]) * weights[c];
    } else if (op.kind == OperationKind::ReduceSum) {
      *sum = std::accumulate(pixel, pixel + depth, *sum);
    } else {
      for (int64_t c = 0; c < depth; ++c)
        sum[c] = isMax ? std::max<Sum>(sum[c], pixel[c]) : sum[c] + pixel[c];
    }
  });
}

template <typename Value, typename Sum>
Error WindowedKernel<Value, Sum>::checkAccumulators() const {
  unsigned bits = op.shram.accumulator == Accumulator::Int40 ? 40 : 32;
  if (8 * sizeof(Sum) > bits)
    for (Sum sum : sums)
      if (!llvm::isIntN(bits, sum))
        return violation("accumulator", "a sum of {0} overflows {1} bits", sum,
                         bits);
  return Error::success();
}

template <typename Value, typename Sum>
void WindowedKernel<Value, Sum>::scale(int64_t numTaps,
                                       MutableArrayRef<int64_t> outputs) const {
  hw::Rounding rounding = op.rounding;
  const Sum *sum = sums.data();
  if (!invocation.channelScales.empty()) {
    const hw::ChannelScale *channel = invocation.channelScales.data();
    for (size_t c = 0; c < outputs.size(); ++c)
      outputs[c] =
          applyScale(sum[c] + channel[c].bias, channel[c].scale, rounding);
    return;
  }
  // A window of nothing but padding is unproven. Its sum is taken to be 0.
  bool divides = op.kind == OperationKind::AveragePool &&
                 !op.padding.isZero() && numTaps > 0;
  hw::Scale scale =
      divides ? getReciprocal(numTaps) : op.ofmScale.value_or(hw::Scale());
  for (size_t c = 0; c < outputs.size(); ++c)
    outputs[c] = applyScale(sum[c], scale, rounding);
}

template <typename Value, typename Sum>
Error WindowedKernel<Value, Sum>::run() {
  auto [height, width, outputDepth] = op.ofm.shape;
  std::vector<int64_t> row(width * outputDepth);
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      int64_t numTaps = accumulate(y, x);
      if (Error error = checkAccumulators())
        return error;
      scale(numTaps, MutableArrayRef(row).slice(x * outputDepth, outputDepth));
    }
    if (Error error = writeOutputRow(invocation, y, row))
      return error;
  }
  return Error::success();
}

/// Whether every input fits 16 bits and every sum 32, whatever the data.
static bool fitsNarrowTypes(const Invocation &invocation) {
  const KernelOperation &op = invocation.op;
  auto [least, greatest] = getElementRange(op.ifm);
  least -= op.ifm.zeroPoint;
  greatest -= op.ifm.zeroPoint;
  if (!llvm::isInt<16>(least) || !llvm::isInt<16>(greatest))
    return false;
  int64_t gain = op.window.height * op.window.width;
  if (invocation.filter)
    gain = invocation.filter->largestSum;
  else if (op.kind == OperationKind::ReduceSum)
    gain *= op.ifm.shape.depth;
  return llvm::isInt<32>(gain * std::max(-least, greatest));
}

Error u55::runWindowed(const Invocation &invocation) {
  if (fitsNarrowTypes(invocation))
    return WindowedKernel<int16_t, int32_t>(invocation).run();
  return WindowedKernel<int32_t, int64_t>(invocation).run();
}
