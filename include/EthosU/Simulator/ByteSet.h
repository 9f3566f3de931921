//===- ByteSet.h - Sets of addresses --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_SIMULATOR_BYTESET_H
#define ETHOSU_SIMULATOR_BYTESET_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace ethosu::sim {

/// The addresses from `begin` up to, but without, `end`.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  bool operator==(const ByteRange &) const = default;
};

/// A set of addresses in one region. It is held as ranges, so a dense tensor
/// costs no more than a single byte.
class ByteSet {
public:
  ByteSet() = default;
  ByteSet(int64_t offset, int64_t length) { append({offset, offset + length}); }
  /// The ranges may overlap, and come in any order.
  explicit ByteSet(std::vector<ByteRange> unordered);

  /// In rising order. None is empty, and no two touch.
  llvm::ArrayRef<ByteRange> getRanges() const { return ranges; }
  bool empty() const { return ranges.empty(); }
  int64_t size() const;
  /// The first and the last address of a set that is not empty.
  int64_t front() const { return ranges.front().begin; }
  int64_t back() const { return ranges.back().end - 1; }

  /// The lowest address that is in both sets.
  std::optional<int64_t> findCommon(const ByteSet &other) const;
  ByteSet getShifted(int64_t distance) const;

  ByteSet operator-(const ByteSet &other) const;
  ByteSet &operator-=(const ByteSet &other);
  ByteSet &operator|=(const ByteSet &other);
  bool operator==(const ByteSet &) const = default;

private:
  /// Adds a range that begins no earlier than any other.
  void append(ByteRange range);
  static ByteSet subtract(llvm::ArrayRef<ByteRange> from,
                          llvm::ArrayRef<ByteRange> holes);
  /// The ranges that lie among those of `other`, or touch them.
  llvm::ArrayRef<ByteRange> getRangesNear(const ByteSet &other) const;
  void replace(llvm::ArrayRef<ByteRange> part, const ByteSet &replacement);

  std::vector<ByteRange> ranges;
};

} // namespace ethosu::sim

#endif // ETHOSU_SIMULATOR_BYTESET_H
