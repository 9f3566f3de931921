//===- Decompose.h - Exact expansions for back ends to pick from ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A family of ops is expanded in a file of its own. An expansion may emit any
// op that verifies, composite or of any size: that is fitted in its turn.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_DECOMPOSE_DECOMPOSE_H
#define ETHOSU_LIB_TRANSFORMS_DECOMPOSE_DECOMPOSE_H

#include "Dialect/EthosU/Arithmetic.h"
#include "Transforms/Utils/Rewrite.h"

namespace ethosu::decompose {

void populateArgMaxPatterns(RewriteSet &patterns);
void populateElementwisePatterns(RewriteSet &patterns);
void populateExtentPatterns(RewriteSet &patterns);
void populateMatMulPatterns(RewriteSet &patterns);
void populatePadPatterns(RewriteSet &patterns);
void populateReducePatterns(RewriteSet &patterns);
void populateResizePatterns(RewriteSet &patterns);
void populateShufflePatterns(RewriteSet &patterns);
void populateSoftmaxPatterns(RewriteSet &patterns);
void populateTransposeConvPatterns(RewriteSet &patterns);
void populateWindowPatterns(RewriteSet &patterns);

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

} // namespace ethosu::decompose

#endif // ETHOSU_LIB_TRANSFORMS_DECOMPOSE_DECOMPOSE_H
