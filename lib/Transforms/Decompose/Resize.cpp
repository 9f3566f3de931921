//===- Resize.cpp - Expand resizes ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The outputs along an axis are covered by runs, within which both the outputs
// and the inputs that they read are evenly spaced. So strides do the gathering.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/LayerOps.h"
#include "Transforms/Utils/WindowCall.h"
#include "WideSum.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

//===----------------------------------------------------------------------===//
// Runs
//===----------------------------------------------------------------------===//

namespace {
/// Output `output + i * outputStep` has the position `input + i * inputStep`.
struct Run {
  int64_t count = 1;
  int64_t output = 0, outputStep = 1;
  int64_t input = 0, inputStep = 0;
};
} // namespace

/// Splits the outputs `period` apart into runs that step by whole units.
static SmallVector<Run> getRuns(const Sampling &sampling, int64_t period) {
  ArrayRef<int64_t> positions = sampling.positions;
  SmallVector<Run> runs;
  for (int64_t phase = 0; phase < period; ++phase) {
    for (int64_t i = phase; i < std::ssize(positions); i += period) {
      int64_t step = i == phase ? 0 : positions[i] - positions[i - period];
      if (i == phase || step % sampling.unit != 0 ||
          (runs.back().count > 1 && runs.back().inputStep != step)) {
        runs.push_back({1, i, period, positions[i]});
        continue;
      }
      ++runs.back().count;
      runs.back().inputStep = step;
    }
  }
  return runs;
}

/// Any two lone pixels make a run. The two edges of an image are such a pair.
static void pairEdges(SmallVector<Run> &runs, int64_t unit) {
  auto *lone = std::partition(runs.begin(), runs.end(), [&](Run run) {
    return run.count > 1 || run.input % unit != 0;
  });
  std::ranges::sort(runs.begin(), lone, {}, &Run::output);
  std::ranges::sort(lone, runs.end(), {}, &Run::output);
  int64_t numPairs = (runs.end() - lone) / 2;
  for (auto [first, second] : llvm::zip(MutableArrayRef(lone, numPairs),
                                        ArrayRef(runs).take_back(numPairs)))
    first = {2, first.output, second.output - first.output, first.input,
             second.input - first.input};
  runs.pop_back_n(numPairs);
}

static SmallVector<Run> getFewestRuns(const Sampling &sampling) {
  // Repeating an input takes a copy, which a longer period may avoid.
  auto getCost = [](ArrayRef<Run> runs) {
    int64_t cost = 0;
    for (Run run : runs)
      cost += run.inputStep == 0 ? run.count : 1;
    return cost;
  };
  SmallVector<Run> best = getRuns(sampling, 1);
  for (int64_t period = 2, least = getCost(best); period < least; ++period) {
    SmallVector<Run> runs = getRuns(sampling, period);
    if (getCost(runs) < least) {
      least = getCost(runs);
      best = std::move(runs);
    }
  }
  pairEdges(best, sampling.unit);
  return best;
}

/// Where the outputs of `run` along `axis` lie in `shape`.
static IndexMap getPlace(ArrayRef<int64_t> shape,
                         ArrayRef<std::pair<unsigned, Run>> runs) {
  SmallVector<int64_t> origin(shape.size(), 0), sizes(shape),
      steps(shape.size(), 1);
  for (auto [axis, run] : runs)
    std::tie(origin[axis], sizes[axis], steps[axis]) =
        std::tuple(run.output, run.count, run.outputStep);
  return IndexMap::getSlice(shape, origin, sizes, steps);
}

/// The inputs of a run of whole pixels, each moved on by `offset`.
static Value select(Emitter &emit, Value source, unsigned axis, Run run,
                    int64_t offset = 0) {
  SmallVector<int64_t> sizes(getShape(source));
  Run inputs{run.count, run.input + offset, run.inputStep};
  IndexMap map = getPlace(sizes, {{axis, inputs}});
  sizes[axis] = run.count;
  return emit.view(source, sizes, map);
}

