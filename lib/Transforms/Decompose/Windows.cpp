//===- Windows.cpp - Fit convolutions and pools ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Windows.h"
#include "Transforms/Utils/Tiling.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using Kind = WindowCall::Kind;

/// Drops the taps that see only padding, the padding that no window reaches,
/// and a stride that has no effect.
static void normalizeAxis(WindowCall &call, Emitter &emit, unsigned axis) {
  WindowAxis &along = call.axes[axis];
  int64_t size = call.getInputSize(axis), outputs = call.getOutputSize(axis);
  int64_t travel = (outputs - 1) * along.stride;
  along.after =
      std::max<int64_t>(travel + along.getSpan() - along.before - size, 0);
  hw::Range seeing{
      llvm::divideCeilSigned(std::max<int64_t>(along.before - travel, 0),
                             along.dilation),
      std::min(along.taps, (along.before + size - 1) / along.dilation + 1)};
  bool hasIdleStride = outputs == 1 && along.stride != 1;
  if (seeing.empty()) {
    call.storePadding(emit, axis);
  } else if (seeing.size() < along.taps || hasIdleStride) {
    call.keepTaps(emit, axis, seeing);
    if (hasIdleStride)
      along.stride = 1;
  }
}

static Value normalize(WindowCall &call, Rewriter &emit) {
  std::array<WindowAxis, 2> axes = call.axes;
  for (auto [axis, along] : llvm::enumerate(call.axes)) {
    if (!call.isUpscaled())
      normalizeAxis(call, emit, axis);
    if (along.taps == 1)
      along.dilation = 1;
  }
  return call.axes == axes ? Value() : call.emit(emit);
}

/// Upscaling stays only in an op whose rows and columns need no other step.
static Value fitUpscaling(WindowCall &call, Rewriter &emit) {
  if (!call.isUpscaled())
    return {};
  const hw::Limits &limits = emit.limits;
  auto axisFits = [&](unsigned axis) {
    const WindowAxis &along = call.axes[axis];
    return along.stride == 1 && along.dilation <= limits.dilation &&
           paddingFits(along, limits);
  };
  if (limits.upscales && axisFits(0) && axisFits(1) &&
      kernelFits(call, limits) && weightsFit(call, limits) &&
      !hasWideZeroPoint(call.input))
    return {};

  ArrayRef<int64_t> shape = getShape(call.input.value);
  int64_t rows = shape[0] * shape[1], width = shape[2], depth = shape[3];
  Value pixels = emit.reshape(call.input.value, {rows, 1, width, 1, depth});
  pixels = call.upscale == hw::Upscale::Nearest
               ? emit.broadcast(pixels, {rows, 2, width, 2, depth})
               : emit.pad(pixels, {0, 0, 0, 0, 0}, {0, 1, 0, 1, 0},
                          call.input.zeroPoint);
  call.input.value =
      emit.reshape(pixels, {shape[0], 2 * shape[1], 2 * width, depth});
  call.upscale = hw::Upscale::None;
  return call.emit(emit);
}

static Value removeWideZeroPoint(WindowCall &call, Rewriter &emit) {
  if (!hasWideZeroPoint(call.input))
    return {};
  for (unsigned axis : {0, 1})
    call.storePadding(emit, axis);
  call.setZeroPoint(0);
  return call.emit(emit);
}

/// Makes one group of several, with zeros for the other groups' channels.
static Value mergeGroups(WindowCall &call, Emitter &emit, int64_t filters) {
  int64_t depth = call.getInputDepth(), groupDepth = call.getFilterDepth();
  int64_t taps = call.getNumTaps(), outputs = call.getOutputDepth();
  std::vector<int64_t> grouped = call.readWeights();
  std::vector<int64_t> dense(outputs * taps * depth);
  for (int64_t row = 0; row < outputs * taps; ++row)
    std::copy_n(&grouped[row * groupDepth], groupDepth,
                &dense[row * depth + row / taps / filters * groupDepth]);
  call.setWeights(emit, {outputs, call.axes[0].taps, call.axes[1].taps, depth},
                  dense);
  return call.emit(emit);
}

