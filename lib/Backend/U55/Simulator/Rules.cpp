//===- Rules.cpp - What a command stream must obey ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Stream.h"

#include "Backend/Common/Simulator/Violation.h"
#include "Disassembler.h"
#include "Hazards.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::Error;

namespace {

/// One region, part of the way through a stream.
struct TrackedRegion {
  RegionState onEntry;
  RegionEffects effects;

  /// Notes a use of `bytes`, and returns those of them that hold no value.
  ByteSet read(const ByteSet &bytes) {
    ByteSet inherited = bytes - effects.written;
    ByteSet intact = inherited - effects.clobbered;
    intact -= intact - onEntry.defined;
    effects.required |= intact;
    return inherited - intact;
  }

  /// Notes a write to `bytes`, of which only `values` receive one.
  void write(const ByteSet &bytes, const ByteSet &values) {
    ByteSet garbage = bytes - values;
    (effects.written |= values) -= garbage;
    (effects.clobbered -= values) |= garbage;
  }
};

/// Checks the commands of one stream in order.
class StreamChecker {
public:
  StreamChecker(const U55Target &target, llvm::ArrayRef<RegionState> states)
      : target(target), hazards(target) {
    for (auto [region, state] :
         llvm::zip(regions, states.take_front(hw::numRegions)))
      region.onEntry = state;
    regions[shramRegion].onEntry.size = target.getShramBytes();
  }

  Error check(const KernelOperation &op, size_t word);
  Error check(const Dma &dma, size_t word);
  Error check(const auto &wait, size_t word) {
    hazards.wait(wait);
    return Error::success();
  }

  StreamEffects takeEffects() {
    StreamEffects result;
    for (auto [effects, region] : llvm::zip_first(result, regions))
      effects = std::move(region.effects);
    return result;
  }

private:
  Error checkSizes(const KernelOperation &op) const;
  Error checkBounds(const Footprint &footprint) const;
  Error checkDefined(const Access &access);

  const U55Target &target;
  HazardTracker hazards;
  std::array<TrackedRegion, hw::numRegions + 1> regions;
};

} // namespace

/// Refuses a feature map that cannot fit, before its bytes are enumerated.
Error StreamChecker::checkSizes(const KernelOperation &op) const {
  for (const hw::FeatureMap *map : {&op.ifm, &op.ifm2, &op.ofm}) {
    if (map == &op.ifm2 && !op.hasIfm2Tensor())
      continue;
    int64_t bytes = map->shape.getNumElements() * map->elementBytes;
    int64_t size = regions[map->region].onEntry.size;
    // The tiles of an input may alias each other.
    if (bytes > size * std::ssize(map->bases))
      return violation("bounds",
                       "a feature map of {0} bytes lies in region {1}, which "
                       "has {2} bytes",
                       bytes, map->region, size);
  }
  return Error::success();
}

Error StreamChecker::checkBounds(const Footprint &footprint) const {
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

Error StreamChecker::checkDefined(const Access &access) {
  TrackedRegion &region = regions[access.region];
  ByteSet undefined = region.read(access.bytes);
  if (undefined.empty())
    return Error::success();
  return reportUndefined(access, undefined.front(), region.effects);
}

Error StreamChecker::check(const KernelOperation &op, size_t word) {
  if (Error error = target.verifyMeaning(op))
    return error;
  if (Error error = checkSizes(op))
    return error;
  Footprint footprint = getFootprint(target, op);
  if (Error error = checkBounds(footprint))
    return error;

  for (const Access &access : footprint) {
    if (access.role == Role::Ofm)
      regions[access.region].write(access.bytes,
                                   getBytes(op.ofm, {{}, op.ofm.shape}));
    else if (access.isWrite())
      regions[access.region].write(access.bytes, {});
    else if (Error error = checkDefined(access))
      return error;
  }
  return hazards.issue(op, std::move(footprint), word);
}

Error StreamChecker::check(const Dma &dma, size_t word) {
  if (Error error = target.verify(dma))
    return error;
  Footprint footprint = getFootprint(dma);
  if (Error error = checkBounds(footprint))
    return error;

  // A copy rounded up to whole bus words, or of whole bricks, takes some
  // undefined bytes along. They are an error only once they are used.
  const Access &source = getAccess(footprint, Role::Source);
  TrackedRegion &from = regions[source.region];
  ByteSet values = source.bytes - from.read(source.bytes);
  if (values.empty())
    return reportUndefined(source, dma.source.offset, from.effects);
  regions[dma.destination.region].write(
      getAccess(footprint, Role::Destination).bytes,
      values.getShifted(dma.destination.offset - dma.source.offset));
  return hazards.issue(dma, std::move(footprint), word);
}

llvm::Expected<StreamEffects>
u55::checkRules(const U55Target &target, const CommandList &stream,
                llvm::ArrayRef<RegionState> regions) {
  StreamChecker checker(target, regions);
  for (size_t index = 0; index < stream.commands.size(); ++index) {
    auto check = [&](const auto &command) {
      return checker.check(command, stream.positions[index]);
    };
    if (Error error = std::visit(check, stream.commands[index]))
      return blame(stream, index, std::move(error));
  }
  return checker.takeEffects();
}
