//===- Resizes.cpp - Resizes ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernels work on stored values, and ignore scales and zero points.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/LayerOps.h"
#include "Patterns.h"

#include <cmath>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

namespace {
/// The height or the width of a resize.
struct Axis {
  int64_t inputs, outputs;
  bool alignsCorners, hasHalfPixelCenters;

  /// The distance between outputs, in input pixels, as a fraction.
  std::pair<int64_t, int64_t> getStep() const {
    int64_t less = alignsCorners && outputs > 1;
    return {inputs - less, outputs - less};
  }
};
} // namespace

template <typename Op>
static std::array<Axis, 2> getAxes(Op op, Lowering &lowering) {
  if (!lowering.requireRank(op.getInput(), 4, "input") ||
      !lowering.requireRank(op, 4, "result"))
    return {};
  ArrayRef<int64_t> from = getShape(op.getInput()), to = getShape(op);
  SmallVector<int64_t> size = lowering.getList(op.getSize(), 2, "size");
  lowering.requireShape(op, {from[0], size[0], size[1], from[3]});
  return {{{from[1], to[1], op.getAlignCorners(), op.getHalfPixelCenters()},
           {from[2], to[2], op.getAlignCorners(), op.getHalfPixelCenters()}}};
}

static Value emitResize(Lowering &lowering, Operand input, const Sampling &rows,
                        const Sampling &columns) {
  return ResizeOp::create(lowering.getBuilder(), lowering.getLoc(), input, rows,
                          columns, /*scaleOrMean=*/std::nullopt,
                          {getBits(input.value), {0, input.isUnsigned}});
}

static Sampling sampleNearest(Axis axis) {
  auto [numerator, denominator] = axis.getStep();
  float step = float(numerator) / float(denominator);
  Sampling sampling;
  for (int64_t i = 0; i < axis.outputs; ++i) {
    float position = (float(i) + (axis.hasHalfPixelCenters ? 0.5f : 0)) * step;
    sampling.positions.push_back(axis.alignsCorners ? std::round(position)
                                                    : std::floor(position));
  }
  return sampling;
}

static Value lowerNearest(ResizeNearestNeighborOp op, Lowering &lowering) {
  Operand input = lowering.getRaw(op.getInput());
  auto [rows, columns] = getAxes(op, lowering);
  if (lowering.hasRefused())
    return {};
  return emitResize(lowering, input, sampleNearest(rows),
                    sampleNearest(columns));
}

/// The signed kernels round the step to 1/1024, so positions may drift.
static Sampling sampleFixedPoint(Axis axis, Lowering &lowering) {
  constexpr int64_t unit = 1024;
  auto [numerator, denominator] = axis.getStep();
  int64_t step = (unit * numerator + denominator / 2) / denominator;
  Sampling sampling =
      Sampling::get(axis.outputs, step,
                    axis.hasHalfPixelCenters ? step / 2 - unit / 2 : 0, unit);
  lowering.require(sampling.positions.back() < axis.inputs * unit,
                   "from {0} to {1} pixels, the reference kernel's rounded "
                   "step takes it beyond its input; resize in two stages",
                   axis.inputs, axis.outputs);
  return sampling;
}

/// The positions that the uint8 kernel approximates in float32.
static Sampling sampleExactly(Axis axis) {
  auto [numerator, denominator] = axis.getStep();
  Sampling sampling = Sampling::get(
      axis.outputs, 2 * numerator,
      axis.hasHalfPixelCenters ? numerator - denominator : 0, 2 * denominator);
  sampling.reduce();
  return sampling;
}

/// The most that float32 moves a mean of uint8 pixels, before it is rounded.
static double getFloatError(ArrayRef<Axis> axes) {
  // Three roundings move each position, and eight each weighted pixel.
  return 255 * (1.5 * 3 * (axes[0].inputs + axes[1].inputs) + 2.25 * 8) *
         0x1p-24;
}

/// Whether float32 rounds the exact mean: either it makes no error, or no mean
/// is a tie and the error is too small to reach one.
static bool isExactInFloat(ArrayRef<Axis> axes,
                           MutableArrayRef<Sampling> exact) {
  // Float32 has 24 bits. An edge is extrapolated from two equal pixels, which
  // takes one bit more for each axis.
  int64_t total = exact[0].unit * exact[1].unit;
  int64_t room = axes[0].hasHalfPixelCenters ? 1 << 14 : 1 << 16;
  auto isSmall = [&](size_t i) {
    return 2 * axes[i].inputs * exact[i].unit < 1 << 24;
  };
  if (llvm::isPowerOf2_64(total) && total <= room && isSmall(0) && isSmall(1))
    return true;

  for (auto [axis, sampling] : llvm::zip_equal(axes, exact)) {
    sampling.clamp(axis.inputs);
    sampling.reduce();
  }
  total = exact[0].unit * exact[1].unit;
  return total % 2 == 1 && getFloatError(axes) < 0.5 / total;
}

/// Rounds positions that are finer than 1/1024. Returns the most that this
/// moves a mean of uint8 pixels.
static double coarsen(Sampling &sampling, int64_t size) {
  constexpr int64_t unit = 1024;
  sampling.clamp(size);
  if (sampling.unit <= unit)
    return 0;
  for (int64_t &position : sampling.positions)
    position = llvm::divideNearest(position * unit, sampling.unit);
  sampling.unit = unit;
  return 255 * 0.5 / unit;
}

static Value lowerBilinear(ResizeBilinearOp op, Lowering &lowering) {
  Operand input = lowering.getRaw(op.getInput());
  std::array<Axis, 2> axes = getAxes(op, lowering);
  if (!lowering.requireValid(
          !op.getAlignCorners() || !op.getHalfPixelCenters(),
          "it has both align_corners and half_pixel_centers"))
    return {};
  if (!input.isUnsigned) {
    Sampling rows = sampleFixedPoint(axes[0], lowering);
    Sampling columns = sampleFixedPoint(axes[1], lowering);
    return lowering.hasRefused() ? Value()
                                 : emitResize(lowering, input, rows, columns);
  }
  std::array exact{sampleExactly(axes[0]), sampleExactly(axes[1])};
  if (!isExactInFloat(axes, exact) ||
      std::max(exact[0].unit, exact[1].unit) > ResizeOp::maxUnit) {
    double error = getFloatError(axes) + coarsen(exact[0], axes[0].inputs) +
                   coarsen(exact[1], axes[1].inputs);
    lowering.tolerate(
        int64_t(error) + 1,
        "from {0}x{1} to {2}x{3}, the uint8 kernel's float errors "
        "decide how it rounds; quantise the model to int8, or "
        "resize by a power of two",
        axes[0].inputs, axes[1].inputs, axes[0].outputs, axes[1].outputs);
  }
  if (lowering.hasRefused())
    return {};
  return emitResize(lowering, input, exact[0], exact[1]);
}

void tfl::populateResizePatterns(Patterns &patterns) {
  patterns.add<ResizeNearestNeighborOp>(Narrow, "Constant size", lowerNearest);
  patterns.add<ResizeBilinearOp>(Narrow,
                                 "Constant size; for uint8, positions whose "
                                 "denominators are powers of two, or small and "
                                 "odd, or else `--allow-inexact`",
                                 lowerBilinear);
}
