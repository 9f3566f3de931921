//===- Windowed.cpp - Convolutions and pools ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Kernels.h"
#include "llvm/ADT/STLExtras.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::ArrayRef;
using llvm::Error;
using llvm::MutableArrayRef;

using Kind = OperationKind;
using Start = Accumulators::Start;

static Reduction getReduction(Kind kind) {
  switch (kind) {
  case Kind::Conv:
  case Kind::MatMul:
    return Reduction::Conv;
  case Kind::Depthwise:
    return Reduction::Depthwise;
  case Kind::MaxPool:
    return Reduction::Max;
  case Kind::MinPool:
    return Reduction::Min;
  case Kind::ReduceSum:
    return Reduction::SumOfChannels;
  default:
    return Reduction::Sum;
  }
}

namespace {
/// The accumulators hold the position of the first largest element, above 16
/// bits that the scale must drop.
class ArgMaxWindow final : public SlidingWindow {
public:
  ArgMaxWindow(const AddressSpace &memory, const KernelOperation &op)
      : window(op.window), image(loadImage<int32_t>(memory, op.ifm)) {}

  int64_t reduce(int64_t y, int64_t x,
                 MutableArrayRef<int64_t> results) override {
    // The window is a single row or a single column.
    int64_t length = window.height * window.width;
    int64_t step =
        image.shape.depth * (window.height > 1 ? image.shape.width : 1);
    const int32_t *first =
        image.getPixel(y * window.strideY, x * window.strideX);
    for (auto [c, result] : llvm::enumerate(results)) {
      int64_t best = 0;
      for (int64_t position = 1; position < length; ++position)
        if (first[position * step + c] > first[best * step + c])
          best = position;
      result = best << 16;
    }
    return length;
  }

private:
  Window window;
  Image<int32_t> image;
};

/// Takes one operation through its stages, a pixel at a time.
class WindowedKernel {
public:
  explicit WindowedKernel(const Invocation &invocation);
  Error run();

private:
  /// Joins what the accumulators start from to the `sums` of a window.
  void addStart(ArrayRef<int64_t> start, int64_t numTaps,
                MutableArrayRef<int64_t> sums) const;
  Error scale(int64_t numTaps, MutableArrayRef<int64_t> sums) const;

  const Invocation &invocation;
  const KernelOperation &op;
  std::optional<Filter> matrix;
  /// Null if the operation reads no IFM.
  std::unique_ptr<SlidingWindow> window;
  /// One for each channel.
  std::vector<Scaler> scalers;
};
} // namespace

WindowedKernel::WindowedKernel(const Invocation &invocation)
    : invocation(invocation), op(invocation.op) {
  const AddressSpace &memory = invocation.memory;
  if (op.kind == Kind::MatMul)
    matrix.emplace(loadImage<int16_t>(memory, op.ifm2).values, op.shape.depth,
                   /*isDepthwise=*/false);
  if (isArgMax(op.kind))
    window = std::make_unique<ArgMaxWindow>(memory, op);
  else if (op.readsIfm())
    window = SlidingWindow::create(memory,
                                   {getReduction(op.kind), op.ifm, op.upscale,
                                    op.window, op.padding, op.shape.depth,
                                    matrix ? &*matrix : invocation.filter});

  for (const ChannelScale &channel : invocation.channelScales)
    scalers.emplace_back(channel.scale, op.ofmScale);
  scalers.resize(op.shape.depth, Scaler(op.ofmScale));
}

void WindowedKernel::addStart(ArrayRef<int64_t> start, int64_t numTaps,
                              MutableArrayRef<int64_t> sums) const {
  for (auto [sum, initial] : llvm::zip_equal(sums, start)) {
    if (numTaps == 0)
      sum = initial;
    else if (op.kind == Kind::MaxPool)
      sum = std::max(sum, initial);
    else if (op.kind == Kind::MinPool)
      sum = std::min(sum, initial);
    else
      sum += initial;
  }
}

Error WindowedKernel::scale(int64_t numTaps,
                            MutableArrayRef<int64_t> sums) const {
  if (op.kind == Kind::AveragePool) {
    // The NPU divides by itself, with ties away from zero, and ignores the
    // scale.
    int64_t count = std::max<int64_t>(numTaps, 1);
    for (int64_t &sum : sums)
      sum = (2 * sum + (sum < 0 ? -count : count)) / (2 * count);
    return Error::success();
  }
  for (auto [sum, channel] : llvm::zip(sums, invocation.channelScales))
    sum += channel.bias;
  if (Error error = checkAccumulators(sums, op.accumulators.bits))
    return error;
  for (auto [sum, scaler] : llvm::zip_equal(sums, scalers))
    sum = scaler(sum);
  return Error::success();
}

Error WindowedKernel::run() {
  auto [height, width, depth] = op.shape;
  std::vector<int64_t> start = std::exchange(invocation.accumulators, {});
  if (op.startsFrom(Start::Load))
    start = loadImage<int64_t>(invocation.memory, op.ifm2).values;
  if (Error error = checkAccumulators(start, op.accumulators.bits))
    return error;

  std::vector<int64_t> row(width * depth);
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      auto sums = MutableArrayRef(row).slice(x * depth, depth);
      int64_t numTaps = window ? window->reduce(y, x, sums) : 0;
      if (!op.startsFrom(Start::Reset))
        addStart(ArrayRef(start).slice((y * width + x) * depth, depth), numTaps,
                 sums);
      if (Error error = op.accumulators.areWithheld
                            ? checkAccumulators(sums, op.accumulators.bits)
                            : scale(numTaps, sums))
        return error;
    }
    if (op.accumulators.areWithheld)
      llvm::append_range(invocation.accumulators, row);
    else if (Error error = writeOutputRow(invocation, y, row))
      return error;
  }
  return Error::success();
}

Error u85::runWindowed(const Invocation &invocation) {
  return WindowedKernel(invocation).run();
}
