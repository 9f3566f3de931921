//===- Simplify.h - The parts of --ethosu-simplify ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "Dialect/EthosU/Folding.h"
#include "Transforms/Utils/Bounds.h"
#include "Transforms/Utils/Rewrite.h"

namespace ethosu::simplify {

// For ops on 32 bits that do the work of narrow ones, in the order of their
// use.
void populateWidthPatterns(RewriteSet &patterns);
void populateRangePatterns(RewriteSet &patterns);
void populateGainPatterns(RewriteSet &patterns);
void populateWideOperandPatterns(RewriteSet &patterns);
void populateRescalePatterns(RewriteSet &patterns);
void populatePReluPatterns(RewriteSet &patterns);
void populateGroupPatterns(RewriteSet &patterns);
void populateWideChainPatterns(RewriteSet &patterns);

// For any ops.
void populateChainPatterns(RewriteSet &patterns);
void populateChannelPatterns(RewriteSet &patterns);
void populateIdentityPatterns(RewriteSet &patterns);
void populateMovementPatterns(RewriteSet &patterns);
void populatePadPatterns(RewriteSet &patterns);

/// For fitting, since these choose by cycles.
void populateLoneOpPatterns(RewriteSet &patterns);

/// The value of `op` without that op, for a back end that refuses it: as a
/// table, or as part of the op that makes its sums. Otherwise null.
mlir::Value absorb(mlir::Operation *op, Rewriter &emit);
mlir::Value fuseIntoSums(ScaledOpInterface op, Rewriter &emit);

/// Whether `op` only gives a narrow tensor 32 bits, less its zero point.
bool isWidening(mlir::Operation *op);
/// The zero point with which a type can hold `bounds`, if there is one.
std::optional<int32_t> findZeroPoint(const Bounds &bounds, unsigned bits,
                                     bool isUnsigned = false);

/// How many bytes the views of computed tensors read out of order.
int64_t countReorderedBytes(mlir::ModuleOp module);

/// Returns whether it changed anything. The views that it leaves need folding.
bool cancelTransposes(mlir::ModuleOp module, const RewriteSet &patterns);
constexpr llvm::StringLiteral transposeName = "cancel-transposes";

} // namespace ethosu::simplify

#endif // ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
