//===- Resize.cpp - Resizes on a U85 --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U85/Model/U85Target.h"
#include "Forms.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/Budget.h"
#include "Transforms/Utils/WindowCall.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu;

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

/// The NPU takes axes up to this size.
constexpr int64_t mostPixels = 65536;

namespace {
/// Output `i` lies at `offset + i * step`, in `1 / unit` of a pixel, counted
/// from the pixel `first`.
struct Progression {
  int64_t first, unit, step, offset;
};
} // namespace

/// The step and the offset that put each output within its range, if any do.
/// Arm's compiler never takes a step of 0.
static std::optional<std::pair<int64_t, int64_t>>
findLine(ArrayRef<IntRange> ranges, int64_t unit) {
  for (int64_t least = 1, most = u85::U85Target::mostPixelsPerStep * unit - 1;
       least <= most;) {
    int64_t step = (least + most) / 2;
    // The outputs that bound the offset from below, and from above.
    int64_t low = 0, high = 0;
    auto getMin = [&](int64_t i) { return ranges[i].min - i * step; };
    auto getMax = [&](int64_t i) { return ranges[i].max - i * step; };
    for (int64_t i = 1; i < std::ssize(ranges); ++i) {
      low = getMin(i) > getMin(low) ? i : low;
      high = getMax(i) < getMax(high) ? i : high;
    }
    if (getMin(low) <= getMax(high))
      return std::pair(ranges.size() == 1 ? 1 : step,
                       std::clamp<int64_t>(0, getMin(low), getMax(high)));
    if (low > high)
      least = step + 1;
    else
      most = step - 1;
  }
  return std::nullopt;
}

static std::optional<Progression> findProgression(ResizeOp op, unsigned axis,
                                                  bool isNearest) {
  int64_t size = getShape(op.getIfm())[axis + 1];
  Sampling sampling = op.getSampling(axis);
  sampling.clamp(size);
  int64_t first = sampling.positions.front() / sampling.unit;
  size -= first;

  // The nearest pixels may come from positions of any unit.
  for (int64_t unit = sampling.unit;
       unit <= (isNearest ? ResizeOp::maxUnit : sampling.unit); ++unit) {
    SmallVector<IntRange> ranges;
    for (int64_t position : sampling.positions) {
      int64_t centre =
          (position - first * sampling.unit) * (unit / sampling.unit);
      IntRange range =
          isNearest ? IntRange{centre - unit / 2, centre + (unit - 1) / 2}
                    : IntRange{centre, centre};
      // Up to a pixel outside the input, a position stands for its edge.
      ranges.push_back(
          {centre == 0 ? -unit : range.min,
           centre == (size - 1) * unit ? size * unit - 1 : range.max});
    }
    if (auto line = findLine(ranges, unit))
      return Progression{first, unit, line->first, line->second};
  }
  return std::nullopt;
}

static bool isNearest(ResizeOp op) {
  return llvm::product_of(op.getUnits()) == 1;
}

static std::optional<std::array<Progression, 2>> findProgressions(ResizeOp op) {
  Operand input(op.getIfm(), op.getInput());
  if (!isNearest(op) && (input.zeroPoint != 0 || u85::isUInt16(input)))
    return std::nullopt;
  for (Value value : {op.getIfm(), op.getOfm()})
    if (*llvm::max_element(getShape(value)) > mostPixels)
      return std::nullopt;
  std::optional<Progression> rows = findProgression(op, 0, isNearest(op));
  std::optional<Progression> columns =
      rows ? findProgression(op, 1, isNearest(op)) : std::nullopt;
  return columns ? std::optional(std::array{*rows, *columns}) : std::nullopt;
}

bool u85::canSample(ResizeOp op) { return findProgressions(op).has_value(); }

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

namespace {
class Sampler {
public:
  Sampler(ResizeOp op, std::array<Progression, 2> axes, Emitter &emit)
      : op(op), axes(axes), emit(emit), input(op.getIfm(), op.getInput()),
        output{getBits(op), op.getOutput()} {}

