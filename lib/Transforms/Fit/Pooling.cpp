//===- Pooling.cpp - Pools that the NPU lacks -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Windows.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fit;
using Kind = WindowCall::Kind;

/// For each window along `axis`, its taps that are not padding; or just one
/// count, if they all agree.
static SmallVector<int64_t> countRealTaps(const WindowCall &call,
                                          unsigned axis) {
  const WindowAxis &along = call.axes[axis];
  hw::AxisPropagator propagator{call.getInputSize(axis), along.stride,
                                along.taps, -along.before};
  SmallVector<int64_t> counts;
  for (int64_t i = 0; i < call.getOutputSize(axis); ++i)
    counts.push_back(propagator.propagate({i, i + 1}).range.size());
  if (llvm::all_equal(counts))
    counts.truncate(1);
  return counts;
}

/// Sums each window into int32, and divides by a map of the windows' sizes.
static Value expandAverage(WindowCall &call, Rewriter &emit) {
  SmallVector<int64_t> rows = countRealTaps(call, 0);
  SmallVector<int64_t> columns = countRealTaps(call, 1), counts;
  for (int64_t height : rows)
    for (int64_t width : columns)
      counts.push_back(height * width);
  auto [least, most] = std::ranges::minmax(counts);
  hw::Scale scale = getAwayScale(least);
  bool isExact = dividesExactly(call.input, most, scale.shift);

  call.kind = Kind::Sum;
  call.output.stage.rounding = hw::Rounding::Natural;
  if (least == most && isExact) {
    call.channels = {{0, scale}};
    return call.emit(emit);
  }
  Output output = std::exchange(call.output, Output::getPlain(32));
  Value sums = call.emit(emit);
  auto getMap = [&](auto function) {
    return emit.constant({1, std::ssize(rows), std::ssize(columns), 1}, 32,
                         llvm::map_to_vector(counts, function));
  };
  int64_t one = int64_t(1) << scale.shift;
  Value above = getMap([&](int64_t count) { return one / count + 1; });
  if (isExact)
    return emit.binary(BinaryKind::Mul, sums, above, output, {1, scale.shift});

  // The quotient may be too far from zero. The remainder then has the other
  // sign, so its ties have to go toward zero.
  Value quotient = combine(emit, BinaryKind::Mul, sums, above, scale.shift);
  Value product = combine(emit, BinaryKind::Mul, quotient,
                          getMap([](int64_t count) { return count; }));
  Value remainder = combine(emit, BinaryKind::Sub, sums, product);
  Value below = getMap([&](int64_t count) { return (one - 1) / count; });
  Value error = combine(emit, BinaryKind::Mul, remainder, below, scale.shift);
  return emit.binary(BinaryKind::Add, quotient, error, output);
}

static bool averageFits(const WindowCall &call, const hw::Limits &limits) {
  int64_t count = call.getNumTaps();
  if (!call.isPadded())
    return kernelFits(call, limits) &&
           dividesExactly(call.input, count, getAwayScale(count).shift);
  return llvm::all_of(call.axes, [&](const WindowAxis &along) {
    return along.taps <= limits.paddedAveragePool &&
           along.stride <= limits.stride;
  });
}

Value fit::fitPoolKind(WindowCall &call, Rewriter &emit) {
  bool typesFit = call.output.bits < 32 && !hasWideZeroPoint(call.input);
  switch (call.kind) {
  case Kind::Conv:
  case Kind::Depthwise:
    return {};
  case Kind::Max: {
    if (typesFit)
      return {};
    Operand input = call.input;
    if (hasWideZeroPoint(input))
      call.input.zeroPoint = 0;
    Output output = std::exchange(call.output, getOutputLike(call.input));
    return emit.identity(input.with(call.emit(emit)), output);
  }
  case Kind::Average:
    if (typesFit && averageFits(call, emit.limits))
      return {};
    return expandAverage(call, emit);
  case Kind::Sum:
    if (typesFit && !call.isPadded() && kernelFits(call, emit.limits))
      return {};
    call.useWeights(emit);
    return call.emit(emit);
  case Kind::ChannelSum:
    if (!hasWideZeroPoint(call.input))
      return {};
    call.input = widen(emit, call.input);
    return call.emit(emit);
  }
  llvm_unreachable("unknown kind of window op");
}
