//===- FreeTimes.h - Since when each byte is free -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_FREETIMES_H
#define ETHOSU_LIB_CASCADER_FREETIMES_H

#include "Graph.h"

namespace ethosu::cascader {

/// For each address of a region, the time from which nothing needs its byte.
class FreeTimes {
public:
  static constexpr int64_t never = INT64_MAX;

  explicit FreeTimes(int64_t bytes) : edges{{0, 0}, {bytes, never}} {}

  struct Slot {
    int64_t address, time;
  };

  void set(Range bytes, int64_t time);
  /// Where `bytes` are free soonest, and the lowest such place from `floor` up.
  /// All times up to `now` are equally good.
  std::optional<Slot> find(int64_t bytes, int64_t now, int64_t floor = 0) const;
  /// When all of `bytes` are free.
  int64_t getTime(Range bytes) const;
  /// Joins the ranges that are free by `now`, to keep queries quick. If very
  /// many remain, it joins the oldest too, which then count as free later.
  void flatten(int64_t now);

private:
  /// By rising address. Each time holds up to the next; the last is `never`.
  llvm::SmallVector<Slot, 16> edges;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_FREETIMES_H