  Value pickNearest();
  Value interpolate();

private:
  Value sample(Operand pixels, const Output &stage, uint32_t shift = 0);

  ResizeOp op;
  std::array<Progression, 2> axes;
  Emitter &emit;
  Operand input;
  Output output;
};
} // namespace

Value Sampler::sample(Operand pixels, const Output &stage, uint32_t shift) {
  auto [rows, columns] = axes;
  ArrayRef<int64_t> from = getShape(pixels.value), to = getShape(op);
  if (Value standIn = Budget::preempt(emit, to[0], to, stage.bits))
    return standIn;
  SmallVector<Value> images;
  for (int64_t batch = 0; batch < to[0]; ++batch) {
    Value image =
        emit.slice(pixels.value, {batch, rows.first, columns.first, 0},
                   {1, from[1] - rows.first, from[2] - columns.first, from[3]});
    images.push_back(SampleOp::create(
        emit.getBuilder(), emit.getLoc(),
        emit.getType({1, to[1], to[2], to[3]}, stage.bits), image,
        pixels.isUnsigned, isNearest(op), {rows.unit, columns.unit},
        {rows.step, columns.step}, {rows.offset, columns.offset}, shift,
        op.getMean() && shift > 0, stage.stage));
  }
  return emit.concat(images, 0);
}

/// The arithmetic is done on the side that has fewer pixels.
Value Sampler::pickNearest() {
  auto pick = [&](Value pixels) {
    return sample(pixels, Output::getPlain(getBits(pixels)));
  };
  auto scale = [&](Value pixels) -> Value {
    Value scaled =
        emit.rescale(input.with(pixels), {{0, op.getScale()}}, output);
    auto identity = scaled.getDefiningOp<IdentityOp>();
    return identity && identity.isCopy() ? pixels : scaled;
  };
  if (output.bits <= 16 && getNumElements(input.value) < getNumElements(op))
    return pick(scale(input.value));
  return scale(pick(input.value));
}

/// The NPU can only shift the weighted sum.
Value Sampler::interpolate() {
  int64_t total = llvm::product_of(op.getUnits());
  hw::Scale scale = op.getScale();
  std::optional<uint32_t> shift;
  if (op.getMean()) {
    output.stage.rounding = hw::Rounding::Natural;
    scale = getAwayScale(total);
    if (llvm::isPowerOf2_64(total))
      shift = llvm::Log2_64(total);
  } else if (uint32_t twos = llvm::Log2_32(scale.multiplier);
             llvm::isPowerOf2_32(scale.multiplier) && twos <= scale.shift &&
             scale.shift - twos <= 47 &&
             (output.stage.rounding == hw::Rounding::Natural ||
              scale.shift <= 31)) {
    shift = scale.shift - twos;
  }

  if (!shift)
    return emit.rescale(
        sample(input, Output::getPlain(op.hasNarrowSums(total) ? 32 : 64)),
        {{0, scale}}, output);
  if (output.stage.activation == hw::Activation::None &&
      u85::fitsOutputUnit(output))
    return sample(input, output, *shift);
  return emit.identity(sample(input, Output::getPlain(32), *shift), output);
}

static Value sampleEvenly(ResizeOp op, Rewriter &emit) {
  std::optional<std::array<Progression, 2>> axes = findProgressions(op);
  // Every few pixels of the input are only a view of it.
  auto isSlice = [](const Progression &axis) {
    return axis.unit == 1 && axis.offset == 0;
  };
  if (!axes ||
      (isNearest(op) && getBits(op) < 64 && llvm::all_of(*axes, isSlice)))
    return {};
  Sampler sampler(op, *axes, emit);
  return isNearest(op) ? sampler.pickNearest() : sampler.interpolate();
}

void u85::populateSamplePatterns(RewriteSet &patterns) {
  patterns.addRequired("sample-evenly", sampleEvenly);
}
