//===- Strides.cpp - Strides and dilations above the limits ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// None of these rewrites splits a sum, so they hold for sums of any width.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Budget.h"
#include "Transforms/Utils/Tiling.h"
#include "Windows.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using llvm::divideCeilSigned;

/// Every `step`-th position along `axis` of a tensor of `shape`.
static IndexMap getComb(ArrayRef<int64_t> shape, unsigned axis, int64_t first,
                        int64_t count, int64_t step) {
  SmallVector<int64_t> origin(shape.size(), 0), sizes(shape),
      steps(shape.size(), 1);
  origin[axis] = first;
  sizes[axis] = count;
  steps[axis] = step;
  return IndexMap::getSlice(shape, origin, sizes, steps);
}

static Value subsample(Emitter &emit, Value source, unsigned axis,
                       int64_t first, int64_t count, int64_t step) {
  SmallVector<int64_t> shape(getShape(source));
  IndexMap map = getComb(shape, axis, first, count, step);
  shape[axis] = count;
  return emit.view(source, shape, map);
}

//===----------------------------------------------------------------------===//
// Dilation
//===----------------------------------------------------------------------===//

namespace {
/// The outputs `index`, `index + period` and so on read only every `step`-th
/// input position. Among those, their stride and dilation are `step` times
/// less.
struct Phase {
  Phase(const WindowCall &call, unsigned axis, int64_t index, int64_t period)
      : along(call.axes[axis]) {
    outputs = divideCeilSigned(call.getOutputSize(axis) - index, period);
    int64_t start = index * along.stride - along.before;
    along.stride *= period;
    if (along.taps == 1)
      along.dilation = along.stride;
    step = std::gcd(along.stride, along.dilation);
    along.stride /= step;
    along.dilation /= step;

    int64_t reach = (outputs - 1) * along.stride + along.getSpan();
    along.before = divideCeilSigned(std::max<int64_t>(-start, 0), step);
    first = start + along.before * step;
    inputs = std::min(reach - along.before,
                      divideCeilSigned(call.getInputSize(axis) - first, step));
    along.after = reach - along.before - inputs;
  }

  WindowAxis along;
  int64_t outputs, step;
  /// The input positions that are read; none if there is only padding.
  int64_t first, inputs;
};
} // namespace

static Value emitPhases(WindowCall &call, Emitter &emit, unsigned axis,
                        int64_t period) {
  SmallVector<int64_t> shape = call.getOutputShape();
  int64_t count = std::min(period, call.getOutputSize(axis));
  if (Value standIn = Budget::preempt(emit, count, shape, call.output.bits))
    return standIn;
  SmallVector<Phase> phases;
  for (int64_t i = 0; i < count; ++i)
    phases.emplace_back(call, axis, i, period);
  if (llvm::any_of(phases, [](Phase &phase) { return phase.inputs <= 0; })) {
    call.storePadding(emit, axis);
    return call.emit(emit);
  }

  SmallVector<Piece> pieces;
  for (auto [index, phase] : llvm::enumerate(phases)) {
    WindowCall part = call;
    part.axes[axis] = phase.along;
    part.input.value = subsample(emit, call.input.value, axis + 1, phase.first,
                                 phase.inputs, phase.step);
    pieces.push_back({part.emit(emit),
                      getComb(shape, axis + 1, index, phase.outputs, period)});
  }
  return emit.assemble(shape, pieces);
}

/// Lays the phases of a one-dimensional window side by side, in one op.
static Value foldPhases(WindowCall &call, Emitter &emit, unsigned axis) {
  WindowAxis along = call.axes[axis];
  int64_t size = call.getInputSize(axis), other = call.getInputSize(1 - axis);
  int64_t period = along.dilation;
  if (along.stride != 1 || !call.axes[1 - axis].isPointwise() ||
      (axis == 1 && other != 1) || size % period != 0 ||
      along.before % period != 0 || along.after % period != 0)
    return {};
  SmallVector<int64_t> shape = call.getOutputShape();
  call.axes = {
      {{along.taps, 1, 1, along.before / period, along.after / period}, {}}};
  call.input.value =
      emit.reshape(call.input.value,
                   {1, size / period, period * other, call.getInputDepth()});
  call.weights.value = emit.reshape(
      call.weights.value, {shape[3], along.taps, 1, call.getFilterDepth()});
  return emit.reshape(call.emit(emit), shape);
}

