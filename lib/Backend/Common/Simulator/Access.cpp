//===- Access.cpp - The bytes that a command touches ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Access.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::sim;
using hw::brickDepth;

/// Adds `count` runs of `length` bytes that lie `pitch` apart.
static void addRuns(std::vector<ByteRange> &ranges, int64_t address,
                    int64_t length, int64_t count, int64_t pitch) {
  if (pitch == length) {
    ranges.push_back({address, address + count * length});
    return;
  }
  for (int64_t i = 0; i < count; ++i, address += pitch)
    ranges.push_back({address, address + length});
}

/// Adds the part of row `y` of `box` in columns `left` to `right`, which lie in
/// one tile.
static void addRow(std::vector<ByteRange> &ranges, const hw::FeatureMap &map,
                   const hw::Box &box, int64_t y, int64_t left, int64_t right) {
  if (left >= right)
    return;
  bool isBricked = map.layout == hw::Layout::NHCWB16;
  int64_t pitch = isBricked ? brickDepth * map.elementBytes : map.strideX;
  int64_t end = box.origin.depth + box.size.depth;
  for (int64_t c = box.origin.depth, next; c < end; c = next) {
    next = isBricked ? std::min(end, c - c % brickDepth + brickDepth) : end;
    addRuns(ranges, map.getAddress(y, left, c), (next - c) * map.elementBytes,
            right - left, pitch);
  }
}

ByteSet sim::getBytes(const hw::FeatureMap &map, const hw::Box &box) {
  int64_t left = box.origin.width, right = left + box.size.width;
  std::vector<ByteRange> ranges;
  for (int64_t row = 0; row < box.size.height; ++row) {
    int64_t y = box.origin.height + row;
    addRow(ranges, map, box, y, left, std::min(right, map.width0));
    addRow(ranges, map, box, y, std::max(left, map.width0), right);
  }
  return ByteSet(std::move(ranges));
}

ByteSet sim::getClobberedBytes(const hw::FeatureMap &map, hw::Box box) {
  if (map.layout == hw::Layout::NHCWB16 &&
      box.origin.depth + box.size.depth == map.shape.depth)
    box.size.depth =
        llvm::alignTo(map.shape.depth, brickDepth) - box.origin.depth;
  return getBytes(map, box);
}

bool sim::haveSameAddresses(const hw::FeatureMap &lhs,
                            const hw::FeatureMap &rhs) {
  if (lhs.shape != rhs.shape || lhs.elementBytes != rhs.elementBytes ||
      lhs.layout != rhs.layout)
    return false;
  // The first and the last channel fix the addresses of those between.
  for (int64_t y = 0; y < lhs.shape.height; ++y)
    for (int64_t x = 0; x < lhs.shape.width; ++x)
      for (int64_t c : {int64_t(0), lhs.shape.depth - 1})
        if (lhs.getAddress(y, x, c) != rhs.getAddress(y, x, c))
          return false;
  return true;
}

llvm::StringRef Access::getName() const {
  static constexpr llvm::StringLiteral names[] = {
      "IFM",    "IFM2",       "weight stream", "scale stream", "table",
      "source", "index list", "OFM",           "block buffer", "destination"};
  return names[llvm::to_underlying(role)];
}

std::string Access::describe(int64_t address) const {
  if (region == hw::numRegions)
    return llvm::formatv("byte {0} of {1}", address, memoryName);
  return llvm::formatv("byte {0} of region {1}", address, region);
}

Access sim::makeAccess(Role role, const hw::Span &span,
                       llvm::StringRef memoryName) {
  return {role, span.region, ByteSet(span.offset, span.length), memoryName};
}

Access sim::makeAccess(Role role, const hw::FeatureMap &map) {
  hw::Box whole{{}, map.shape};
  return {role, map.region,
          role == Role::Ofm ? getClobberedBytes(map, whole)
                            : getBytes(map, whole)};
}

const Access &sim::getAccess(const Footprint &footprint, Role role) {
  return *llvm::find_if(
      footprint, [&](const Access &access) { return access.role == role; });
}
