//===- RegisterFile.cpp - Command words and registers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RegisterFile.h"

using namespace llvm;
using namespace ethosu::hw;
using namespace ethosu::hw::encoding;

//===----------------------------------------------------------------------===//
// RegisterFile
//===----------------------------------------------------------------------===//

void RegisterFile::mapConstant(Field field, uint64_t value) {
  if (uint64_t bits = exchange(field, value); bits != value)
    refuse(field, bits);
}

void RegisterFile::mapSigned(Field field, int64_t &value) {
  value = SignExtend64(exchange(field, value), field.width);
}

void RegisterFile::mapElement(unsigned reg, int32_t &value, bool isSigned) {
  uint64_t bits = exchange({reg, 0, 16}, value);
  value = isSigned ? SignExtend32<16>(bits) : bits;
}

void RegisterFile::mapPlace(FeatureMap &place, unsigned precision,
                            unsigned first, unsigned strideWidth) {
  // The distances from `first`.
  enum {
    Width0,
    Height0,
    Height1,
    Region,
    Base0,
    StrideX = 8,
    StrideY,
    StrideC
  };
  mapChoice({precision, 6, 2}, place.layout, Layout::NHCWB16);
  map(first + Region, place.region);
  for (unsigned tile = 0; tile < place.bases.size(); ++tile)
    map(first + Base0 + tile, place.bases[tile]);
  map(first + Width0, place.width0, 1);
  map(first + Height0, place.height0, 1);
  map(first + Height1, place.height1, 1);

  auto mapStride = [&](unsigned reg, int64_t &stride) {
    stride = SignExtend64(exchange(first + reg, stride), strideWidth);
  };
  mapStride(StrideY, place.strideY);
  // Each layout fixes one of the other two.
  if (place.layout == Layout::NHWC) {
    mapStride(StrideX, place.strideX);
    place.strideC = place.elementBytes;
    refresh(first + StrideC, place.strideC);
  } else {
    mapStride(StrideC, place.strideC);
    place.strideX = brickDepth * place.elementBytes;
    refresh(first + StrideX, place.strideX);
  }
}

void RegisterFile::mapPadding(Padding &padding, unsigned first) {
  map(first, padding.top);
  map(first + 1, padding.left);
  map(first + 3, padding.bottom);
  map(first + 2, padding.right);
}

void RegisterFile::mapWindow(Window &window, Traversal &traversal,
                             unsigned first) {
  unsigned flags = first + 2;
  // `bit` is 0 for the width, and 1 for the height.
  auto mapAxis = [&](int64_t &taps, int64_t &stride, int64_t &dilation,
                     unsigned bit, unsigned highBit) {
    uint64_t low = exchange({flags, bit, 1}, stride - 1);
    uint64_t high = exchange({flags, highBit, 1}, (stride - 1) / 2);
    stride = 2 * high + low + 1;
    map({flags, 3 + bit, 1}, dilation, 1);
    int64_t span = exchange(first + bit, (taps - 1) * dilation);
    if (span % dilation)
      refuse(first + bit, span);
    taps = span / dilation + 1;
  };
  mapAxis(window.width, window.strideX, window.dilationX, 0, 6);
  mapAxis(window.height, window.strideY, window.dilationY, 1, 9);
  map({flags, 2, 1}, traversal);
  // Sub-kernels of 4x4 taps.
  mapConstant({flags, 5, 1}, 0);
}

//===----------------------------------------------------------------------===//
// RegisterWriter
//===----------------------------------------------------------------------===//

uint64_t RegisterWriter::exchange(Field field, uint64_t value) {
  value &= maskTrailingOnes<uint64_t>(field.width);
  refresh(field.reg, value << field.first);
  return value;
}

void RegisterWriter::write(unsigned reg, uint64_t value) {
  if (std::exchange(current[reg], value) == value)
    return;
  uint32_t code = registers[reg].code;
  if (code & longCommand)
    words.insert(words.end(), {makeWord(code, Hi_32(value)), Lo_32(value)});
  else
    words.push_back(makeWord(code, value));
}

void RegisterWriter::flush() {
  for (unsigned reg = 0; reg < wanted.size(); ++reg)
    if (std::optional<uint64_t> value = std::exchange(wanted[reg], {}))
      write(reg, *value);
}

//===----------------------------------------------------------------------===//
// RegisterReader
//===----------------------------------------------------------------------===//

uint64_t RegisterReader::exchange(Field field, uint64_t) {
  check.require(values[field.reg].has_value(),
                "the operation reads {0}, which was never written",
                registers[field.reg].name);
  return values[field.reg].value_or(0) >> field.first &
         maskTrailingOnes<uint64_t>(field.width);
}

void RegisterReader::refuse(Field field, uint64_t value) {
  check.require(false,
                "{0} holds {1} from bit {2}, which is reserved or unproven",
                registers[field.reg].name, value, field.first);
}

void RegisterReader::write(unsigned reg, uint64_t value, uint64_t bits) {
  check.require(!(value & ~bits), "{0:x} sets reserved bits of {1}", value,
                registers[reg].name);
  values[reg] = value;
}
