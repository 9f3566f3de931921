//===- Strides.cpp - Strides above the limit ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// None of these rewrites splits a sum, so they hold for sums of any width.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Tiling.h"
#include "Windows.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using llvm::divideCeilSigned;

IndexMap decompose::getComb(ArrayRef<int64_t> shape, unsigned axis,
                            int64_t first, int64_t count, int64_t step) {
  SmallVector<int64_t> origin(shape.size(), 0), sizes(shape),
      steps(shape.size(), 1);
  origin[axis] = first;
  sizes[axis] = count;
  steps[axis] = step;
  return IndexMap::getSlice(shape, origin, sizes, steps);
}

Value decompose::subsample(Emitter &emit, Value source, unsigned axis,
                           int64_t first, int64_t count, int64_t step) {
  SmallVector<int64_t> shape(getShape(source));
  IndexMap map = getComb(shape, axis, first, count, step);
  shape[axis] = count;
  return emit.view(source, shape, map);
}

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

/// Copies the rows of each stride side by side, into one row of deeper pixels.
/// Unlike `gatherWindows`, this copies no element twice. Returns null if the
/// input is lower than a stride.
static Value foldRowsIntoDepth(WindowCall call, Emitter &emit) {
  WindowAxis &y = call.axes[0];
  int64_t factor = std::min(y.stride, y.taps), size = call.getInputSize(0);
  if (size < y.stride)
    return {};
  int64_t taps = divideCeilSigned(y.taps, y.stride);
  int64_t height = call.getOutputSize(0) - 1 + taps;

  SmallVector<Value> phases;
  for (int64_t phase = 0; phase < factor; ++phase) {
    int64_t start = phase - y.before;
    int64_t before = divideCeilSigned(std::max<int64_t>(-start, 0), y.stride);
    int64_t first = start + before * y.stride;
    int64_t count =
        std::min(height - before, divideCeilSigned(size - first, y.stride));
    Value rows = subsample(emit, call.input.value, 1, first, count, y.stride);
    phases.push_back(emit.pad(rows, {0, before, 0, 0},
                              {0, height - before - count, 0, 0},
                              call.input.zeroPoint));
  }

  // Zeros fill the kernel up to a whole number of strides.
  int64_t filters = call.getOutputDepth(), columns = call.axes[1].taps;
  int64_t depth = call.getInputDepth();
  std::vector<int64_t> old = call.readWeights();
  std::vector<int64_t> weights(filters * taps * columns * factor * depth);
  for (int64_t row = 0; row < filters * y.taps; ++row) {
    int64_t filter = row / y.taps, tap = row % y.taps;
    for (int64_t column = 0; column < columns; ++column) {
      int64_t pixel = (filter * taps + tap / factor) * columns + column;
      std::copy_n(&old[(row * columns + column) * depth], depth,
                  &weights[(pixel * factor + tap % factor) * depth]);
    }
  }
  call.setWeights(emit, {filters, taps, columns, factor * depth}, weights);
  call.input.value = emit.concat(phases, 3);
  y = {taps};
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

/// For a convolution without dilation whose padding fits. A copy of each window
/// would take several times the input's SRAM, so this never makes one.
static Value fitOverlappingWindows(WindowCall &call, Rewriter &emit,
                                   std::array<int64_t, 2> strides) {
  if (strides[1] != call.axes[1].stride)
    return foldColumnsIntoDepth(call, emit);
  int64_t rows = call.getOutputSize(0), stride = call.axes[0].stride;
  auto tile = [&] {
    return rows <= mostTiles ? emitTiled(emit, call.op, 1, 1) : Value();
  };
  // Folding takes a copy for each row of a stride, and has to spare more tiles.
  constexpr int64_t fewRows = 12;
  auto foldRows = [&] {
    return rows > fewRows && stride <= mostTiles ? foldRowsIntoDepth(call, emit)
                                                 : Value();
  };
  return emit.choose(
      {tile, foldRows, [&] { return oversample(call, emit, strides); }});
}

/// Whether the windows, side by side, would take much more SRAM than the tensor
/// that they come from, and than a result that is `surplus` times too large.
/// Those of a tile, or of any other small slice, never do.
static bool isGatheringWasteful(const WindowCall &call, int64_t surplus) {
  constexpr double tolerance = 1.25;
  double outputs = call.getOutputSize(0) * call.getOutputSize(1);
  double gathered = outputs * call.getNumTaps() * call.getInputDepth();
  return gathered > tolerance * getNumElements(skipViews(call.input.value)) &&
         gathered > outputs * surplus * call.getOutputDepth();
}

/// A window that lies wholly in the padding cannot be a tile.
static bool canTile(const WindowCall &call, const hw::Limits &limits) {
  return paddingFits(call.axes[0], limits) && paddingFits(call.axes[1], limits);
}

/// Chooses among the forms that suit any window. `strides` are the largest that
/// the NPU has, and that divide the call's.
static Value fitAnyWindows(WindowCall &call, Rewriter &emit,
                           std::array<int64_t, 2> strides) {
  // How many times too much work those strides would do, and how many ops it
  // would take to give each output row or column its own.
  int64_t surplus = 1, numTiles = 1;
  for (auto [axis, along] : llvm::enumerate(call.axes)) {
    surplus *= along.stride / strides[axis];
    if (strides[axis] != along.stride)
      numTiles *= call.getOutputSize(axis);
  }

  auto oversampled = [&] { return oversample(call, emit, strides); };
  // More tiles would not fit in one cascade with the layer that feeds them, and
  // gathered windows have other rows than that layer.
  constexpr int64_t mostCascadedTiles = 48;
  bool isFed = isEthosUOp(skipViews(call.input.value).getDefiningOp());
  if (numTiles > (isFed ? mostCascadedTiles : mostTiles) &&
      canPoolElementwise(call))
    return emit.choose(
        {[&] { return poolElementwise(call, emit); }, oversampled});

  bool rowsFit = strides[0] == call.axes[0].stride;
  bool isWasteful = isGatheringWasteful(call, surplus);
  // Each row of tiles can then gather its own windows, so only the rows count.
  bool hasFewTiles =
      (isWasteful && !rowsFit ? call.getOutputSize(0) : numTiles) <= mostTiles;
  auto tile = [&] {
    return hasFewTiles && canTile(call, emit.limits)
               ? emitTiled(emit, call.op, rowsFit ? 2 : 1, 1)
               : Value();
  };
  auto gather = [&] {
    return isWasteful ? Value() : gatherWindows(call, emit);
  };
  return emit.choose({tile, gather, oversampled});
}

Value decompose::fitStride(WindowCall &call, Rewriter &emit) {
  std::array<int64_t, 2> strides;
  for (auto [axis, along] : llvm::enumerate(call.axes)) {
    strides[axis] = emit.limits.stride;
    while (along.stride % strides[axis] != 0)
      --strides[axis];
  }
  auto [y, x] = call.axes;
  if (strides == std::array{y.stride, x.stride})
    return {};

  if (call.kind == WindowCall::Kind::Conv && x.dilation == 1 &&
      canTile(call, emit.limits)) {
    if (strides[0] == y.stride)
      return foldColumnsIntoDepth(call, emit);
    if (y.dilation == 1 && call.getNumTaps() > y.stride * x.stride)
      return fitOverlappingWindows(call, emit, strides);
  }
  return fitAnyWindows(call, emit, strides);
}