/// Replaces `axis` of `source` with the outputs that `compute` gives for runs
/// of `pixels`.
static Value mapRuns(Emitter &emit, Value source, unsigned axis,
                     const Sampling &pixels, function_ref<Value(Run)> compute) {
  SmallVector<int64_t> shape(getShape(source));
  shape[axis] = std::ssize(pixels.positions);
  SmallVector<Piece> pieces;
  for (Run run : getFewestRuns(pixels))
    pieces.push_back({compute(run), getPlace(shape, {{axis, run}})});
  return emit.assemble(shape, pieces);
}

static Value gather(Emitter &emit, Value source, unsigned axis,
                    const Sampling &pixels) {
  return mapRuns(emit, source, axis, pixels,
                 [&](Run run) { return select(emit, source, axis, run); });
}

/// Interpolates int32 values along one axis, and passes each part to `finish`.
static Value interpolate(Emitter &emit, Value source, unsigned axis,
                         const Sampling &sampling,
                         function_ref<Value(Value)> finish) {
  int64_t unit = sampling.unit, size = getShape(source)[axis];
  // The last pixel is the second tap of its neighbour, if it has one.
  Sampling pixels;
  for (int64_t position : sampling.positions)
    pixels.positions.push_back(
        std::min(position / unit, std::max<int64_t>(size - 2, 0)));
  return mapRuns(emit, source, axis, pixels, [&](Run run) {
    SmallVector<int64_t> shape(4, 1), first, second;
    shape[axis] = run.count;
    for (int64_t i = 0; i < run.count; ++i) {
      int64_t output = run.output + i * run.outputStep;
      second.push_back(sampling.positions[output] -
                       pixels.positions[output] * unit);
      first.push_back(unit - second.back());
    }
    auto weigh = [&](int64_t tap, ArrayRef<int64_t> weights) {
      return combine(emit, BinaryKind::Mul,
                     select(emit, source, axis, run, tap),
                     emit.constant(shape, 32, weights));
    };
    Value sum = weigh(0, first);
    return finish(size == 1
                      ? sum
                      : combine(emit, BinaryKind::Add, sum, weigh(1, second)));
  });
}

//===----------------------------------------------------------------------===//
// Strategies
//===----------------------------------------------------------------------===//

namespace {
class Resizer {
public:
  Resizer(ResizeOp op, Rewriter &emit);
  Value run();

private:
  int64_t getTotal() const { return axes[0].unit * axes[1].unit; }
  bool canReduceUnits();
  bool isSampledAs(int64_t numerator, int64_t denominator) const;
  bool hasSmallWeights();
  hw::Scale getScale(int64_t total);

  Value scalePixels();
  Value pickNearest(Value pixels);
  Value repeatWeighted();
  Value poolDoubled();
  Value filter(Run rows, Run columns);
  Value mapPairs(function_ref<Value(Run, Run)> compute);
  Value blend(Operand source, unsigned axis, const Output &result,
              hw::Scale scale);
  Value blendAxes();
  Value interpolateAxes();

  ResizeOp op;
  Rewriter &emit;
  Operand input;
  Output output;
  /// Whether the scale makes up for any factor that the weights drop.
  bool isReduced;
  /// Within the input. If so, the units are as small as they can be.
  std::array<Sampling, 2> axes;
  std::array<SmallVector<Run>, 2> runs;
};
} // namespace

Resizer::Resizer(ResizeOp op, Rewriter &emit)
    : op(op), emit(emit), input(op.getIfm(), op.getInput()),
      output{getBits(op), op.getOutput()}, isReduced(canReduceUnits()) {
  if (op.getMean())
    output.stage.rounding = hw::Rounding::Natural;
  for (auto [axis, sampling] : llvm::enumerate(axes)) {
    sampling = op.getSampling(axis);
    sampling.clamp(getShape(input.value)[axis + 1]);
    if (isReduced)
      sampling.reduce();
    runs[axis] = getFewestRuns(sampling);
  }
}

