//===- Weights.h - The weight and scale streams ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_WEIGHTS_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_WEIGHTS_H

#include "U85Target.h"

namespace ethosu::u85 {

/// All that decides the order of one operation's weights in its streams.
struct WeightFormat {
  /// The format of the weights that the convolution `op` reads.
  static WeightFormat get(const U85Target &target, const KernelOperation &op);

  bool isDepthwise = false, isFast = false, isSparse = false;
  int64_t outputDepth = 0;
  /// 1 for a depthwise convolution.
  int64_t inputDepth = 0;
  /// Its strides are 1 unless they change the order of the taps.
  Window window;
  int64_t blockDepth = 0, microBlockDepth = 0;
  unsigned numDecoders = 1;

  /// The input channels that are in the input buffer at once, that the
  /// micro-blocks of a block go through together, and that one multiplication
  /// takes. Each is a multiple of the next.
  int64_t slabDepth = 1, passDepth = 1, laneDepth = 1;
  /// Taps come in groups, each filled with zeros to a number of slots.
  int64_t groupTaps = 1, groupSlots = 1;

  int64_t getNumWeights() const {
    return outputDepth * window.height * window.width * inputDepth;
  }
  unsigned getNumStreams() const { return isFast ? 1 : numDecoders; }
  /// The values in each stream, filler included.
  int64_t getStreamLength() const;
  auto operator<=>(const WeightFormat &) const = default;
};

/// The pieces of one size that a window is cut into.
struct SubKernels {
  int64_t taps, count;
};
llvm::SmallVector<SubKernels, 4> countSubKernels(const Window &window);

/// The input channels that one job of the reducing operation `op` reads.
int64_t getSlabDepth(const U85Target &target, const KernelOperation &op);

/// One stream for each standard decoder, or one for the fast decoder.
using WeightStreams = llvm::SmallVector<std::vector<uint8_t>, 4>;

/// `weights` is in OHWI order, without a zero point. Fails if they are not as
/// sparse as `format` says, or too varied for the fast decoder.
llvm::Expected<WeightStreams> encodeWeights(const WeightFormat &format,
                                            llvm::ArrayRef<int16_t> weights);
/// The inverse, which refuses whatever Arm's encoders could not have written.
llvm::Expected<std::vector<int16_t>>
decodeWeights(const WeightFormat &format,
              llvm::ArrayRef<llvm::ArrayRef<uint8_t>> streams);

/// The scale stream of `op`. A record has 80 bits, so with 48-bit accumulators
/// the bias leaves only 15 for the multiplier; otherwise that has 31.
std::vector<uint8_t> encodeScales(const KernelOperation &op,
                                  llvm::ArrayRef<ChannelScale> channels);
llvm::Expected<std::vector<ChannelScale>>
decodeScales(const KernelOperation &op, llvm::ArrayRef<uint8_t> stream);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_WEIGHTS_H
