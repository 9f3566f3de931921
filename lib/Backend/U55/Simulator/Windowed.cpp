//===- Windowed.cpp - Convolutions and pools ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Kernels.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::Error;
using llvm::MutableArrayRef;

static Reduction getReduction(OperationKind kind) {
  switch (kind) {
  case OperationKind::Conv:
    return Reduction::Conv;
  case OperationKind::Depthwise:
    return Reduction::Depthwise;
  case OperationKind::MaxPool:
    return Reduction::Max;
  case OperationKind::ReduceSum:
    return Reduction::SumOfChannels;
  default:
    return Reduction::Sum;
  }
}

/// Scales the sums of one output, whose window has `numTaps` real taps.
static void scaleSums(const Invocation &invocation, int64_t numTaps,
                      MutableArrayRef<int64_t> sums) {
  const KernelOperation &op = invocation.op;
  hw::Rounding rounding = op.rounding;
  if (!invocation.channelScales.empty()) {
    const hw::ChannelScale *channel = invocation.channelScales.data();
    for (size_t c = 0; c < sums.size(); ++c)
      sums[c] =
          applyScale(sums[c] + channel[c].bias, channel[c].scale, rounding);
    return;
  }
  // A window of nothing but padding is unproven. Its sum is taken to be 0.
  bool divides = op.kind == OperationKind::AveragePool &&
                 !op.padding.isZero() && numTaps > 0;
  hw::Scale scale =
      divides ? getReciprocal(numTaps) : op.ofmScale.value_or(hw::Scale());
  for (int64_t &sum : sums)
    sum = applyScale(sum, scale, rounding);
}

Error u55::runWindowed(const Invocation &invocation) {
  const KernelOperation &op = invocation.op;
  auto [height, width, depth] = op.ofm.shape;
  auto window = SlidingWindow::create(
      invocation.memory, {getReduction(op.kind), op.ifm, op.upscale, op.window,
                          op.padding, depth, invocation.filter});
  unsigned bits = op.shram.accumulator == Accumulator::Int40 ? 40 : 32;
  std::vector<int64_t> row(width * depth);
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      auto sums = MutableArrayRef(row).slice(x * depth, depth);
      int64_t numTaps = window->reduce(y, x, sums);
      if (Error error = checkAccumulators(sums, bits))
        return error;
      scaleSums(invocation, numTaps, sums);
    }
    if (Error error = writeOutputRow(invocation, y, row))
      return error;
  }
  return Error::success();
}
