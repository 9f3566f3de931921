//===- WeightsFuzzer.cpp - Decodes weight streams -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Hardware/WeightCodec.h"
#include "Fuzzer.h"

using namespace ethosu;
using namespace llvm;

/// The input is a stream, and the number of its weights.
Error fuzz::read(ArrayRef<uint8_t> input) {
  size_t count = takeNumber(input);
  auto weights = hw::decompressWeights(input, count);
  if (!weights)
    return weights.takeError();
  auto again = hw::decompressWeights(hw::compressWeights(*weights), count);
  require(again && *again == *weights, "weights change when they are encoded");
  return Error::success();
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/// Chance alone writes few whole streams, so now and then the bytes of an input
/// are taken as weights, and encoded.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t most, unsigned seed) {
  if (seed % 256 || !size)
    return LLVMFuzzerMutate(data, size, most);
  const auto *weights = reinterpret_cast<int8_t *>(data);
  std::vector<uint8_t> input =
      hw::compressWeights(std::vector<int16_t>(weights, weights + size));
  input.insert(input.end(), {uint8_t(size), uint8_t(size >> 8)});
  return std::copy_n(input.begin(), std::min(input.size(), most), data) - data;
}
// NOLINTEND(readability-identifier-naming)
