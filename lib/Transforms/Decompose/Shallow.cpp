//===- Shallow.cpp - Convolutions of few channels -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The MAC array takes as long over one input channel as over all its lanes. A
// first layer can fill them with neighbouring pixels instead.
//
//===----------------------------------------------------------------------===//

#include "Windows.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;

using namespace ethosu::decompose;
using llvm::divideCeilSigned;

/// The MAC array's cycles for a convolution of the same type as `call`.
static int64_t countCycles(const WindowCall &call, hw::Shape result,
                           int64_t taps, int64_t depth,
                           const Backend &backend) {
  int64_t cycles =
      backend.estimateMicroBlock(taps, depth, getBits(call.input.value));
  for (unsigned axis = 0; axis < 3; ++axis)
    cycles *=
        divideCeilSigned(result[axis], backend.getLimits().microBlock[axis]);
  return cycles;
}

namespace {
/// One axis of a window, as two: the first gathers `taps` neighbouring
/// positions into channels, and the second slides over what that gives.
struct Stages {
  Stages(const WindowCall &call, unsigned axis, int64_t taps) {
    const WindowAxis &along = call.axes[axis];
    int64_t size = call.getInputSize(axis);
    bool isWhole = taps == along.taps;
    int64_t step = isWhole ? along.stride : std::gcd(taps, along.stride);
    // The second stage pads where the first would see only padding.
    int64_t skipped =
        divideCeilSigned(std::max<int64_t>(along.before - taps + 1, 0), step);
    first = {taps, step, 1, along.before - skipped * step};
    second = {divideCeilSigned(along.taps, taps), along.stride / step,
              isWhole ? 1 : taps / step, skipped};
    int64_t reach = (call.getOutputSize(axis) - 1) * second.stride +
                    second.getSpan() - skipped;
    positions = std::min(reach, divideCeilSigned(size + first.before, step));
    second.after = reach - positions;
  }

  bool fit(const hw::Limits &limits) const {
    return second.dilation <= limits.dilation && paddingFits(second, limits);
  }

  WindowAxis first, second;
  int64_t positions;
};
} // namespace

static Value emitStages(WindowCall call, const Stages &y, const Stages &x,
                        Emitter &emit) {
  int64_t depth = call.getInputDepth();
  int64_t gathered = y.first.taps * x.first.taps * depth;
  WindowCall gather = call;
  gather.axes = {y.first, x.first};
  gather.crop(emit, 0, y.positions);
  gather.crop(emit, 1, x.positions);
  auto [rows, columns] = gather.axes;
  call.input.value =
      emitSelection(emit, gather.input,
                    {{rows.taps, columns.taps, rows.stride, columns.stride},
                     {rows.before, columns.before, rows.after, columns.after}},
                    llvm::to_vector(llvm::seq(gathered)));

  std::vector<int64_t> old = call.readWeights();
  SmallVector<int64_t> shape{call.getOutputDepth(), y.second.taps,
                             x.second.taps, gathered};
  std::vector<int64_t> weights(llvm::product_of(shape));
  for (int64_t tap = 0; tap * depth < std::ssize(old); ++tap) {
    int64_t filter = tap / call.getNumTaps();
    auto row = std::div(tap / call.axes[1].taps % call.axes[0].taps, rows.taps);
    auto column = std::div(tap % call.axes[1].taps, columns.taps);
    int64_t outer = (filter * shape[1] + row.quot) * shape[2] + column.quot;
    int64_t inner = row.rem * columns.taps + column.rem;
    std::copy_n(&old[tap * depth], depth,
                &weights[outer * gathered + inner * depth]);
  }
  call.setWeights(emit, shape, weights);
  call.axes = {y.second, x.second};
  return call.emit(emit);
}

/// The taps that are left if `factor` columns are read as one pixel; or nothing
/// if that takes a copy.
static std::optional<int64_t> countFoldedTaps(const WindowCall &call,
                                              int64_t factor) {
  const WindowAxis &x = call.axes[1];
  int64_t lead = llvm::alignTo(x.before, factor) - x.before;
  auto view = call.input.value.getDefiningOp<ViewOp>();
  if (factor == 1 || call.getInputSize(1) % factor != 0 ||
      (view && !view.isReshape()))
    return std::nullopt;
  return call.axes[0].taps * divideCeilSigned(lead + x.taps, factor);
}

