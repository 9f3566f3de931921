//===- FeatureMaps.cpp - Between memory and dense arrays ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FeatureMaps.h"

#include "EthosU/Simulator/Program.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::sim;
namespace endian = llvm::support::endian;

/// Calls `visit` with a zero of the element type of `map`.
static void visitElementType(const hw::FeatureMap &map, auto visit) {
  if (map.elementBytes == 1)
    map.isSigned ? visit(int8_t(0)) : visit(uint8_t(0));
  else if (map.elementBytes == 2)
    map.isSigned ? visit(int16_t(0)) : visit(uint16_t(0));
  else
    map.elementBytes == 4 ? visit(int32_t(0)) : visit(int64_t(0));
}

/// Calls `visit(address, index, count)` for runs of channels that cover row
/// `y`. `index` counts elements from the start of a dense row.
static void forEachRun(const hw::FeatureMap &map, int64_t y, auto visit) {
  int64_t depth = map.shape.depth;
  int64_t runDepth = map.layout == hw::Layout::NHWC ? depth : hw::brickDepth;
  for (int64_t x = 0; x < map.shape.width; ++x) {
    int64_t address = map.getAddress(y, x, 0);
    for (int64_t c = 0; c < depth; c += runDepth, address += map.strideC)
      visit(address, x * depth + c, std::min(runDepth, depth - c));
  }
}

IntRange sim::getElementRange(const hw::FeatureMap &map) {
  return IntRange::get(8 * map.elementBytes, !map.isSigned);
}

template <typename Element, typename Value>
static void loadRun(const uint8_t *__restrict from, Value *__restrict to,
                    int64_t count, int32_t zeroPoint) {
  for (int64_t i = 0; i < count; ++i)
    to[i] = endian::read<Element, llvm::endianness::little>(
                from + i * sizeof(Element)) -
            zeroPoint;
}

template <typename Element>
static void storeRun(const int64_t *__restrict from, uint8_t *__restrict to,
                     int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    endian::write<Element, llvm::endianness::little>(to + i * sizeof(Element),
                                                     from[i]);
}

template <typename Value>
static Image<Value> upscaleImage(const Image<Value> &stored,
                                 hw::Upscale upscale) {
  auto [height, width, depth] = stored.shape;
  Image<Value> image({2 * height, 2 * width, depth});
  int64_t step = upscale == hw::Upscale::Zeros ? 2 : 1;
  for (int64_t y = 0; y < 2 * height; y += step)
    for (int64_t x = 0; x < 2 * width; x += step)
      std::copy_n(stored.getPixel(y / 2, x / 2), depth, image.getPixel(y, x));
  return image;
}

template <typename Value>
Image<Value> sim::loadImage(const AddressSpace &memory,
                            const hw::FeatureMap &map, hw::Upscale upscale) {
  Image<Value> image(map.shape);
  const uint8_t *base = memory[map.region];
  visitElementType(map, [&]<typename Element>(Element) {
    for (int64_t y = 0; y < map.shape.height; ++y) {
      Value *row = image.getPixel(y, 0);
      forEachRun(map, y, [&](int64_t address, int64_t index, int64_t count) {
        loadRun<Element>(base + address, row + index, count, map.zeroPoint);
      });
    }
  });
  if (upscale == hw::Upscale::None)
    return image;
  return upscaleImage(image, upscale);
}

template Image<int16_t> sim::loadImage(const AddressSpace &,
                                       const hw::FeatureMap &, hw::Upscale);
template Image<int32_t> sim::loadImage(const AddressSpace &,
                                       const hw::FeatureMap &, hw::Upscale);
template Image<int64_t> sim::loadImage(const AddressSpace &,
                                       const hw::FeatureMap &, hw::Upscale);

void sim::storeRow(const AddressSpace &memory, const hw::FeatureMap &map,
                   int64_t y, llvm::ArrayRef<int64_t> values) {
  uint8_t *base = memory[map.region];
  visitElementType(map, [&]<typename Element>(Element) {
    forEachRun(map, y, [&](int64_t address, int64_t index, int64_t count) {
      storeRun<Element>(&values[index], base + address, count);
    });
  });
}

void sim::spoilUnusedLanes(const AddressSpace &memory,
                           const hw::FeatureMap &map) {
  int64_t depth = map.shape.depth;
  int64_t numUnused = llvm::alignTo(depth, hw::brickDepth) - depth;
  if (map.layout != hw::Layout::NHCWB16 || numUnused == 0)
    return;
  for (int64_t y = 0; y < map.shape.height; ++y)
    for (int64_t x = 0; x < map.shape.width; ++x)
      std::fill_n(memory[map.region] + map.getAddress(y, x, depth),
                  numUnused * map.elementBytes, 0xA5);
}

void sim::broadcastRow(const Image<int32_t> &image, int64_t y, hw::Shape shape,
                       llvm::MutableArrayRef<int64_t> row) {
  for (int64_t x = 0; x < shape.width; ++x) {
    const int32_t *pixel = image.getPixel(image.shape.height == 1 ? 0 : y,
                                          image.shape.width == 1 ? 0 : x);
    if (image.shape.depth == 1)
      std::fill_n(&row[x * shape.depth], shape.depth, *pixel);
    else
      std::copy_n(pixel, shape.depth, &row[x * shape.depth]);
  }
}

template <typename Bits>
static void addRun(const uint8_t *__restrict from, uint32_t *__restrict to,
                   int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    to[i] = (to[i] + endian::read<Bits, llvm::endianness::little>(
                         from + i * sizeof(Bits))) *
            historyFactor;
}

void sim::addToHistories(const AddressSpace &memory, const hw::FeatureMap &map,
                         llvm::MutableArrayRef<uint32_t> histories) {
  const uint8_t *base = memory[map.region];
  visitElementType(map, [&]<typename Element>(Element) {
    for (int64_t y = 0; y < map.shape.height; ++y) {
      uint32_t *row = &histories[y * map.shape.width * map.shape.depth];
      forEachRun(map, y, [&](int64_t address, int64_t index, int64_t count) {
        addRun<std::make_unsigned_t<Element>>(base + address, row + index,
                                              count);
      });
    }
  });
}