/// A single rounding does not care whether the weights or the shift hold a
/// power of two.
bool Resizer::canReduceUnits() {
  int64_t total = llvm::product_of(op.getUnits());
  return op.getMean() || (op.getOutput().rounding == hw::Rounding::Natural &&
                          llvm::isPowerOf2_64(total) &&
                          op.getScale().shift >= llvm::Log2_64(total));
}

/// Whether output `i` of both axes has the position `i * numerator /
/// denominator`, rounded down.
bool Resizer::isSampledAs(int64_t numerator, int64_t denominator) const {
  for (auto [axis, sampling] : llvm::enumerate(axes)) {
    int64_t last = (getShape(input.value)[axis + 1] - 1) * sampling.unit;
    for (auto [i, position] : llvm::enumerate(sampling.positions))
      if (position != std::min<int64_t>(i * numerator / denominator, last))
        return false;
  }
  return true;
}

/// The scale for weights that add up to `total`.
hw::Scale Resizer::getScale(int64_t total) {
  hw::Scale scale = op.getScale();
  if (op.getMean())
    return total > 1 ? getAwayScale(total) : scale;
  scale.shift -= llvm::Log2_64(llvm::product_of(op.getUnits()) / total);
  return scale;
}

/// Null if there are too many pairs to try.
Value Resizer::mapPairs(function_ref<Value(Run, Run)> compute) {
  constexpr size_t mostPairs = 4096;
  if (std::min(runs[0].size(), runs[1].size()) > 1 &&
      runs[0].size() * runs[1].size() > mostPairs)
    return {};
  SmallVector<Piece> pieces;
  for (Run rows : runs[0])
    for (Run columns : runs[1])
      pieces.push_back({compute(rows, columns),
                        getPlace(getShape(op), {{1, rows}, {2, columns}})});
  return emit.assemble(getShape(op), pieces);
}

/// The results for the input's own pixels, if each has the weight 1.
Value Resizer::scalePixels() {
  Output same = getOutputLike(input);
  same.stage.rounding = output.stage.rounding;
  if (output.bits == same.bits && output.stage == same.stage &&
      getScale(1) == hw::Scale())
    return input.value;
  return emit.identity(input, output, getScale(1));
}

Value Resizer::pickNearest(Value pixels) {
  ArrayRef<int64_t> from = getShape(pixels), to = getShape(op);
  int64_t factor = to[1] / from[1];
  if (llvm::isPowerOf2_64(factor) && to[1] == factor * from[1] &&
      to[2] == factor * from[2] && isSampledAs(1, factor) && output.bits < 32 &&
      from[1] * from[2] > 1) {
    for (; factor > 1; factor /= 2)
      pixels = emit.pool(PoolingKind::Average, pixels,
                         {.upscale = hw::Upscale::Nearest},
                         Output::getPlain(output.bits));
    return pixels;
  }

  // One pass takes a copy for each pair of runs, and two passes one for each.
  auto inOnePass = [&] {
    return mapPairs([&](Run rows, Run columns) {
      return select(emit, select(emit, pixels, 1, rows), 2, columns);
    });
  };
  if (runs[0].size() == 1 || runs[1].size() == 1)
    return inOnePass();
  return emit.choose({inOnePass, [&] {
                        return gather(emit, gather(emit, pixels, 2, axes[1]), 1,
                                      axes[0]);
                      }});
}

/// If each output lies on one pixel, as when one is blown up to an image, the
/// arithmetic can be done before it is repeated. Otherwise null.
Value Resizer::repeatWeighted() {
  std::array<Sampling, 2> whole = axes;
  for (Sampling &sampling : whole)
    sampling.reduce();
  int64_t total = getTotal();
  if (whole[0].unit * whole[1].unit != 1 || !op.hasNarrowSums(total) ||
      getNumElements(input.value) > getNumElements(op))
    return {};
  Value sums = combine(emit, BinaryKind::Mul, widen(emit, input), total);
  axes = whole;
  runs = {getFewestRuns(axes[0]), getFewestRuns(axes[1])};
  return pickNearest(emitRescale(emit, sums, {{0, getScale(total)}}, output));
}

