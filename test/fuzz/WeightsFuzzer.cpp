//===- WeightsFuzzer.cpp - Decodes weight streams -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Codec/WeightCodec.h"
#include "Fuzzer.h"

using namespace ethosu;
using namespace llvm;

static void encodeAndDecode(ArrayRef<int16_t> weights) {
  auto again =
      hw::decompressWeights(hw::compressWeights(weights), weights.size());
  fuzz::require(again && ArrayRef(*again) == weights,
                "weights change when they are encoded");
}

static std::vector<int16_t> takeAsWeights(ArrayRef<uint8_t> bytes) {
  const auto *first = reinterpret_cast<const int8_t *>(bytes.data());
  return {first, first + bytes.size()};
}

/// The input is a stream, and the number of its weights. One that is no stream
/// still serves as a few weights.
Error fuzz::read(ArrayRef<uint8_t> input) {
  size_t count = takeNumber(input);
  auto weights = hw::decompressWeights(input, count);
  encodeAndDecode(weights ? *weights : takeAsWeights(input.take_front(64)));
  return weights.takeError();
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/// Chance alone writes few whole streams, so now and then the bytes of an input
/// are taken as weights, and encoded.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t most, unsigned seed) {
  if (seed % 256 || !size)
    return LLVMFuzzerMutate(data, size, most);
  std::vector<uint8_t> input = hw::compressWeights(takeAsWeights({data, size}));
  input.insert(input.end(), {uint8_t(size), uint8_t(size >> 8)});
  return std::copy_n(input.begin(), std::min(input.size(), most), data) - data;
}
// NOLINTEND(readability-identifier-naming)
