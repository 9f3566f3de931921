//===- FreeSpace.h - The bytes that live tensors leave free ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_FREESPACE_H
#define ETHOSU_LIB_CASCADER_FREESPACE_H

#include "Trace.h"

namespace ethosu::cascader {

/// The region and the addresses of a buffer.
struct Allocation {
  unsigned owner, region;
  Range bytes;

  /// The addresses of some of the buffer's own bytes.
  Range locate(Range own) const {
    return {bytes.begin + own.begin, bytes.begin + own.end};
  }
  bool operator==(const Allocation &) const = default;
};
using Allocations = llvm::SmallVector<Allocation, 4>;

/// The free ranges of a region, in rising order, each aligned.
class Gaps {
public:
  explicit Gaps(int64_t bytes) : ranges{{0, bytes}} {}

  void remove(Range taken);
  void add(Range freed);
  llvm::ArrayRef<Range> getRanges() const { return ranges; }
  /// The lowest address at which `bytes` fit.
  std::optional<int64_t> find(int64_t bytes) const;
  std::pair<int64_t, int64_t> getTwoWidest() const;
  int64_t getWidest() const { return getTwoWidest().first; }
  /// The most bytes that fit twice.
  int64_t getWidestPair() const;

private:
  llvm::SmallVector<Range, 4> ranges;
};

/// The gaps between the tensors that are alive at a cut. It does not list those
/// tensors, so a run costs no more to place when thousands outlive it.
class FreeSpace {
public:
  static constexpr int64_t endless = int64_t(1) << 60;

  /// The region `sram` has `budget` bytes, and a separate arena `arenaBudget`.
  FreeSpace(unsigned sram, int64_t budget, int64_t arenaBudget = endless);

  /// Frees the buffers that `trace` inherits, which leaves only the tensors
  /// that it does not touch. `placed` has an entry for each buffer.
  void enter(const Trace &trace, llvm::ArrayRef<Allocation> placed);
  /// Takes the bytes of the buffers that survive `trace`.
  void leave(const Trace &trace, llvm::ArrayRef<Allocation> placed);

  /// Takes the bytes `held` of a buffer.
  void take(const Allocation &allocation, Range held);

  unsigned getSram() const { return sram; }
  int64_t getBytes(unsigned region) const {
    return region == sram ? budget : arenaBudget;
  }
  const Gaps &getGaps(unsigned region) const { return gaps[region != sram]; }
  /// The gaps in SRAM beside all of `placed`.
  Gaps getGapsBeside(llvm::ArrayRef<Allocation> placed) const;
  /// A hash of which tensor lies where.
  uint64_t getFingerprint() const { return fingerprint; }

private:
  unsigned sram;
  int64_t budget, arenaBudget;
  /// Of SRAM, and of the arena if that is another region.
  std::array<Gaps, 2> gaps;
  uint64_t fingerprint = 0;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_FREESPACE_H
