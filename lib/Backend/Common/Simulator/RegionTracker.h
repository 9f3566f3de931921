//===- RegionTracker.h - Which bytes hold a value -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_REGIONTRACKER_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_REGIONTRACKER_H

#include "Access.h"
#include "EthosU/Simulator/Rules.h"

namespace ethosu::sim {

/// The regions and the NPU's own memory, part of the way through a stream.
class RegionTracker {
public:
  RegionTracker(llvm::ArrayRef<RegionState> states, int64_t onChipBytes);

  int64_t getSize(unsigned region) const {
    return regions[region].onEntry.size;
  }
  /// Refuses a feature map that cannot fit, before its bytes are enumerated.
  llvm::Error checkSize(const hw::FeatureMap &map) const;
  llvm::Error checkBounds(const Footprint &footprint) const;

  /// Notes a use of bytes, which must all hold a value.
  llvm::Error read(const Access &access);
  /// Notes a write to bytes, of which only `values` receive one.
  void write(const Access &access, const ByteSet &values);
  /// Notes that some of the bytes receive a value, and the rest are spared.
  void writeSome(const Access &access);
  /// Notes a copy of contiguous bytes, at least one of which holds a value.
  llvm::Error copy(const Access &source, const Access &destination);

  /// Makes this the state after either its own commands or those of `other`.
  /// Returns whether that has changed it.
  bool merge(const RegionTracker &other);

  StreamEffects takeEffects();

private:
  struct TrackedRegion {
    RegionState onEntry;
    RegionEffects effects;

    /// Notes a use of `bytes`, and returns those of them that hold no value.
    ByteSet read(const ByteSet &bytes);
    void write(const ByteSet &bytes, const ByteSet &values);
  };

  std::array<TrackedRegion, hw::numRegions + 1> regions;
};

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_REGIONTRACKER_H
