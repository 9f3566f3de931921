//===- Placement.h - Addresses for the buffers of one run -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_PLACEMENT_H
#define ETHOSU_LIB_CASCADER_PLACEMENT_H

#include "Cascade.h"

namespace ethosu::cascader {

/// A buffer that has its place.
struct Resident {
  unsigned owner, region;
  Range bytes;

  bool operator==(const Resident &) const = default;
};
using Residents = llvm::SmallVector<Resident, 4>;

/// The free ranges of a region, in rising order, each aligned.
class Gaps {
public:
  explicit Gaps(int64_t bytes) : ranges{{0, bytes}} {}
  Gaps(int64_t bytes, unsigned region, llvm::ArrayRef<Resident> residents);

  void remove(Range taken);
  /// The lowest address at which `bytes` fit.
  std::optional<int64_t> find(int64_t bytes) const;
  std::pair<int64_t, int64_t> getTwoWidest() const;
  int64_t getWidest() const { return getTwoWidest().first; }
  /// The most bytes that fit twice.
  int64_t getWidestPair() const;

private:
  llvm::SmallVector<Range, 4> ranges;
};

/// One of the first-fit strategies.
struct Way {
  bool survivorsHigh, othersHigh, survivorsFirst;
  /// Whether the survivors go to the arena although SRAM is another region.
  bool spills;
};

/// Places the buffers that are born in `cascade` around the `live` ones, within
/// `budget` bytes of the region `sram`. Returns one resident for each occupant.
std::optional<Residents> place(const Graph &graph, const Cascade &cascade,
                               llvm::ArrayRef<Resident> live, Way way,
                               unsigned sram, int64_t budget);

/// What is alive after `cascade`, in order of owner as `live` is.
Residents getSurvivors(llvm::ArrayRef<Resident> live, const Cascade &cascade,
                       llvm::ArrayRef<Resident> placed);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_PLACEMENT_H
