//===- Kernels.cpp - Kernels above the limits -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel that is too large, too deep or too heavy is cut into parts. Their
// sums are added in 32 bits, and the bias and the scale are applied after that.
//
//===----------------------------------------------------------------------===//

#include "WideSum.h"
#include "Windows.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using Kind = WindowCall::Kind;

static bool hasLargeWeights(const WindowCall &call) {
  return call.hasWeights() && getBits(call.weights.value) > 8 &&
         llvm::any_of(call.readWeights(), [](int64_t weight) {
           return std::abs(weight) > maxWeight;
         });
}

/// Whether some output channel's absolute weights add up to more than `limit`.
/// None of them may be large.
static bool weighsMoreThan(const WindowCall &call, int64_t limit) {
  int64_t count = call.getNumTaps() * call.getFilterDepth();
  if (!call.hasWeights() || count * maxWeight <= limit)
    return false;
  std::vector<int64_t> weights = call.readWeights();
  int64_t sum = 0;
  for (auto [index, weight] : llvm::enumerate(weights)) {
    sum = (index % count == 0 ? 0 : sum) + std::abs(weight);
    if (sum > limit)
      return true;
  }
  return false;
}

bool decompose::weightsFit(const WindowCall &call, const hw::Limits &limits) {
  return call.getFilterDepth() <= limits.extent && !hasLargeWeights(call) &&
         !weighsMoreThan(call, limits.weightSum);
}

/// `call`, with its bare sums as the result.
static WindowCall getBareSums(WindowCall call) {
  std::ranges::fill(call.channels, hw::ChannelScale());
  call.output = Output::getPlain(32);
  return call;
}

//===----------------------------------------------------------------------===//
// Sums beyond 32 bits
//===----------------------------------------------------------------------===//

static bool needsWideSums(const WindowCall &call) {
  // A 32-bit result must hold the sums themselves, unless they are scaled down.
  auto scalesDown = [](const hw::ChannelScale &channel) {
    return channel.scale.multiplier < uint64_t(1) << channel.scale.shift;
  };
  if (!call.hasWeights() || getBits(call.input.value) != 16 ||
      (call.output.bits == 32 && llvm::none_of(call.channels, scalesDown)))
    return false;
  std::optional<int64_t> bias = getBiasOfWideSums(call.channels, call.output);
  return bias && weighsMoreThan(call, (INT32_MAX - *bias) /
                                          (getRange(call.input).max + 1));
}

/// Convolves each byte of the input by itself.
static Value emitWideSums(const WindowCall &call, Emitter &emit) {
  Operand input = call.input;
  Output plain = Output::getPlain(16), byte = Output::getPlain(8);
  plain.stage.isUnsigned = byte.stage.isUnsigned = input.isUnsigned;
  Operand upper = input.with(
      emit.binary(BinaryKind::Sub, input,
                  input.with(emit.scalar(input.value, 128)), plain, {1, 8}));
  auto factors = emit.factors(1, 256);

  WindowCall high = getBareSums(call), low = high;
  high.input.value = emit.identity(upper, byte);
  byte.stage.isUnsigned = true;
  low.input = {emit.binary(BinaryKind::Sub, input, upper, byte, {}, factors), 0,
               /*isUnsigned=*/true};
  WideSum sum(emit);
  sum.add(low.emit(emit), 0);
  sum.add(high.emit(emit), 8);
  return sum.rescale(call.channels, call.output);
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

static SmallVector<WindowCall> splitWeightBytes(const WindowCall &call,
                                                Emitter &emit) {
  std::vector<int64_t> high = call.readWeights(), low = high;
  for (auto [upper, lower] : llvm::zip_equal(high, low)) {
    upper /= 256;
    lower %= 256;
  }
  SmallVector<WindowCall> parts(2, call);
  parts[0].setWeights(emit, getShape(call.weights.value), high);
  parts[1].setWeights(emit, getShape(call.weights.value), low);
  std::ranges::fill(parts[0].channels, hw::ChannelScale{0, {256, 0}});
  return parts;
}

/// The axis of a filter to cut, counting its depth as 2, and the largest part.
static std::pair<unsigned, int64_t> chooseCut(const WindowCall &call,
                                              const hw::Limits &limits) {
  auto [y, x] = call.axes;
  hw::Shape filter{y.taps, x.taps, call.getFilterDepth()};
  int64_t area = getMaxKernelArea(call, limits);
  int64_t height =
      std::min(getMaxKernelHeight(call, limits), area / x.getSpan());
  if (height == 0)
    return {1, (area - 1) / x.dilation + 1};
  if (y.getSpan() > height)
    return {0, (height - 1) / y.dilation + 1};
  if (filter.depth > limits.extent)
    return {2, limits.extent};
  unsigned axis =
      std::ranges::max({0u, 1u, 2u}, {}, [&](unsigned i) { return filter[i]; });
  return {axis, llvm::divideCeilSigned(filter[axis], 2)};
}

static SmallVector<WindowCall> splitFilter(WindowCall call, Rewriter &emit) {
  auto [axis, step] = chooseCut(call, emit.limits);
  int64_t size = axis == 2 ? call.getFilterDepth() : call.axes[axis].taps;
  SmallVector<WindowCall> parts;
  for (int64_t begin = 0; begin < size; begin += step) {
    hw::Range range{begin, std::min(begin + step, size)};
    WindowCall &part = parts.emplace_back(call);
    if (axis != 2) {
      part.keepTaps(emit, axis, range);
      continue;
    }
    part.input.value = emit.slice(call.input.value, 3, range);
    if (part.hasWeights())
      part.weights.value = emit.slice(call.weights.value, 3, range);
  }
  return parts;
}

static Value splitMaxPool(WindowCall &call, Rewriter &emit) {
  Output output = std::exchange(call.output, getOutputLike(call.input));
  SmallVector<WindowCall> parts = splitFilter(call, emit);
  Value largest = parts.front().emit(emit);
  for (const WindowCall &part : llvm::drop_begin(parts))
    largest = emit.binary(BinaryKind::Max, call.input.with(largest),
                          call.input.with(part.emit(emit)),
                          &part == &parts.back() ? output : call.output);
  return largest;
}

Value decompose::fitKernel(WindowCall &call, Rewriter &emit) {

  if (kernelFits(call, emit.limits) && weightsFit(call, emit.limits) &&
      (emit.limits.storesWideSums || call.output.bits != 32 ||
       !needsWideSums(call)))
    return {};
  if (call.kind == Kind::Max)
    return splitMaxPool(call, emit);
  if (needsWideSums(call))
    return emitWideSums(call, emit);

  WindowCall bare = getBareSums(call);
  SmallVector<WindowCall> parts = hasLargeWeights(call)
                                      ? splitWeightBytes(bare, emit)
                                      : splitFilter(bare, emit);
  // The last part takes the bias along, which saves a pass.
  for (auto [own, whole] :
       llvm::zip_equal(parts.back().channels, call.channels))
    own.bias = std::exchange(whole.bias, 0);

  Value sums = parts.front().emit(emit);
  for (const WindowCall &part : llvm::drop_begin(parts))
    sums = assumeNoOverflow(
        emit.binary(BinaryKind::Add, sums, part.emit(emit), bare.output));
  return emit.rescale(sums, call.channels, call.output);
}
