//===- RegionTracker.cpp - Which bytes hold a value -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RegionTracker.h"

#include "Violation.h"

using namespace ethosu;
using namespace ethosu::sim;
using llvm::Error;

ByteSet RegionTracker::TrackedRegion::read(const ByteSet &bytes) {
  ByteSet inherited = bytes - effects.written;
  ByteSet intact = inherited - effects.clobbered;
  intact -= intact - onEntry.defined;
  effects.required |= intact;
  return inherited - intact;
}

void RegionTracker::TrackedRegion::write(const ByteSet &bytes,
                                         const ByteSet &values) {
  ByteSet garbage = bytes - values;
  (effects.written |= values) -= garbage;
  (effects.clobbered -= values) |= garbage;
}

RegionTracker::RegionTracker(llvm::ArrayRef<RegionState> states,
                             int64_t onChipBytes) {
  for (auto [region, state] :
       llvm::zip(regions, states.take_front(hw::numRegions)))
    region.onEntry = state;
  regions.back().onEntry.size = onChipBytes;
}

Error RegionTracker::checkSize(const hw::FeatureMap &map) const {
  int64_t bytes = map.shape.getNumElements() * map.elementBytes;
  int64_t size = getSize(map.region);
  // The tiles of an input may alias each other.
  if (bytes > size * std::ssize(map.bases))
    return violation("bounds",
                     "a feature map of {0} bytes lies in region {1}, which "
                     "has {2} bytes",
                     bytes, map.region, size);
  return Error::success();
}

Error RegionTracker::checkBounds(const Footprint &footprint) const {
  for (const Access &access : footprint) {
    if (access.bytes.empty())
      continue;
    int64_t size = regions[access.region].onEntry.size;
    int64_t first = access.bytes.front(), last = access.bytes.back();
    if (first < 0 || last >= size)
      return violation("bounds", "the {0} reaches {1}, which has {2} bytes",
                       access.getName(),
                       access.describe(first < 0 ? first : last), size);
    if (access.isWrite() && access.region == hw::constantRegion)
      return violation("read-only", "the {0} is at {1}, among the constants",
                       access.getName(), access.describe(first));
  }
  return Error::success();
}

static Error reportUndefined(const Access &access, int64_t address,
                             const RegionEffects &effects) {
  bool isClobbered =
      effects.clobbered.findCommon(ByteSet(address, 1)).has_value();
  if (access.role == Role::Table)
    return violation("C7", "the table includes {0}, which {1}",
                     access.describe(address),
                     isClobbered ? "was overwritten and not loaded since"
                                 : "no DMA has loaded");
  return violation("undefined", "the {0} includes {1}, which {2}",
                   access.getName(), access.describe(address),
                   isClobbered ? "was overwritten with garbage, such as the "
                                 "unused lanes of a brick"
                               : "was never written");
}

Error RegionTracker::read(const Access &access) {
  TrackedRegion &region = regions[access.region];
  ByteSet undefined = region.read(access.bytes);
  if (undefined.empty())
    return Error::success();
  return reportUndefined(access, undefined.front(), region.effects);
}

void RegionTracker::write(const Access &access, const ByteSet &values) {
  regions[access.region].write(access.bytes, values);
}

void RegionTracker::writeSome(const Access &access) {
  // Only a byte that had a value is sure to have one afterwards.
  write(access, access.bytes - regions[access.region].read(access.bytes));
}

Error RegionTracker::copy(const Access &source, const Access &destination) {
  // A copy rounded up to whole bus words, or of whole bricks, takes some
  // undefined bytes along. They are an error only once they are used.
  TrackedRegion &from = regions[source.region];
  ByteSet values = source.bytes - from.read(source.bytes);
  if (values.empty())
    return reportUndefined(source, source.bytes.front(), from.effects);
  write(destination,
        values.getShifted(destination.bytes.front() - source.bytes.front()));
  return Error::success();
}

bool RegionTracker::merge(const RegionTracker &other) {
  bool hasChanged = false;
  for (auto [ours, region] : llvm::zip_equal(regions, other.regions)) {
    TrackedRegion theirs = region;
    RegionEffects before = ours.effects;
    // A byte that either way modifies has a value only if both leave it one.
    ByteSet modified = before.getModified();
    modified |= theirs.effects.getModified();
    ByteSet garbage = ours.read(modified);
    garbage |= theirs.read(modified);
    ours.write(modified, modified - garbage);
    ours.effects.required |= theirs.effects.required;
    hasChanged |= ours.effects != before;
  }
  return hasChanged;
}

StreamEffects RegionTracker::takeEffects() {
  StreamEffects result;
  for (auto [effects, region] : llvm::zip_first(result, regions))
    effects = std::move(region.effects);
  return result;
}
