//===- Pads.cpp - Keep padding from being stored --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplify.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;
using Kind = WindowCall::Kind;

/// The least that an element of `operand` can be.
static int64_t getLowerBound(Operand operand) {
  if (auto producer = operand.value.getDefiningOp<ComputeOpInterface>()) {
    OutputStage stage = producer.getOutput();
    if (!stage.table && stage.isUnsigned == operand.isUnsigned)
      return stage.getClamp(getBits(operand.value)).min;
  }
  return getRange(operand).min;
}

/// Whether the NPU's own padding can stand for elements of `value`, after
/// `makeNeutral`. `padded` is the call with that padding.
static bool canBeNeutral(const WindowCall &call, const WindowCall &padded,
                         int64_t value) {
  Operand input = padded.input;
  // The bias can make up for another zero point, if all taps then see it.
  bool canBeZero = value == input.zeroPoint ||
                   (getBits(input.value) == 8 && !call.isPadded());
  int64_t count = call.getNumTaps();
  switch (call.kind) {
  case Kind::Max:
    return value <= getLowerBound(input) &&
           llvm::all_of(padded.axes, [](const WindowAxis &along) {
             return std::max(along.before, along.after) < along.taps;
           });
  case Kind::Average:
    return canBeZero && !call.isPadded() &&
           dividesExactly(input, count, getAwayScale(count).shift);
  case Kind::ChannelSum:
    return false;
  default:
    return canBeZero;
  }
}

static void makeNeutral(WindowCall &call, Emitter &emit, int64_t value) {
  if (call.kind == Kind::Average) {
    // Stored padding counts as elements, which the NPU's own does not.
    call.kind = Kind::Sum;
    call.channels = {{0, getAwayScale(call.getNumTaps())}};
    call.output.stage.rounding = hw::Rounding::Natural;
  }
  if (call.kind == Kind::Max || value == call.input.zeroPoint)
    return;
  if (!call.hasWeights())
    call.useWeights(emit);
  call.setZeroPoint(value);
}

static Value fuseIntoWindow(WindowOpInterface op, Rewriter &emit) {
  auto pad = op->getOperand(0).getDefiningOp<PadOp>();
  if (!pad)
    return {};
  WindowCall call(op), padded = call;
  padded.input.value = pad.getSource();
  SmallVector<int64_t> before(pad.getBefore()), after = pad.getAfter();
  for (auto [axis, along] : llvm::enumerate(padded.axes)) {
    along.before += std::exchange(before[axis + 1], 0);
    along.after += std::exchange(after[axis + 1], 0);
  }
  hw::Range channels{before[3], before[3] + padded.getInputDepth()};
  bool dropsChannels = call.kind == Kind::Conv &&
                       call.getFilterDepth() == call.getInputDepth() &&
                       channels.size() < call.getInputDepth();
  if (dropsChannels)
    before[3] = after[3] = 0;

  bool leavesPad = llvm::sum_of(before) + llvm::sum_of(after) != 0;
  int64_t value = decode(pad.getValue(), call.input);
  if ((padded.axes == call.axes && !dropsChannels) || call.isUpscaled() ||
      (leavesPad && !pad->hasOneUse()) || !canBeNeutral(call, padded, value))
    return {};

  makeNeutral(call, emit, value);
  call.axes = padded.axes;
  call.input.value = emit.pad(pad.getSource(), before, after, value);
  if (dropsChannels)
    call.weights.value = emit.slice(call.weights.value, 3, channels);
  return call.emit(emit);
}

/// The one axis that `op` pads.
static std::optional<unsigned> getPaddedAxis(PadOp op) {
  SmallVector<unsigned> axes;
  for (auto [axis, size, padded] :
       llvm::enumerate(getShape(op.getSource()), getShape(op)))
    if (size != padded)
      axes.push_back(axis);
  return axes.size() == 1 ? std::optional(axes.front()) : std::nullopt;
}

/// Over the padding, a binary op has a scalar operand.
static Value splitAtPadding(BinaryElementwiseOp op, Rewriter &emit) {
  if (getShape(op.getLhs()) != getShape(op.getRhs()))
    return {};
  for (unsigned index : {0, 1}) {
    auto pad = op->getOperand(index).getDefiningOp<PadOp>();
    std::optional<unsigned> axis =
        pad && pad->hasOneUse() ? getPaddedAxis(pad) : std::nullopt;
    if (!axis)
      continue;
    SmallVector<Value> pieces;
    auto emitPiece = [&](hw::Range range, bool isPadding) {
      if (range.empty())
        return;
      SmallVector<Value> inputs(
          2, emit.slice(op->getOperand(1 - index), *axis, range));
      ArrayRef<int64_t> shape = getShape(inputs.front());
      inputs[index] =
          isPadding ? emit.scalar(pad, pad.getValue()) : pad.getSource();
      pieces.push_back(rebuild(emit, op, inputs, shape)->getResult(0));
    };
    int64_t begin = pad.getBefore()[*axis];
    int64_t end = begin + getShape(pad.getSource())[*axis];
    emitPiece({0, begin}, /*isPadding=*/true);
    emitPiece({begin, end}, /*isPadding=*/false);
    emitPiece({end, getShape(op)[*axis]}, /*isPadding=*/true);
    return emit.concat(pieces, *axis);
  }
  return {};
}

static Value mergePads(PadOp op, Rewriter &emit) {
  if (op.getSource().getType() == op.getType())
    return op.getSource();
  auto inner = op.getSource().getDefiningOp<PadOp>();
  if (!inner || inner.getValue() != op.getValue())
    return {};
  SmallVector<int64_t> before(op.getBefore()), after = op.getAfter();
  for (auto [axis, low, high] :
       llvm::enumerate(inner.getBefore(), inner.getAfter())) {
    before[axis] += low;
    after[axis] += high;
  }
  return emit.pad(inner.getSource(), before, after, op.getValue());
}

void simplify::populatePadPatterns(RewriteSet &patterns) {
  patterns.add("merge-pads", mergePads);
  patterns.add("fuse-pad-into-window", fuseIntoWindow);
  patterns.add("split-at-padding", splitAtPadding);
}
