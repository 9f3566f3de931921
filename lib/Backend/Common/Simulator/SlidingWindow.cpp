//===- SlidingWindow.cpp - The sums of convolutions and pools -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SlidingWindow.h"

#include "Violation.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::sim;

/// The output channels whose dot products share one pass over the inputs.
constexpr int64_t channelGroup = 4;
/// Rows of weights are whole vectors, so that their loops need no remainder.
constexpr int64_t vectorLength = 8;

Filter::Filter(llvm::ArrayRef<int16_t> weights, int64_t outputDepth,
               bool isDepthwise) {
  int64_t count = std::ssize(weights) / outputDepth;
  rowLength = isDepthwise ? outputDepth : llvm::alignTo(count, vectorLength);
  values.resize(rowLength * (isDepthwise
                                 ? count
                                 : llvm::alignTo(outputDepth, channelGroup)));
  for (int64_t o = 0; o < outputDepth; ++o) {
    llvm::ArrayRef<int16_t> channel = weights.slice(o * count, count);
    int64_t sum = 0;
    for (int16_t weight : channel)
      sum += std::abs(weight);
    largestSum = std::max(largestSum, sum);
    if (!isDepthwise)
      llvm::copy(channel, &values[o * rowLength]);
    else
      for (auto [tap, weight] : llvm::enumerate(channel))
        values[tap * rowLength + o] = weight;
  }
}

namespace {
/// Holds inputs as `Value` and sums as `Sum`, which must not overflow.
template <typename Value, typename Sum>
class TypedWindow final : public SlidingWindow, SlidingWindow::Description {
public:
  TypedWindow(const AddressSpace &memory, const Description &description)
      : Description(description),
        image(loadImage<Value>(memory, input, upscale)),
        depth(image.shape.depth),
        sums(llvm::alignTo(outputDepth, channelGroup)) {
    if (reduction == Reduction::Conv)
      patch.resize(filter->rowLength);
  }

  int64_t reduce(int64_t y, int64_t x,
                 llvm::MutableArrayRef<int64_t> results) override {
    int64_t numTaps =
        reduction == Reduction::Conv ? convolve(y, x) : accumulate(y, x);
    std::copy_n(sums.begin(), results.size(), results.begin());
    return numTaps;
  }

private:
  /// Calls `visit(tap, pixel)` for the taps of an output that are not padding,
  /// and returns how many those are.
  int64_t forEachTap(int64_t y, int64_t x, auto visit) const;
  /// These fill `sums` for one output, and return the number of its real taps.
  int64_t convolve(int64_t y, int64_t x);
  int64_t accumulate(int64_t y, int64_t x);

  const Image<Value> image;
  const int64_t depth;
  std::vector<Sum> sums;
  /// The window of a convolution, in the order of a row of weights.
  std::vector<Value> patch;
};
} // namespace

template <typename Value, typename Sum>
int64_t TypedWindow<Value, Sum>::forEachTap(int64_t y, int64_t x,
                                            auto visit) const {
  int64_t count = 0;
  for (int64_t i = 0; i < window.height; ++i) {
    int64_t row = y * window.strideY + i * window.dilationY - padding.top;
    if (row < 0 || row >= image.shape.height)
      continue;
    for (int64_t j = 0; j < window.width; ++j) {
      int64_t column = x * window.strideX + j * window.dilationX - padding.left;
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
int64_t TypedWindow<Value, Sum>::convolve(int64_t y, int64_t x) {
  if (!padding.isZero())
    llvm::fill(patch, 0);
  int64_t numTaps = forEachTap(y, x, [&](int64_t tap, const Value *pixel) {
    std::copy_n(pixel, depth, &patch[tap * depth]);
  });
  for (size_t o = 0; o < sums.size(); o += channelGroup)
    multiplyRows(&filter->values[o * filter->rowLength], patch.data(),
                 filter->rowLength, &sums[o]);
  return numTaps;
}

template <typename Value, typename Sum>
int64_t TypedWindow<Value, Sum>::accumulate(int64_t y, int64_t x) {
  bool isMax = reduction == Reduction::Max, isMin = reduction == Reduction::Min;
  using Range = std::numeric_limits<Value>;
  llvm::fill(sums, isMax ? Range::min() : isMin ? Range::max() : 0);
  Sum *__restrict sum = sums.data();
  return forEachTap(y, x, [&, depth = depth](int64_t tap, const Value *pixel) {
    if (reduction == Reduction::Depthwise) {
      const int16_t *weights = &filter->values[tap * depth];
      for (int64_t c = 0; c < depth; ++c)
        sum[c] += Sum(pixel[c]) * weights[c];
    } else if (reduction == Reduction::SumOfChannels) {
      *sum = std::accumulate(pixel, pixel + depth, *sum);
    } else if (isMin) {
      for (int64_t c = 0; c < depth; ++c)
        sum[c] = std::min<Sum>(sum[c], pixel[c]);
    } else {
      for (int64_t c = 0; c < depth; ++c)
        sum[c] = isMax ? std::max<Sum>(sum[c], pixel[c]) : sum[c] + pixel[c];
    }
  });
}

/// Whether every input fits 16 bits and every sum 32, whatever the data.
static bool fitsNarrowTypes(const SlidingWindow::Description &description) {
  const hw::FeatureMap &input = description.input;
  auto [least, greatest] = getElementRange(input);
  least -= input.zeroPoint;
  greatest -= input.zeroPoint;
  if (!llvm::isInt<16>(least) || !llvm::isInt<16>(greatest))
    return false;
  int64_t gain = description.window.height * description.window.width;
  if (description.filter)
    gain = description.filter->largestSum;
  else if (description.reduction == Reduction::SumOfChannels)
    gain *= input.shape.depth;
  return gain <= INT32_MAX / std::max(-least, greatest);
}

std::unique_ptr<SlidingWindow>
SlidingWindow::create(const AddressSpace &memory,
                      const Description &description) {
  if (fitsNarrowTypes(description))
    return std::make_unique<TypedWindow<int16_t, int32_t>>(memory, description);
  return std::make_unique<TypedWindow<int32_t, int64_t>>(memory, description);
}

llvm::Error sim::checkAccumulators(llvm::ArrayRef<int64_t> sums,
                                   unsigned bits) {
  // Adding half of the range makes the sums that fit, and no others, unsigned
  // numbers of as many bits. This loop has no exit, so it vectorises.
  uint64_t half = uint64_t(1) << (bits - 1), all = 0;
  for (int64_t sum : sums)
    all |= sum + half;
  if (llvm::isUIntN(bits, all))
    return llvm::Error::success();
  auto fits = [&](int64_t sum) { return llvm::isIntN(bits, sum); };
  return violation("accumulator", "a sum of {0} overflows {1} bits",
                   *llvm::find_if_not(sums, fits), bits);
}
