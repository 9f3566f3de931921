//===- PReluFilter.cpp - PReLU as a filter of two taps --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PReluFilter.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Folding.h"
#include "Transforms/Utils/WindowCall.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

constexpr int64_t largestWeight = 255;
/// A larger bias hardly ever helps, and each one is tried with every weight.
constexpr int64_t largestBias = 3;

static double toDouble(hw::Scale scale) {
  return std::ldexp(scale.multiplier, -int(scale.shift));
}

/// The positive part starts at the least number of its type, so that saturation
/// cuts the negative part off.
static Output getRectifiedOutput(PReluOp op) {
  Operand input(op.getIfm(), op.getInput());
  return {8,
          {int32_t(getRange(input).min), input.isUnsigned,
           op.getOutput().rounding}};
}

static Output getFilterOutput(PReluOp op) {
  Output output{8, op.getOutput()};
  output.stage.rounding = hw::Rounding::Natural;
  return output;
}

/// The gains worth trying. All but 1 differ from the PReLU's own by a whole
/// number and a sign, so they make the rounding errors that the result needs.
static SmallVector<hw::Scale> getGains(hw::Scale positive) {
  SmallVector<hw::Scale> gains{positive, hw::Scale()};
  int64_t one = int64_t(1) << std::min(positive.shift, 32u);
  int64_t fraction = positive.multiplier % one;
  for (int64_t multiplier : {one - fraction, 2 * one - fraction, fraction})
    if (0 < multiplier && multiplier <= INT32_MAX)
      gains.push_back({uint32_t(multiplier), positive.shift});
  return gains;
}

namespace {
struct Taps {
  int64_t inputWeight, rectifiedWeight;
  hw::ChannelScale channel;
};

/// Finds the taps for each slope, with one gain.
class Solver {
public:
  Solver(PReluOp op, hw::Scale gain);
  const std::optional<Taps> &solve(int64_t slope);

  hw::Scale gain;

private:
  std::optional<Taps> search(int64_t slope) const;
  std::optional<hw::Scale> findScale(const Taps &taps,
                                     const Column &wanted) const;

  hw::Scale positive, negative;
  Output reference, output;
  /// For every input: it, and its positive part, without their zero points.
  Column inputs, rectified;
  std::map<int64_t, std::optional<Taps>> known;
};
} // namespace

Solver::Solver(PReluOp op, hw::Scale gain)
    : gain(gain), positive(op.getPositive()), negative(op.getNegative()),
      reference{8, op.getOutput()}, output(getFilterOutput(op)),
      inputs(readAs({op.getIfm(), op.getInput()}, getByteCases())) {
  // The largest inputs rule out a wrong filter soonest.
  std::ranges::sort(inputs, std::greater<>(),
                    [](int64_t x) { return std::abs(x); });
  Output first = getRectifiedOutput(op);
  for (int64_t x : inputs)
    rectified.push_back(evaluate(x, gain, first) - first.stage.zeroPoint);
}

/// Each input allows an interval of scales, and this takes the middle of what
/// they have in common.
std::optional<hw::Scale> Solver::findScale(const Taps &taps,
                                           const Column &wanted) const {
  IntRange range = output.stage.getClamp(8);
  auto getSum = [&](size_t index) {
    return taps.inputWeight * inputs[index] +
           taps.rectifiedWeight * rectified[index] + taps.channel.bias;
  };
  double least = 0x1p-24, most = 0x1p8;
  for (auto [index, result] : llvm::enumerate(wanted)) {
    double sum = getSum(index), exact = result - output.stage.zeroPoint;
    if (sum == 0)
      continue;
    double low = result == range.min ? -HUGE_VAL : exact - 0.5;
    double high = result == range.max ? HUGE_VAL : exact + 0.5;
    least = std::max(least, (sum > 0 ? low : high) / sum);
    most = std::min(most, (sum > 0 ? high : low) / sum);
    if (least >= most)
      return std::nullopt;
  }
  constexpr int multiplierBits = 30;
  int exponent = 0;
  double fraction = std::frexp((least + most) / 2, &exponent);
  hw::Scale scale{uint32_t(std::ldexp(fraction, multiplierBits)),
                  uint32_t(multiplierBits - exponent)};
  for (auto [index, result] : llvm::enumerate(wanted))
    if (evaluate(getSum(index), scale, output) != result)
      return std::nullopt;
  return scale;
}

