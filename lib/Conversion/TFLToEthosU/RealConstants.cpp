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

std::optional<Quantization> tfl::findSymmetricGrid(ArrayRef<float> reals,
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

Quantization tfl::spanSymmetrically(ArrayRef<float> reals, double leastScale) {
  auto [low, high] = getEnds(reals);
  return {float(std::max(std::max(-low, high) / INT8_MAX, leastScale))};
}

Quantization tfl::span(ArrayRef<float> reals) {
  return divide(getEnds(reals), UINT8_MAX);
}
