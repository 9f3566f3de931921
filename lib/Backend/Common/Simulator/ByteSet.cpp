//===- ByteSet.cpp - Sets of addresses ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Simulator/ByteSet.h"

#include <algorithm>

using namespace ethosu::sim;
using llvm::ArrayRef;

constexpr auto beginsEarlier = [](ByteRange lhs, ByteRange rhs) {
  return lhs.begin < rhs.begin;
};

/// Drops the leading ranges that lie wholly below `address`.
static ArrayRef<ByteRange> skipTo(ArrayRef<ByteRange> ranges, int64_t address) {
  if (ranges.empty() || ranges.front().end > address)
    return ranges;
  return {llvm::partition_point(
              ranges, [&](ByteRange range) { return range.end <= address; }),
          ranges.end()};
}

ByteSet::ByteSet(std::vector<ByteRange> unordered) {
  if (!llvm::is_sorted(unordered, beginsEarlier))
    std::sort(unordered.begin(), unordered.end(), beginsEarlier);
  for (ByteRange range : unordered)
    append(range);
}

void ByteSet::append(ByteRange range) {
  if (range.begin >= range.end)
    return;
  if (ranges.empty() || ranges.back().end < range.begin)
    ranges.push_back(range);
  else
    ranges.back().end = std::max(ranges.back().end, range.end);
}

int64_t ByteSet::size() const {
  int64_t total = 0;
  for (ByteRange range : ranges)
    total += range.end - range.begin;
  return total;
}

std::optional<int64_t> ByteSet::findCommon(const ByteSet &other) const {
  ArrayRef<ByteRange> candidates = other.ranges;
  for (ByteRange range : getRangesNear(other)) {
    candidates = skipTo(candidates, range.begin);
    if (!candidates.empty() && candidates.front().begin < range.end)
      return std::max(range.begin, candidates.front().begin);
  }
  return std::nullopt;
}

ByteSet ByteSet::getShifted(int64_t distance) const {
  ByteSet result;
  for (ByteRange range : ranges)
    result.append({range.begin + distance, range.end + distance});
  return result;
}

ByteSet ByteSet::subtract(ArrayRef<ByteRange> from, ArrayRef<ByteRange> holes) {
  ByteSet result;
  for (ByteRange rest : from) {
    holes = skipTo(holes, rest.begin);
    for (ByteRange hole : holes) {
      if (hole.begin >= rest.end)
        break;
      result.append({rest.begin, hole.begin});
      rest.begin = hole.end;
    }
    result.append(rest);
  }
  return result;
}

ArrayRef<ByteRange> ByteSet::getRangesNear(const ByteSet &other) const {
  if (other.empty())
    return getRanges().take_front(0);
  ArrayRef<ByteRange> rest = skipTo(ranges, other.front() - 1);
  return {rest.begin(), llvm::partition_point(rest, [&](ByteRange range) {
            return range.begin <= other.back() + 1;
          })};
}

void ByteSet::replace(ArrayRef<ByteRange> part, const ByteSet &replacement) {
  auto first = ranges.begin() + (part.data() - ranges.data());
  ranges.insert(ranges.erase(first, first + part.size()),
                replacement.ranges.begin(), replacement.ranges.end());
}

ByteSet ByteSet::operator-(const ByteSet &other) const {
  return subtract(ranges, other.ranges);
}

ByteSet &ByteSet::operator-=(const ByteSet &other) {
  ArrayRef<ByteRange> part = getRangesNear(other);
  replace(part, subtract(part, other.ranges));
  return *this;
}

ByteSet &ByteSet::operator|=(const ByteSet &other) {
  ArrayRef<ByteRange> part = getRangesNear(other);
  std::vector<ByteRange> merged(part.size() + other.ranges.size());
  std::merge(part.begin(), part.end(), other.ranges.begin(), other.ranges.end(),
             merged.begin(), beginsEarlier);
  replace(part, ByteSet(std::move(merged)));
  return *this;
}
