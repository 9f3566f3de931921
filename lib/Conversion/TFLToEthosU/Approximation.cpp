//===- Approximation.cpp - Any function of an int16 tensor ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The NPU interpolates between 513 points. They are fitted to the reference's
// results, and the error is measured over all 65,536 inputs.
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The reference's result for each input, in increasing order, if it has one.
using Results = ArrayRef<std::optional<int64_t>>;

constexpr int64_t numSegments = 512, segmentBits = 7;
constexpr int64_t segmentSize = 1 << segmentBits;

namespace {
struct Fit {
  /// Brings the points within `range`, and the slopes within 16 bits.
  Fit(ArrayRef<int64_t> wanted, Results results, IntRange range);

  SmallVector<int64_t> points;
  /// For each segment, how far the curve is above the results.
  SmallVector<IntRange> errors;
  int64_t largestError = 0;
};
} // namespace

Fit::Fit(ArrayRef<int64_t> wanted, Results results, IntRange range)
    : errors(numSegments, {0, 0}) {
  for (int64_t point : wanted) {
    if (!points.empty())
      point = std::clamp(point, points.back() + INT16_MIN,
                         points.back() + INT16_MAX);
    points.push_back(std::clamp(point, range.min, range.max));
  }
  for (auto [index, result] : llvm::enumerate(results)) {
    if (!result)
      continue;
    int64_t segment = index >> segmentBits, along = index % segmentSize;
    int64_t base = points[segment], slope = points[segment + 1] - base;
    int64_t error =
        base + ((slope * along + segmentSize / 2) >> segmentBits) - *result;
    errors[segment] = {std::min(errors[segment].min, error),
                       std::max(errors[segment].max, error)};
    largestError = std::max(largestError, std::abs(error));
  }
}

/// Points on the results. One that has no result takes the nearest.
static SmallVector<int64_t> sample(Results results) {
  SmallVector<int64_t> points;
  int64_t size = std::ssize(results);
  auto hasResult = [&](int64_t i) { return 0 <= i && i < size && results[i]; };
  for (int64_t index = 0; index <= size; index += segmentSize) {
    // Only a result in a neighbouring segment depends on the point.
    int64_t point = points.empty() ? 0 : points.back();
    for (int64_t distance = 2 * segmentSize; distance >= 0; --distance)
      for (int64_t other : {index - distance, index + distance})
        if (hasResult(other))
          point = results[other].value_or(point);
    points.push_back(point);
  }
  // The last point lies one input beyond the last result.
  int64_t rise = points.back() - points[numSegments - 1];
  points.back() += std::llround(double(rise) / (segmentSize - 1));
  return points;
}

/// Moves each point so that its segments err as much up as down.
static SmallVector<int64_t> centre(const Fit &fit) {
  SmallVector<int64_t> points = fit.points;
  for (auto [index, point] : llvm::enumerate(points)) {
    IntRange left = fit.errors[std::max<int64_t>(index, 1) - 1];
    IntRange right = fit.errors[std::min<int64_t>(index, numSegments - 1)];
    point -= (left.min + left.max + right.min + right.max) / 4;
  }
  return points;
}

Curve::Curve(Quantization input, Quantization result,
             function_ref<std::optional<int64_t>(int64_t)> function)
    : result(result) {
  std::vector<std::optional<int64_t>> results;
  for (int64_t stored = INT16_MIN; stored <= INT16_MAX; ++stored) {
    std::optional<int64_t> value = function(stored - input.zeroPoint);
    results.push_back(value ? result.saturate(*value) : value);
  }
  Fit fit(sample(results), results, result.getRange());
  if (Fit centred(centre(fit), results, result.getRange());
      centred.largestError < fit.largestError)
    fit = std::move(centred);
  points = fit.points;
  error = fit.largestError;
}

Value Curve::emit(Lowering &lowering, Value input) const {
  lowering.tolerate(error,
                    "the NPU interpolates int16 tables between 513 points, "
                    "which miss its results; quantise its input to 8 bits");
  if (lowering.hasRefused())
    return {};

  Output output{16};
  output.stage.setTable(lowering.table(16, points));
  Value wide = lowering.identity(input, output);
  if (result.bits == 16)
    return wide;
  return lowering.identity(wide, {8, {.isUnsigned = result.isUnsigned}});
}
