//===- WeightCodec.h - The compressed form of weights ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns a list of weights in -255..255 into the bits that the NPU's decoder
// reads, and back. The order of the list is a Target's business.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_CODEC_WEIGHTCODEC_H
#define ETHOSU_LIB_BACKEND_COMMON_CODEC_WEIGHTCODEC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace ethosu::hw {

/// The result depends on `weights` alone, and is a multiple of 16 bytes.
std::vector<uint8_t> compressWeights(llvm::ArrayRef<int16_t> weights);

/// Refuses a stream that does not hold exactly `count` weights, or that Arm's
/// encoders could not have written.
llvm::Expected<std::vector<int16_t>>
decompressWeights(llvm::ArrayRef<uint8_t> stream, size_t count);

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_CODEC_WEIGHTCODEC_H
