//===- Pooling.cpp - Pools that the NPU lacks -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Windows.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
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

/// The largest count that a shift divides by well enough: the first quotient of
/// a 17-bit mean is then less than half a step out, and the remainder's is
/// right.
static int64_t getLargestDivisor(uint32_t shift) {
  return (int64_t(1) << std::min(shift - 17, (shift - 1) / 2)) - 1;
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
  // Windows outside `least..last` get 0.
  auto getMap = [&](int64_t last, auto function) {
    return emit.constant({1, std::ssize(rows), std::ssize(columns), 1}, 32,
                         llvm::map_to_vector(counts, [&](int64_t n) -> int64_t {
                           return least <= n && n <= last ? function(n) : 0;
                         }));
  };
  uint32_t shift = scale.shift;
  auto above = [&](int64_t n) { return (int64_t(1) << shift) / n + 1; };
  auto below = [&](int64_t n) { return ((int64_t(1) << shift) - 1) / n; };
  if (isExact)
    return emit.binary(BinaryKind::Mul, sums, getMap(most, above), output,
                       {1, shift});

  // The smallest window limits the shift, so far larger ones take another turn.
  for (Value total;;) {
    int64_t last = std::max(least, getLargestDivisor(shift));
    // The quotient may be too far from zero. The remainder then has the other
    // sign, so its ties have to go toward zero.
    Value quotient =
        combine(emit, BinaryKind::Mul, sums, getMap(last, above), shift);
    Value product =
        combine(emit, BinaryKind::Mul, quotient, getMap(last, std::identity()));
    Value remainder = combine(emit, BinaryKind::Sub, sums, product);
    Value error =
        combine(emit, BinaryKind::Mul, remainder, getMap(last, below), shift);
    if (total)
      quotient = combine(emit, BinaryKind::Add, quotient, total);
    if (most <= last)
      return emit.binary(BinaryKind::Add, quotient, error, output);
    total = combine(emit, BinaryKind::Add, quotient, error);
    least = last + 1;
    shift = getAwayScale(least).shift;
  }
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

/// A maximum or a mean fits the type of the input, and is converted afterwards.
static Value convertAfterwards(WindowCall &call, Emitter &emit) {
  Operand input = call.input;
  if (hasWideZeroPoint(input))
    call.input.zeroPoint = 0;
  Output output = std::exchange(call.output, getOutputLike(call.input));
  return emit.identity(input.with(call.emit(emit)), output);
}

Value decompose::fitPoolKind(WindowCall &call, Rewriter &emit) {
  bool typesFit =
      haveOneType(call.input, call.output) && !hasWideZeroPoint(call.input);
  switch (call.kind) {
  case Kind::Conv:
  case Kind::Depthwise:
    return {};
  case Kind::Max:
    return typesFit ? Value() : convertAfterwards(call, emit);
  case Kind::Average:
    if (hasWideZeroPoint(call.input) || !averageFits(call, emit.limits))
      return expandAverage(call, emit);
    return typesFit ? Value() : convertAfterwards(call, emit);
  case Kind::Sum:
    if (kernelFits(call, emit.limits) &&
        (emit.limits.sumsAnyWindow ? !hasWideZeroPoint(call.input)
                                   : typesFit && !call.isPadded()))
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
