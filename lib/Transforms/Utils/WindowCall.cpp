//===- WindowCall.cpp - A window op that is being changed -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WindowCall.h"
#include "Dialect/EthosU/Constants.h"

using namespace mlir;
using namespace ethosu;
using Kind = WindowCall::Kind;

/// In the order of PoolingKind.
constexpr Kind poolKinds[] = {Kind::Max, Kind::Average, Kind::Sum,
                              Kind::ChannelSum};

WindowCall::WindowCall(WindowOpInterface op)
    : op(op), input(getInput(op)), upscale(op.getUpscale()),
      output(getOutput(op)) {
  hw::Window window = op.getWindow();
  ArrayRef<int64_t> padding = op.getPadding();
  axes = {{{window.height, window.strideY, window.dilationY, padding[0],
            padding[2]},
           {window.width, window.strideX, window.dilationX, padding[1],
            padding[3]}}};
  if (auto pool = dyn_cast<PoolingOp>(*op)) {
    kind = poolKinds[llvm::to_underlying(pool.getKind())];
    channels = {{0, pool.getScale()}};
    return;
  }
  auto convolution = cast<ConvolutionOpInterface>(*op);
  kind = isa<Conv2DOp>(*op) ? Kind::Conv : Kind::Depthwise;
  weights = {convolution.getWeights(), convolution.getWeightInputAttr()};
  channels = convolution.getChannelScales();
}

/// The elements of a chain of views of a constant, even if they do not compose.
static std::vector<int64_t> readThroughViews(Value value, InputAttr format) {
  if (std::optional<ConstantView> constant = ConstantView::get(value))
    return constant->read<int64_t>(format);
  auto view = cast<ViewOp>(value.getDefiningOp());
  std::vector<int64_t> source = readThroughViews(view.getSource(), format);
  std::vector<int64_t> values;
  view.getMap().forEachIndex(
      [&](int64_t index) { values.push_back(source[index]); });
  return values;
}

std::vector<int64_t> WindowCall::readWeights() const {
  return readThroughViews(weights.value, weights.getFormat());
}

void WindowCall::setWeights(Emitter &emit, ArrayRef<int64_t> shape,
                            ArrayRef<int64_t> values) {
  unsigned bits = llvm::all_of(values, llvm::isInt<8>) ? 8 : 16;
  weights = emit.constant(shape, bits, values);
}

Value WindowCall::emit(Emitter &emit) const {
  if (hasWeights() && !ConstantView::get(weights.value)) {
    WindowCall call = *this;
    call.setWeights(emit, getShape(weights.value), readWeights());
    return call.emit(emit);
  }
  auto [y, x] = axes;
  WindowOptions options{
      {y.taps, x.taps, y.stride, x.stride, y.dilation, x.dilation},
      {y.before, x.before, y.after, x.after},
      upscale};
  if (kind == Kind::Conv)
    return emit.conv(input, weights, options, channels, output);
  if (kind == Kind::Depthwise)
    return emit.depthwise(input, weights, options, channels, output);
  auto poolKind = PoolingKind(llvm::find(poolKinds, kind) - poolKinds);
  return emit.pool(poolKind, input, options, output, channels.front().scale);
}

int64_t WindowCall::getFilterDepth() const {
  if (hasWeights())
    return getShape(weights.value)[3];
  return kind == Kind::ChannelSum ? getInputDepth() : 1;
}

int64_t WindowCall::getOutputDepth() const {
  if (hasWeights())
    return getShape(weights.value)[0];
  return kind == Kind::ChannelSum ? 1 : getInputDepth();
}

int64_t WindowCall::getInputSize(unsigned axis) const {
  return getShape(input.value)[axis + 1] * (isUpscaled() ? 2 : 1);
}

int64_t WindowCall::getOutputSize(unsigned axis) const {
  const WindowAxis &along = axes[axis];
  int64_t padded = along.before + getInputSize(axis) + along.after;
  return (padded - along.getSpan()) / along.stride + 1;
}

SmallVector<int64_t> WindowCall::getOutputShape() const {
  return {getBatch(), getOutputSize(0), getOutputSize(1), getOutputDepth()};
}

void WindowCall::crop(Emitter &emit, unsigned axis, int64_t outputs) {
  WindowAxis &along = axes[axis];
  hw::AxisPropagator propagator{getInputSize(axis), along.stride,
                                along.getSpan(), -along.before};
  hw::Footprint footprint = propagator.propagate({0, outputs});
  input.value = emit.slice(input.value, axis + 1, footprint.range);
  along.before = footprint.padBefore;
  along.after = footprint.padAfter;
}

void WindowCall::keepTaps(Emitter &emit, unsigned axis, hw::Range taps) {
  int64_t outputs = getOutputSize(axis);
  if (hasWeights())
    weights.value = emit.slice(weights.value, axis + 1, taps);
  axes[axis].taps = taps.size();
  axes[axis].before -= taps.begin * axes[axis].dilation;
  crop(emit, axis, outputs);
}

void WindowCall::storePadding(Emitter &emit, unsigned axis) {
  SmallVector<int64_t> before(4, 0), after(4, 0);
  before[axis + 1] = std::exchange(axes[axis].before, 0);
  after[axis + 1] = std::exchange(axes[axis].after, 0);
  int64_t neutral = kind == Kind::Max ? getRange(input).min : input.zeroPoint;
  input.value = emit.pad(input.value, before, after, neutral);
}

void WindowCall::useWeights(Emitter &emit) {
  int64_t depth = getInputDepth();
  kind = Kind::Depthwise;
  setWeights(emit, {depth, axes[0].taps, axes[1].taps, 1}, 1);
  channels.resize(depth, hw::ChannelScale(channels.front()));
}

void WindowCall::setZeroPoint(int32_t zeroPoint) {
  std::vector<int64_t> values = readWeights();
  size_t filterSize = values.size() / channels.size();
  for (auto [index, channel] : llvm::enumerate(channels))
    channel.bias +=
        (zeroPoint - input.zeroPoint) *
        llvm::sum_of(ArrayRef(values).slice(index * filterSize, filterSize));
  input.zeroPoint = zeroPoint;
}

hw::Scale ethosu::getAwayScale(int64_t count) {
  uint32_t shift = 30 + llvm::Log2_64(count);
  return {static_cast<uint32_t>((int64_t(1) << shift) / count + 1), shift};
}

bool ethosu::dividesExactly(Operand input, int64_t count, uint32_t shift) {
  int64_t magnitude = getRange(input).getMagnitude(input.zeroPoint);
  return 2 * count * magnitude < (int64_t(1) << shift) / count;
}
