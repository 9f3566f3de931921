//===- ByteSlices.h - Weights that an NPU can write -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An uncompressed slice of 8-bit indices has one byte for each weight. So a
// table turns a tensor into the body of such a slice.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_CODEC_BYTESLICES_H
#define ETHOSU_LIB_BACKEND_COMMON_CODEC_BYTESLICES_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace ethosu::hw {

/// A byte holds one of the weights from this to 255 more.
constexpr int leastByteWeight = -127;
/// The most weights in one slice.
constexpr int64_t mostByteWeights = 32767;
/// A stream ends with at least one such byte, on a multiple of 16 bytes.
constexpr uint8_t terminatorByte = 0xFF;

uint8_t getWeightByte(int weight);

/// The start of a stream, or more of one, up to a slice of `count` bytes. The
/// header of that slice alone would end inside a byte, so other weights come
/// first: `weight`, within -127..127, where `isSet`, and otherwise zero. Their
/// number is a multiple of 8.
std::vector<uint8_t> openByteSlice(llvm::ArrayRef<bool> isSet, int weight,
                                   int64_t count);

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_CODEC_BYTESLICES_H