std::optional<Taps> Solver::search(int64_t slope) const {
  Column wanted;
  for (int64_t x : inputs)
    wanted.push_back(x < 0 ? evaluate(x * slope, negative, reference)
                           : evaluate(x, positive, reference));
  // The real weights, which the integers stand for at some scale.
  double first = slope * toDouble(negative);
  double second = (toDouble(positive) - first) / toDouble(gain);
  double larger = std::max(std::abs(first), std::abs(second));
  if (!std::isnormal(larger))
    return std::nullopt;
  for (int64_t size = largestWeight; size > 0; --size) {
    for (int64_t bias = -largestBias; bias <= largestBias; ++bias) {
      Taps taps{std::llround(first * size / larger),
                std::llround(second * size / larger),
                {bias}};
      if (std::optional<hw::Scale> scale = findScale(taps, wanted)) {
        taps.channel.scale = *scale;
        return taps;
      }
    }
  }
  return std::nullopt;
}

const std::optional<Taps> &Solver::solve(int64_t slope) {
  auto [entry, isNew] = known.try_emplace(slope);
  if (isNew)
    entry->second = search(slope);
  return entry->second;
}

std::optional<PReluFilter> PReluFilter::find(PReluOp op) {
  std::optional<Column> slopes =
      evaluateConstant({op.getSlopes(), op.getSlopeInput()});
  if (!slopes || getBits(op) != 8 || getShape(op).empty() ||
      getShape(op) != getShape(op.getIfm()) ||
      getShape(op.getSlopes()).back() != getShape(op).back() ||
      std::ssize(*slopes) != getShape(op).back() ||
      getNumElements(op.getSlopes()) != getShape(op).back() ||
      op.getPositive().multiplier == 0)
    return std::nullopt;

  SmallVector<Solver, 0> solvers;
  for (hw::Scale gain : getGains(op.getPositive()))
    solvers.emplace_back(op, gain);
  // One gain for all the channels needs no scales in the flash.
  MutableArrayRef<Solver> allowed = solvers;
  if (Solver *common =
          llvm::find_if(solvers,
                        [&](Solver &solver) {
                          return llvm::all_of(*slopes, [&](int64_t slope) {
                            return solver.solve(slope).has_value();
                          });
                        });
      common != solvers.end())
    allowed = *common;

  // The filter reads both of its taps with the input's zero point.
  int64_t shortfall =
      op.getInput().getZeroPoint() - getRectifiedOutput(op).stage.zeroPoint;
  PReluFilter filter;
  for (int64_t slope : *slopes) {
    Solver *solver = llvm::find_if(
        allowed, [&](Solver &own) { return own.solve(slope).has_value(); });
    if (solver == allowed.end())
      return std::nullopt;
    Taps taps = *solver->solve(slope);
    taps.channel.bias += taps.rectifiedWeight * shortfall;
    filter.gains.push_back({0, solver->gain});
    llvm::append_values(filter.weights, taps.inputWeight, taps.rectifiedWeight);
    filter.channels.push_back(taps.channel);
  }
  return filter;
}

Value PReluFilter::emit(Emitter &emit, PReluOp op, Value value) const {
  auto [height, width, depth] = getFeatureMapShape(value);
  Operand input(emit.reshape(value, {1, height, width, depth}), op.getInput());
  // Each pixel is followed by its positive part.
  Value pairs = emit.concat(
      {input.value, emit.rescale(input, gains, getRectifiedOutput(op))}, 3);
  Value result = emit.depthwise(
      input.with(emit.reshape(pairs, {1, height, 2 * width, depth})),
      emit.constant({depth, 1, 2, 1}, 16, weights), {{.strideX = 2}}, channels,
      getFilterOutput(op));
  return emit.reshape(result, getShape(op));
}
