//===- Bounds.cpp - The values that a tensor can hold ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"

using namespace ethosu;
using namespace ethosu::fromtosa;

static bool isPossible(IntRange range) { return range.min <= range.max; }

static IntRange combineRanges(IntRange a, IntRange b,
                              Bounds::Function function) {
  if (!isPossible(a) || !isPossible(b))
    return {1, 0};
  auto [min, max] =
      std::minmax({function(a.min, b.min), function(a.min, b.max),
                   function(a.max, b.min), function(a.max, b.max)});
  return {min, max};
}

Bounds Bounds::combine(const Bounds &lhs, const Bounds &rhs,
                       Function function) {
  Bounds result = lhs.variable ? lhs : rhs;
  for (size_t i = 0; i < result.cases.size(); ++i) {
    auto pick = [&](const Bounds &side) {
      return side.variable == result.variable ? side.cases[i] : side.getRange();
    };
    result.cases[i] = combineRanges(pick(lhs), pick(rhs), function);
  }
  return result;
}

Bounds Bounds::within(IntRange limits) const {
  Bounds result = *this;
  for (IntRange &range : result.cases)
    range = {std::max(range.min, limits.min), std::min(range.max, limits.max)};
  return llvm::any_of(result.cases, isPossible) ? result : limits;
}

IntRange Bounds::getRange() const {
  IntRange hull{INT64_MAX, INT64_MIN};
  for (IntRange range : llvm::make_filter_range(cases, isPossible))
    hull = {std::min(hull.min, range.min), std::max(hull.max, range.max)};
  return hull;
}
