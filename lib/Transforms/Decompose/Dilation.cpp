//===- Dilation.cpp - Dilations above the limit ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// None of these rewrites splits a sum, so they hold for sums of any width.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Budget.h"
#include "Windows.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using llvm::divideCeilSigned;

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