/// Doubling is the mean of 2x2 pixels, after the NPU has repeated each. Null if
/// the op does something else.
Value Resizer::poolDoubled() {
  ArrayRef<int64_t> from = getShape(input.value), to = getShape(op);
  int64_t bottom = to[1] + 1 - 2 * from[1], right = to[2] + 1 - 2 * from[2];
  if (!op.getMean() || axes[0].unit != 2 || axes[1].unit != 2 ||
      !isSampledAs(1, 1) || !llvm::isUInt<1>(bottom) || !llvm::isUInt<1>(right))
    return {};
  return emit.pool(PoolingKind::Average, input,
                   {{2, 2}, {0, 0, bottom, right}, hw::Upscale::Nearest},
                   output);
}

bool Resizer::hasSmallWeights() {
  if (!isReduced)
    return getTotal() <= maxWeight + (getBits(input.value) == 8);
  return std::max<int64_t>(axes[0].unit - 1, 1) *
             std::max<int64_t>(axes[1].unit - 1, 1) <=
         maxWeight;
}

/// The outputs of two runs share their weights.
Value Resizer::filter(Run rows, Run columns) {
  Value pixels = input.value;
  std::array<SmallVector<int64_t>, 2> taps;
  std::array<int64_t, 2> strides{1, 1};
  for (auto [axis, along] : llvm::enumerate(std::array{rows, columns})) {
    int64_t unit = axes[axis].unit, fraction = along.input % unit;
    Run run{along.inputStep == 0 ? 1 : along.count, 0, 1, along.input / unit,
            std::max<int64_t>(along.inputStep / unit, 1)};
    taps[axis] = {isReduced ? 1 : unit};
    if (fraction != 0) {
      taps[axis] = {unit - fraction, fraction};
      strides[axis] = std::exchange(run.inputStep, 1);
      run.count = (run.count - 1) * strides[axis] + 2;
    }
    pixels = select(emit, pixels, axis + 1, run);
  }

  SmallVector<int64_t> weights, shape(getShape(op));
  for (int64_t y : taps[0])
    for (int64_t x : taps[1])
      weights.push_back(y * x);
  int64_t total = llvm::sum_of(weights);
  SmallVector<int64_t> kernel{1, std::ssize(taps[0]), std::ssize(taps[1]), 1};
  Value filter = emit.constant(kernel, 16, weights);
  kernel[0] = shape[3];
  // A copy of all the input would give way to the input itself, lying among the
  // results, and they could then be no rolling buffer.
  Value result =
      total == 1 && pixels != input.value
          ? emit.identity(input.with(pixels), output, getScale(total))
          : emit.depthwise(input.with(pixels), emit.broadcast(filter, kernel),
                           {{.strideY = strides[0], .strideX = strides[1]}},
                           {{0, getScale(total)}}, output);
  return emit.broadcast(result,
                        {shape[0], rows.count, columns.count, shape[3]});
}

/// Interpolates along one axis. Each run is one addition, whose factors are the
/// weights, and which makes all its rows or columns at once.
Value Resizer::blend(Operand source, unsigned axis, const Output &result,
                     hw::Scale scale) {
  int64_t unit = axes[axis].unit;
  SmallVector<int64_t> shape(getShape(source.value));
  shape[axis + 1] = std::ssize(axes[axis].positions);
  SmallVector<Piece> pieces;
  for (Run run : runs[axis]) {
    int64_t fraction = run.input % unit;
    Run pixels{run.count, 0, 1, run.input / unit, run.inputStep / unit};
    auto getTap = [&](int64_t tap) {
      return source.with(select(emit, source.value, axis + 1, pixels, tap));
    };
    // A whole pixel is added to itself.
    Value sum = emit.binary(BinaryKind::Add, getTap(0), getTap(fraction != 0),
                            result, scale,
                            emit.factors(unit - (fraction ? fraction : 1),
                                         fraction ? fraction : 1));
    pieces.push_back({sum, getPlace(shape, {{axis + 1, run}})});
  }
  return emit.assemble(shape, pieces);
}

