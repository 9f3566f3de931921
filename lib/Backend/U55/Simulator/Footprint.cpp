//===- Footprint.cpp - The bytes that a command touches -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::u55;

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

ByteSet u55::getBytes(const hw::FeatureMap &map, const hw::Box &box) {
  int64_t left = box.origin.width, right = left + box.size.width;
  std::vector<ByteRange> ranges;
  for (int64_t row = 0; row < box.size.height; ++row) {
    int64_t y = box.origin.height + row;
    addRow(ranges, map, box, y, left, std::min(right, map.width0));
    addRow(ranges, map, box, y, std::max(left, map.width0), right);
  }
  return ByteSet(std::move(ranges));
}

ByteSet u55::getClobberedBytes(const hw::FeatureMap &map, hw::Box box) {
  if (map.layout == hw::Layout::NHCWB16 &&
      box.origin.depth + box.size.depth == map.shape.depth)
    box.size.depth =
        llvm::alignTo(map.shape.depth, brickDepth) - box.origin.depth;
  return getBytes(map, box);
}

hw::Span u55::getTableSpan(const U55Target &target, const KernelOperation &op) {
  TableMemory memory = target.getTableMemory();
  return {shramRegion, memory.offset + op.tableSlot * memory.slotBytes,
          op.getTableBytes()};
}

llvm::StringRef Access::getName() const {
  static constexpr llvm::StringLiteral names[] = {
      "IFM",    "IFM2", "weight stream", "scale stream", "table",
      "source", "OFM",  "block buffer",  "destination"};
  return names[llvm::to_underlying(role)];
}

std::string Access::describe(int64_t address) const {
  if (region == shramRegion)
    return llvm::formatv("byte {0} of SHRAM", address);
  return llvm::formatv("byte {0} of region {1}", address, region);
}

static Access makeAccess(Role role, const hw::Span &span) {
  return {role, span.region, ByteSet(span.offset, span.length)};
}

static Access makeAccess(Role role, const hw::FeatureMap &map) {
  hw::Box whole{{}, map.shape};
  return {role, map.region,
          role == Role::Ofm ? getClobberedBytes(map, whole)
                            : getBytes(map, whole)};
}

Footprint u55::getFootprint(const U55Target &target,
                            const KernelOperation &op) {
  Footprint footprint;
  footprint.push_back(makeAccess(Role::Ifm, op.ifm));
  if (op.hasIfm2Tensor())
    footprint.push_back(makeAccess(Role::Ifm2, op.ifm2));
  for (const hw::Span &stream : op.weights)
    footprint.push_back(makeAccess(Role::Weights, stream));
  for (const hw::Span &stream : op.scales)
    footprint.push_back(makeAccess(Role::Scales, stream));

  TableMemory tables = target.getTableMemory();
  int64_t buffersEnd = tables.offset;
  if (op.activation == hw::Activation::Table)
    footprint.push_back(makeAccess(Role::Table, getTableSpan(target, op)));
  else if (!tables.isReserved)
    buffersEnd += tables.numSlots * tables.slotBytes;

  footprint.push_back(makeAccess(Role::Ofm, op.ofm));
  footprint.push_back({Role::Buffers, shramRegion, ByteSet(0, buffersEnd)});
  return footprint;
}

Footprint u55::getFootprint(const Dma &dma) {
  return {makeAccess(Role::Source, dma.source),
          makeAccess(Role::Destination, dma.destination)};
}

const Access &u55::getAccess(const Footprint &footprint, Role role) {
  return *llvm::find_if(
      footprint, [&](const Access &access) { return access.role == role; });
}