/// Deepens the input of a convolution, where that makes it faster.
static Value fillLanes(WindowCall &call, Rewriter &emit) {
  const hw::Limits &limits = emit.limits;
  auto [y, x] = call.axes;
  int64_t depth = call.getInputDepth();
  if (call.kind != WindowCall::Kind::Conv || call.isUpscaled() ||
      depth >= limits.inputLanes || y.dilation != 1 || x.dilation != 1)
    return {};
  hw::Shape result{call.getOutputSize(0), call.getOutputSize(1),
                   call.getOutputDepth()};
  int64_t least =
      countCycles(call, result, call.getNumTaps(), depth, emit.backend);

  // A lone window can have any stride.
  int64_t factor = result.width == 1 && !x.isPadded() ? x.taps : x.stride;
  bool folds = false;
  if (std::optional<int64_t> taps = countFoldedTaps(call, factor)) {
    int64_t cycles =
        countCycles(call, result, *taps, factor * depth, emit.backend);
    folds = cycles < least;
    least = std::min(least, cycles);
  }

  // To start a second op, and to read its weights.
  constexpr int64_t extraCycles = 800;
  std::optional<std::pair<Stages, Stages>> best;
  for (int64_t height : llvm::seq_inclusive<int64_t>(1, y.taps)) {
    for (int64_t width : llvm::seq_inclusive<int64_t>(1, x.taps)) {
      Stages rows(call, 0, height), columns(call, 1, width);
      hw::Shape between{rows.positions, columns.positions,
                        height * width * depth};
      // The SRAM that a network needs should not come to depend on it.
      if (!rows.fit(limits) || !columns.fit(limits) || height * width == 1 ||
          std::min(between.height, between.width) <= 0 ||
          2 * between.getNumElements() > result.getNumElements())
        continue;
      int64_t cycles =
          extraCycles +
          countCycles(call, between, height * width, depth, emit.backend) +
          countCycles(call, result, rows.second.taps * columns.second.taps,
                      between.depth, emit.backend);
      if (cycles < least) {
        least = cycles;
        best.emplace(rows, columns);
      }
    }
  }
  if (best)
    return emitStages(call, best->first, best->second, emit);
  if (!folds)
    return {};
  call.axes[1].stride = factor;
  return foldColumnsIntoDepth(call, emit);
}

/// A step of the MAC array takes four taps, or four groups of channels, so nine
/// taps of 16 channels leave much of it idle. Read as twice the pixels of half
/// the depth, they are 18 taps.
static Value splitPixels(WindowCall &call, Rewriter &emit) {
  WindowAxis &x = call.axes[1];
  int64_t depth = call.getInputDepth(), lanes = emit.limits.inputLanes;
  auto view = call.input.value.getDefiningOp<ViewOp>();
  if (call.kind != WindowCall::Kind::Conv || call.isUpscaled() ||
      x.dilation != 1 || x.taps == 1 || (view && !view.isReshape()))
    return {};
  auto getCycles = [&](int64_t parts) {
    return emit.backend.estimateMicroBlock(
        parts * call.getNumTaps(), depth / parts, getBits(call.input.value));
  };
  int64_t best = 1;
  for (int64_t parts = 2; parts * x.stride <= emit.limits.stride; ++parts)
    if (depth % (parts * lanes) == 0 && getCycles(parts) < getCycles(best))
      best = parts;
  if (best == 1)
    return {};

  return emit.improve({[&] {
    x = {best * x.taps, best * x.stride, 1, best * x.before, best * x.after};
    for (Value *value : {&call.input.value, &call.weights.value}) {
      ArrayRef<int64_t> shape = getShape(*value);
      *value = emit.reshape(
          *value, {shape[0], shape[1], best * shape[2], depth / best});
    }
    return call.emit(emit);
  }});
}

void decompose::populateShallowInputPatterns(RewriteSet &patterns) {
  patterns.add("split-pixels", applyStep<splitPixels>);
  patterns.add("fill-lanes", applyStep<fillLanes>);
}