Value decompose::fitDilation(WindowCall &call, Rewriter &emit) {
  const hw::Limits &limits = emit.limits;
  for (auto [axis, along] : llvm::enumerate(call.axes)) {
    if (along.stride > limits.stride && Phase(call, axis, 0, 1).step > 1)
      return emitPhases(call, emit, axis, 1);
    if (along.dilation <= limits.dilation)
      continue;
    if (Value folded = foldPhases(call, emit, axis))
      return folded;
    int64_t period = 1;
    while (Phase(call, axis, 0, period).along.dilation > limits.dilation)
      ++period;
    return emitPhases(call, emit, axis, period);
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Stride
//===----------------------------------------------------------------------===//

Value decompose::foldColumnsIntoDepth(WindowCall &call, Emitter &emit) {
  WindowAxis &x = call.axes[1];
  int64_t factor = x.stride, outputs = call.getOutputSize(1);
  int64_t depth = call.getInputDepth();

  // Zeros move the kernel's ends out to the edges of such pixels.
  int64_t before = divideCeilSigned(x.before, factor);
  int64_t lead = before * factor - x.before;
  int64_t taps = divideCeilSigned(lead + x.taps, factor);
  int64_t rows = call.getOutputDepth() * call.axes[0].taps;
  std::vector<int64_t> old = call.readWeights();
  std::vector<int64_t> weights(rows * taps * factor * depth);
  for (int64_t row = 0; row < rows; ++row)
    std::copy_n(&old[row * x.taps * depth], x.taps * depth,
                &weights[(row * taps * factor + lead) * depth]);
  call.setWeights(
      emit, {call.getOutputDepth(), call.axes[0].taps, taps, factor * depth},
      weights);

  int64_t size = call.getInputSize(1), reach = outputs - 1 + taps - before;
  int64_t width = std::min(reach, divideCeilSigned(size, factor));
  Value input = call.input.value;
  input = width * factor <= size
              ? emit.slice(input, 2, {0, width * factor})
              : emit.pad(input, {0, 0, 0, 0}, {0, 0, width * factor - size, 0},
                         call.input.zeroPoint);
  call.input.value =
      emit.reshape(input, {1, call.getInputSize(0), width, factor * depth});
  x = {taps, 1, 1, before, reach - width};
  return call.emit(emit);
}

/// Copies each window out, so that its taps lie side by side.
static Value gatherWindows(WindowCall call, Emitter &emit) {
  for (unsigned axis : {0, 1})
    call.storePadding(emit, axis);
  auto [y, x] = call.axes;
  SmallVector<int64_t> shape = call.getOutputShape();
  int64_t taps = call.getNumTaps(), depth = call.getInputDepth();
  int64_t row = call.getInputSize(1) * depth;
  IndexMap map(0, {shape[1], shape[2], y.taps, x.taps, depth},
               {y.stride * row, x.stride * depth, y.dilation * row,
                x.dilation * depth, 1});

  call.axes = {};
  if (call.kind == WindowCall::Kind::Conv) {
    call.input.value =
        emit.view(call.input.value, {1, shape[1], shape[2], taps * depth}, map);
    call.weights.value =
        emit.reshape(call.weights.value, {shape[3], 1, 1, taps * depth});
    return call.emit(emit);
  }
  call.axes[1].taps = taps;
  call.input.value =
      emit.view(call.input.value, {1, shape[1] * shape[2], taps, depth}, map);
  if (call.hasWeights())
    call.weights.value = emit.reshape(call.weights.value, {depth, 1, taps, 1});
  return emit.reshape(call.emit(emit), shape);
}

/// Computes with `strides`, which divide the call's, and skips the surplus.
static Value oversample(WindowCall &call, Emitter &emit,
                        std::array<int64_t, 2> strides) {
  WindowCall dense = call;
  for (unsigned axis : {0, 1})
    dense.axes[axis].stride = strides[axis];
  Value result = dense.emit(emit);
  for (unsigned axis : {0, 1})
    result = subsample(emit, result, axis + 1, 0, call.getOutputSize(axis),
                       call.axes[axis].stride / strides[axis]);
  return result;
}

/// Whether `poolElementwise` can compute `call`.
static bool canPoolElementwise(const WindowCall &call) {
  // Each row and column of the window takes an op, and sums have 16 bits.
  constexpr int64_t mostTaps = 11;
  if (call.isPadded() || call.isUpscaled() ||
      std::max(call.axes[0].taps, call.axes[1].taps) > mostTaps)
    return false;
  if (call.kind == WindowCall::Kind::Max)
    return true;
  return call.kind == WindowCall::Kind::Average &&
         getBits(call.input.value) == 8 && call.input.zeroPoint == 0 &&
         dividesExactly(call.input, call.getNumTaps(),
                        getAwayScale(call.getNumTaps()).shift);
}

/// Combines the rows of each window, and then its columns, one tap at a time.
/// That takes the same few ops for any number of windows, and keeps the rows.
static Value poolElementwise(const WindowCall &call, Emitter &emit) {
  bool isMax = call.kind == WindowCall::Kind::Max;
  Output partial = isMax ? getOutputLike(call.input) : Output::getPlain(16);
  Operand image = call.input;
  for (auto [axis, along] : llvm::enumerate(call.axes)) {
    auto getTap = [&](int64_t tap) {
      return image.with(subsample(emit, image.value, axis + 1, tap,
                                  call.getOutputSize(axis), along.stride));
    };
    Operand total = getTap(0);
    for (int64_t tap = 1; tap < along.taps; ++tap) {
      Operand next = getTap(tap);
      if (getBits(next.value) != getBits(total.value))
        next = emit.identity(next, partial);
      total = {emit.binary(isMax ? BinaryKind::Max : BinaryKind::Add, total,
                           next, partial),
               partial.stage.zeroPoint, partial.stage.isUnsigned};
    }
    image = total;
  }
  Output output = call.output;
  if (isMax)
    return emit.identity(image, output);
  output.stage.rounding = hw::Rounding::Natural;
  return emit.identity(image, output, getAwayScale(call.getNumTaps()));
}

Value decompose::fitStride(WindowCall &call, Rewriter &emit) {
  std::array<int64_t, 2> strides;
  // How many times too much work those strides would do, and how many ops it
  // would take to give each output row or column its own.
  int64_t surplus = 1, numTiles = 1;
  for (auto [axis, along] : llvm::enumerate(call.axes)) {
    strides[axis] = emit.limits.stride;
    while (along.stride % strides[axis] != 0)
      --strides[axis];
    surplus *= along.stride / strides[axis];
    if (strides[axis] != along.stride)
      numTiles *= call.getOutputSize(axis);
  }
  if (surplus == 1)
    return {};

  auto [y, x] = call.axes;
  bool rowsFit = strides[0] == y.stride;
  // A window that lies wholly in the padding cannot be a tile.
  bool canTile = paddingFits(y, emit.limits) && paddingFits(x, emit.limits);
  if (canTile && rowsFit && call.kind == WindowCall::Kind::Conv &&
      x.dilation == 1)
    return foldColumnsIntoDepth(call, emit);
  auto oversampled = [&] { return oversample(call, emit, strides); };
  // More tiles would not fit in one cascade with the layer that feeds them, and
  // gathered windows have other rows than that layer.
  constexpr int64_t mostCascadedTiles = 48;
  if (numTiles > mostCascadedTiles && canPoolElementwise(call) &&
      isEthosUOp(skipViews(call.input.value).getDefiningOp()))
    return emit.choose(
        {[&] { return poolElementwise(call, emit); }, oversampled});
  auto tile = [&] {
    return canTile && numTiles <= mostTiles
               ? emitTiled(emit, call.op, rowsFit ? 2 : 1, 1)
               : Value();
  };
  return emit.choose(
      {tile, [&] { return gatherWindows(call, emit); }, oversampled});
}