/// With aligned corners, hardly two outputs share their weights. If the first
/// axis's sums fit 16 bits, this still takes only an op for each row and
/// column.
Value Resizer::blendAxes() {
  constexpr int64_t largestFactor = 1 << 15;
  unsigned first = axes[1].unit <= axes[0].unit;
  IntRange range = getRange(input);
  if (!op.getMean() || !op.hasNarrowSums(getTotal()) || input.zeroPoint != 0 ||
      axes[first].unit == 1 || axes[1 - first].unit > largestFactor ||
      !llvm::isInt<16>(range.min * axes[first].unit) ||
      !llvm::isInt<16>(range.max * axes[first].unit) ||
      std::ssize(runs[0]) + std::ssize(runs[1]) > 4 * mostTiles)
    return {};
  return blend(blend(input, first, Output::getPlain(16), {}), 1 - first, output,
               getScale(getTotal()));
}

/// All of a row has the same weights, so it can take any depth.
static Value fillLanes(Rewriter &emit, Value image) {
  ArrayRef<int64_t> shape = getShape(image);
  int64_t row = shape[2] * shape[3], lanes = emit.limits.brickDepth;
  int64_t depth = std::gcd(row, lanes);
  return depth > shape[3]
             ? emit.reshape(image, {shape[0], shape[1], row / depth, depth})
             : image;
}

Value Resizer::interpolateAxes() {
  auto keep = [](Value sums) { return sums; };
  auto finish = [&](Value sums) {
    return emitRescale(emit, sums, {{0, getScale(getTotal())}}, output);
  };
  // Every stripe takes ops for each run of columns, so those come after the
  // rows if there are then fewer.
  SmallVector<int64_t> shape(getShape(input.value));
  if (op.hasNarrowSums(getTotal()) && getShape(op)[1] < shape[1]) {
    shape[1] = getShape(op)[1];
    Value rows =
        interpolate(emit, widen(emit, input.with(fillLanes(emit, input.value))),
                    1, axes[0], keep);
    return finish(fillLanes(
        emit, interpolate(emit, emit.reshape(rows, shape), 2, axes[1], keep)));
  }

  Value wide =
      fillLanes(emit, interpolate(emit, widen(emit, input), 2, axes[1], keep));
  if (op.hasNarrowSums(getTotal()))
    return interpolate(emit, wide, 1, axes[0], finish);
  auto [high, low] = splitBits(emit, wide, 8);
  WideSum sum(emit);
  sum.add(interpolate(emit, low, 1, axes[0], keep), 0);
  sum.add(interpolate(emit, high, 1, axes[0], keep), 8);
  if (!op.getMean())
    return sum.rescale({{0, getScale(getTotal())}}, output);
  sum.lowerNegatives();
  return sum.rescale({{0, {1, llvm::Log2_64(getTotal())}}}, output);
}

Value Resizer::run() {
  if (getTotal() == 1)
    return pickNearest(scalePixels());
  auto withFilters = [&] {
    return hasSmallWeights() ? mapPairs([&](Run rows, Run columns) {
      return filter(rows, columns);
    })
                             : Value();
  };
  // The pool cannot run in stripes, so it is only for a result that is small,
  // or is stored whole in any case.
  constexpr int64_t mostPooled = 8192;
  auto withPool = [&] {
    return getNumElements(op) <= mostPooled || isSeenByHost(op) ? poolDoubled()
                                                                : Value();
  };
  return emit.choose({withFilters, withPool, [&] { return blendAxes(); },
                      [&] {
                        Value repeated = Resizer(op, emit).repeatWeighted();
                        return repeated ? repeated
                                        : emit.reshape(interpolateAxes(),
                                                       getShape(op));
                      }});
}

static Value expandResize(ResizeOp op, Rewriter &emit) {
  return Resizer(op, emit).run();
}

void decompose::populateResizePatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-resize", expandResize);
}
