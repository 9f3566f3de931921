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
#include "EthosU/Dialect/EthosU/Arithmetic.h"

namespace ethosu::fit {

void populateArgMaxRewrites(RewriteSet &rewrites);
void populateElementwiseRewrites(RewriteSet &rewrites);
void populateMatMulRewrites(RewriteSet &rewrites);
void populatePadRewrites(RewriteSet &rewrites);
void populateReduceRewrites(RewriteSet &rewrites);
void populateResizeRewrites(RewriteSet &rewrites);
void populateShuffleRewrites(RewriteSet &rewrites);
void populateSoftmaxRewrites(RewriteSet &rewrites);
void populateSumRewrites(RewriteSet &rewrites);
void populateTransposeConvRewrites(RewriteSet &rewrites);
void populateWindowRewrites(RewriteSet &rewrites);

/// A convolution that copies the `picks` of each window, counted in HWC order.
mlir::Value emitSelection(Emitter &emit, Operand input,
                          const WindowOptions &options,
                          llvm::ArrayRef<int64_t> picks);

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// Here and below, `shapes` are for each input of `op`, and last its result.
mlir::Value emitReshaped(Emitter &emit, ComputeOpInterface op,
                         llvm::ArrayRef<llvm::SmallVector<int64_t>> shapes);
/// Whether strides that serve `op` as it is could not express `shapes`.
bool forcesCopy(mlir::Operation *op,
                llvm::ArrayRef<llvm::SmallVector<int64_t>> shapes);

/// Reshapes or tiles an op on images that are too large; or else null.
mlir::Value fitExtents(ComputeOpInterface op, Rewriter &emit);
/// Gives an op on images a shape that wastes less of the NPU; or else null.
mlir::Value fillMicroBlocks(ComputeOpInterface op, Rewriter &emit);

/// Reports what keeps an ethosu op from running on the NPU as it is.
mlir::LogicalResult verifyNative(mlir::Operation *op, const hw::Limits &limits);

} // namespace ethosu::fit

#endif // ETHOSU_LIB_TRANSFORMS_FIT_FIT_H
