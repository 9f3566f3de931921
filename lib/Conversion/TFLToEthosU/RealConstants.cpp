//===- RealConstants.cpp - The integers behind float constants ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RealConstants.h"
#include "Dialect/TFL/Tensors.h"
#include "Tables.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static std::vector<float> dequantizeConstant(Value tensor) {
  std::optional<SmallVector<int64_t>> stored = getConstantIntegers(tensor);
  if (!stored)
    return {};
  Type element = getElementTypeOrSelf(tensor);
  std::vector<float> reals;
  if (auto type = dyn_cast<quant::UniformQuantizedType>(element)) {
    for (int64_t value : *stored)
      reals.push_back(type.getScale() * (value - type.getZeroPoint()));
  } else if (auto type =
                 dyn_cast<quant::UniformQuantizedPerAxisType>(element)) {
    int64_t run = ShapedType::getNumElements(
        getShape(tensor).drop_front(type.getQuantizedDimension() + 1));
    for (auto [index, value] : llvm::enumerate(*stored)) {
      size_t channel = index / run % type.getScales().size();
      reals.push_back(type.getScales()[channel] *
                      (value - type.getZeroPoints()[channel]));
    }
  }
  return reals;
}

std::vector<float> tfl::getRealConstant(Value tensor) {
  if (auto op = tensor.getDefiningOp<DequantizeOp>())
    return dequantizeConstant(op.getInput());
  std::optional<ArrayRef<uint8_t>> bytes = getConstantBytes(tensor);
  if (!bytes || bytes->empty() || getTypes(tensor) != Float32)
    return {};
  std::vector<float> reals(getNumElements(tensor));
  std::memcpy(reals.data(), bytes->data(), bytes->size());
  return reals;
}

int64_t tfl::quantize(float real, Quantization result) {
  return result.saturate(roundToInteger(real / result.scale) +
                         result.zeroPoint);
}

/// The least and the greatest of `reals` and zero.
static std::pair<double, double> getEnds(ArrayRef<float> reals) {
  auto [low, high] = std::ranges::minmax(reals);
  return {std::min(low, 0.0f), std::max(high, 0.0f)};
}

static bool holds(Quantization grid, ArrayRef<float> reals) {
  // Float32 loses less than this share of a step, on up to 255 steps.
  constexpr double tolerance = 1e-4;
  return std::isnormal(grid.scale) && llvm::all_of(reals, [&](float real) {
           return std::abs(grid.toReal(quantize(real, grid)) - real) <=
                  tolerance * grid.scale;
         });
}

/// Puts the least of some reals at the least int8, and their greatest `steps`
/// above.
static Quantization divide(std::pair<double, double> ends, int steps) {
  auto [low, high] = ends;
  float scale = (high - low) / steps;
  if (!std::isnormal(scale))
    return {};
  return {scale, int32_t(INT8_MIN - std::lround(low / scale))};
}

/// As `findGrid`, with the zero point 0 and a scale of at least `leastScale`.
static std::optional<Quantization> findSymmetricGrid(ArrayRef<float> reals,
                                                     double leastScale) {
  auto [low, high] = getEnds(reals);
  for (int steps = -INT8_MIN; steps > 0; --steps)
    if (Quantization grid{float(std::max(-low, high) / steps)};
        grid.scale >= leastScale && holds(grid, reals))
      return grid;
  return std::nullopt;
}

std::optional<Quantization> tfl::findGrid(ArrayRef<float> reals) {
  std::pair<double, double> ends = getEnds(reals);
  for (int steps = UINT8_MAX; steps > 0; --steps)
    if (Quantization grid = divide(ends, steps); holds(grid, reals))
      return grid;
  return std::nullopt;
}

static Quantization spanSymmetrically(ArrayRef<float> reals,
                                      double leastScale) {
  auto [low, high] = getEnds(reals);
  return {float(std::max(std::max(-low, high) / INT8_MAX, leastScale))};
}

Quantization tfl::span(ArrayRef<float> reals) {
  return divide(getEnds(reals), UINT8_MAX);
}

/// The grids for weights whose channels are the rows of `channels`. A channel's
/// scale must be large enough for its bias to fit.
static SmallVector<Quantization>
findGrids(ArrayRef<float> weights, ArrayRef<std::vector<float>> channels,
          ArrayRef<double> leastScales) {
  if (auto grid = findSymmetricGrid(weights, *llvm::max_element(leastScales)))
    return {*grid};
  SmallVector<Quantization> grids;
  bool isLossless = true;
  for (auto [channel, leastScale] : llvm::zip_equal(channels, leastScales)) {
    std::optional<Quantization> grid = findSymmetricGrid(channel, leastScale);
    isLossless &= grid.has_value();
    grids.push_back(grid.value_or(spanSymmetrically(channel, leastScale)));
  }
  if (std::optional<Quantization> grid =
          isLossless ? std::nullopt : findGrid(weights))
    return {*grid};
  return grids;
}

Parameters tfl::quantizeParameters(ArrayRef<float> weights, int64_t run,
                                   ArrayRef<float> biases, Quantization input,
                                   float resultScale) {
  auto getChannel = [&](size_t index) { return index / run % biases.size(); };
  std::vector<std::vector<float>> channels(biases.size());
  for (auto [index, weight] : llvm::enumerate(weights))
    channels[getChannel(index)].push_back(weight);
  // A bias leaves half of 32 bits to the sum. A channel of zeros still needs a
  // scale, and any that is far finer than the result's will do.
  auto leastScales = llvm::map_to_vector(biases, [&](float bias) {
    return std::max(std::abs(bias), resultScale) * 0x1p-30 / input.scale;
  });

  Parameters parameters{findGrids(weights, channels, leastScales)};
  auto getGrid = [&](size_t channel) {
    return parameters.grids[channel % parameters.grids.size()];
  };
  SmallVector<double> errors;
  for (auto [channel, bias] : llvm::enumerate(biases)) {
    double unit = double(input.scale) * getGrid(channel).scale;
    double stored =
        std::clamp<double>(std::round(bias / unit), INT32_MIN, INT32_MAX);
    parameters.biases.push_back(stored);
    errors.push_back(std::abs(stored * unit - bias));
  }
  for (auto [index, weight] : llvm::enumerate(weights)) {
    Quantization grid = getGrid(getChannel(index));
    int64_t stored = parameters.weights.emplace_back(quantize(weight, grid));
    errors[getChannel(index)] +=
        std::abs(double(grid.scale) * (stored - grid.zeroPoint) - weight) *
        input.scale * input.getMagnitude();
  }
  parameters.error = *llvm::max_element(errors);
  return parameters;
}
