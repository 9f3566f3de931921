//===- Fit.h - The parts of --ethosu-fit ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A family of ops is expanded in a file of its own. An expansion may emit any
// op that verifies, composite or of any size: that is fitted in its turn.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_FIT_FIT_H
#define ETHOSU_LIB_TRANSFORMS_FIT_FIT_H

#include "../Rewrite.h"

namespace ethosu::fit {

void populateElementwiseRewrites(RewriteSet &rewrites);
void populatePadRewrites(RewriteSet &rewrites);
void populateReduceRewrites(RewriteSet &rewrites);
void populateWindowRewrites(RewriteSet &rewrites);

//===----------------------------------------------------------------------===//
// Arithmetic in 32 bits
//===----------------------------------------------------------------------===//

/// `input` less its zero point, as int32.
mlir::Value widen(Emitter &emit, Operand input);

/// Combines int32 tensors into one, shifted right by `shift` with natural
/// rounding, and saturated.
mlir::Value combine(Emitter &emit, BinaryKind kind, mlir::Value lhs,
                    mlir::Value rhs, uint32_t shift = 0);
mlir::Value combine(Emitter &emit, BinaryKind kind, mlir::Value lhs,
                    int64_t rhs, uint32_t shift = 0);

/// Does to int32 `sums` what a convolution does to its own. `channels` has one
/// element, or one for each position on the last axis.
mlir::Value rescale(Emitter &emit, mlir::Value sums,
                    llvm::ArrayRef<hw::ChannelScale> channels,
                    const Output &output);

/// The scale that divides any sum of `count` values by `count` with natural
/// rounding, ties away from zero, if `count * magnitude` is small enough.
hw::Scale getAwayScale(int64_t count);

} // namespace ethosu::fit

#endif // ETHOSU_LIB_TRANSFORMS_FIT_FIT_H
