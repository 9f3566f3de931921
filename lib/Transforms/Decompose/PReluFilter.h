//===- PReluFilter.h - PReLU as a filter of two taps ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A PReLU is a weighted sum of its input and of that input's positive part. A
// depthwise convolution can take that sum, if some weights, bias and scale
// round as the PReLU does for all 256 inputs. This searches for them.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_DECOMPOSE_PRELUFILTER_H
#define ETHOSU_LIB_TRANSFORMS_DECOMPOSE_PRELUFILTER_H

#include "Transforms/Utils/OpUtils.h"

namespace ethosu::decompose {

struct PReluFilter {
  /// Nothing unless `op` has 8 bits and a constant slope for each channel, and
  /// every channel has an exact filter.
  static std::optional<PReluFilter> find(PReluOp op);
  /// `value` stands for the input of `op`.
  mlir::Value emit(Emitter &emit, PReluOp op, mlir::Value value) const;

  /// What scales each channel's positive part.
  std::vector<hw::ChannelScale> gains;
  /// For each channel, that of the input and that of its positive part.
  std::vector<int64_t> weights;
  std::vector<hw::ChannelScale> channels;
};

} // namespace ethosu::decompose

#endif // ETHOSU_LIB_TRANSFORMS_DECOMPOSE_PRELUFILTER_H