/// A depth multiplier is a convolution whose groups have one input channel.
static Value fitGroups(WindowCall &call, Rewriter &emit) {
  if (!call.hasWeights())
    return {};
  int64_t groups = call.getInputDepth() / call.getFilterDepth();
  int64_t filters = call.getOutputDepth() / groups;
  bool isDepthwise = call.getFilterDepth() == 1 && filters == 1;
  if (call.kind == Kind::Depthwise ? isDepthwise : groups == 1)
    return {};
  if (isDepthwise || call.kind == Kind::Depthwise) {
    call.kind = isDepthwise ? Kind::Depthwise : Kind::Conv;
    return call.emit(emit);
  }
  // Groups that are too small to fill the MAC array share it at no cost.
  int64_t together =
      std::max({int64_t(1), emit.limits.inputLanes / call.getFilterDepth(),
                emit.limits.microBlock.depth / filters});
  if (groups <= together)
    return mergeGroups(call, emit, filters);
  return emitTiled(emit, call.op, 3, together * filters);
}

/// Makes one row of each image, where that needs no copy: the NPU takes far
/// wider kernels than tall ones, rows can stand in for the batch, and a column
/// may fill only half of each micro-block.
static Value turnIntoRow(WindowCall &call, Rewriter &emit) {
  auto [y, x] = call.axes;
  int64_t height = call.getInputSize(0), width = call.getInputSize(1);
  bool isColumn = width == 1 && x.isPointwise();
  bool isGlobal = y == WindowAxis{height} && x == WindowAxis{width};
  // One column of a wider image has to keep step with the rest of its rows.
  auto view = call.input.value.getDefiningOp<ViewOp>();
  bool isFaster = isColumn && (!view || view.isReshape()) &&
                  call.getOutputSize(0) > 1 &&
                  emit.limits.microBlock.width > emit.limits.microBlock.height;
  bool isNeeded = isFaster || call.getBatch() > 1 ||
                  y.stride > emit.limits.stride ||
                  y.getSpan() > getMaxKernelHeight(call, emit.limits);
  if (!isNeeded || y.isPointwise() || call.isUpscaled() ||
      !(isColumn || isGlobal))
    return {};

  SmallVector<int64_t> shape = call.getOutputShape();
  y.taps *= x.taps;
  call.axes = {WindowAxis(), y};
  call.input.value = emit.reshape(
      call.input.value, {shape[0], 1, height * width, call.getInputDepth()});
  if (call.hasWeights())
    call.weights.value = emit.reshape(
        call.weights.value, {shape[3], 1, y.taps, call.getFilterDepth()});
  return emit.reshape(call.emit(emit), shape);
}

static Value fitBatch(WindowCall &call, Rewriter &emit) {
  if (call.getBatch() == 1)
    return {};
  // Images can be stacked if no window straddles two of them.
  const WindowAxis &y = call.axes[0];
  if (y.isPadded() || y.getSpan() > y.stride ||
      call.getInputSize(0) % y.stride != 0)
    return emitTiled(emit, call.op, 0, 1);
  SmallVector<int64_t> shape = call.getOutputShape();
  ArrayRef<int64_t> input = getShape(call.input.value);
  call.input.value = emit.reshape(call.input.value,
                                  {1, input[0] * input[1], input[2], input[3]});
  return emit.reshape(call.emit(emit), shape);
}

static Value fitPadding(WindowCall &call, Rewriter &emit) {
  std::array<WindowAxis, 2> axes = call.axes;
  for (unsigned axis : {0, 1})
    if (!paddingFits(axes[axis], emit.limits))
      call.storePadding(emit, axis);
  return call.axes == axes ? Value() : call.emit(emit);
}

void decompose::populateWindowPatterns(RewriteSet &patterns) {
  patterns.addRequired("normalize-window", applyStep<normalize>);
  patterns.addRequired("fit-upscaling", applyStep<fitUpscaling>);
  patterns.addRequired("fit-pool-kind", applyStep<fitPoolKind>);
  patterns.addRequired("remove-wide-zero-point",
                       applyStep<removeWideZeroPoint>);
  patterns.addRequired("fit-groups", applyStep<fitGroups>);
  patterns.addRequired("turn-into-row", applyStep<turnIntoRow>);
  patterns.addRequired("fit-batch", applyStep<fitBatch>);
  patterns.addRequired("fit-dilation", applyStep<fitDilation>);
  patterns.addRequired("fit-stride", applyStep<fitStride>);
  patterns.addRequired("fit-padding", applyStep<fitPadding>);
  patterns.addRequired("fit-kernel", applyStep<fitKernel>);
}
