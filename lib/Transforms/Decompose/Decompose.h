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

#include "Dialect/EthosU/Folding.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Transforms/Utils/Rewrite.h"

namespace ethosu::decompose {

/// The largest magnitude of a weight, less its zero point, that any NPU takes.
constexpr int64_t maxWeight = 255;

/// From this size, a second table costs less than keeping an int32 tensor for a
/// second user, as a softmax keeps its exponentials until their sum is
/// inverted.
constexpr int64_t minElementsForTwoTables = 4096;

/// Bounds the search among forms: none is tried that cuts an op into more.
constexpr int64_t mostTiles = 256;

void populateArgMaxPatterns(RewriteSet &patterns);
void populateCastPatterns(RewriteSet &patterns);
void populateChannelFactorPatterns(RewriteSet &patterns);
void populateComparePatterns(RewriteSet &patterns);
void populateDividePatterns(RewriteSet &patterns);

void populateExtentPatterns(RewriteSet &patterns);
void populateGatherPatterns(RewriteSet &patterns);
void populateLogicPatterns(RewriteSet &patterns);
void populateLookupFusionPatterns(RewriteSet &patterns);
void populateLookupPatterns(RewriteSet &patterns);
void populateMatMulPatterns(RewriteSet &patterns);
void populateNarrowingPatterns(RewriteSet &patterns);
void populatePReluPatterns(RewriteSet &patterns);
void populatePadPatterns(RewriteSet &patterns);
void populateRankPatterns(RewriteSet &patterns);
void populateReducePatterns(RewriteSet &patterns);
void populateChannelSumPatterns(RewriteSet &patterns);
void populateRescalePatterns(RewriteSet &patterns);
void populateResizePatterns(RewriteSet &patterns);
void populateScaledAddPatterns(RewriteSet &patterns);
void populateSelectPatterns(RewriteSet &patterns);
void populateShallowInputPatterns(RewriteSet &patterns);
void populateShufflePatterns(RewriteSet &patterns);
void populateSoftmaxPatterns(RewriteSet &patterns);
void populateTransposeConvPatterns(RewriteSet &patterns);
void populateTwoSidedBroadcastPatterns(RewriteSet &patterns);
void populateWindowPatterns(RewriteSet &patterns);
void populateWrappingPatterns(RewriteSet &patterns);

// For a back end that expands only some of these ops.
mlir::Value expandCast(ethosu::CastOp op, Rewriter &emit);
mlir::Value expandLookup(LookupOp op, Rewriter &emit);
mlir::Value expandRescale(RescaleOp op, Rewriter &emit);

/// The NPU is not known to subtract a zero point from 16-bit data.
inline bool hasWideZeroPoint(Operand input) {
  return getBits(input.value) == 16 && input.zeroPoint != 0;
}

/// An int32 constant that broadcasts along the last axis.
mlir::Value getChannelConstant(Emitter &emit, llvm::ArrayRef<int64_t> values);

/// A multiplication has one shift. This adds up what `scale` gives for each
/// shift of `channels`, with multipliers of zero for the other channels.
mlir::Value scaleByShifts(
    Emitter &emit, llvm::ArrayRef<hw::ChannelScale> channels,
    const Output &output,
    llvm::function_ref<mlir::Value(llvm::ArrayRef<int64_t> multipliers,
                                   uint32_t shift, const Output &)>
        scale);

/// Does to int32 `sums` what a convolution does to its own. `channels` has one
/// element, or one for each position on the last axis.
mlir::Value emitRescale(Emitter &emit, mlir::Value sums,
                        llvm::ArrayRef<hw::ChannelScale> channels,
                        const Output &output);

/// If `op` flips every bit of one operand, the other, which is all ones.
mlir::Value findOnes(LogicOp op);

/// Whether a table of int16 has a step beyond int16, which no NPU's can hold.
bool isSteep(llvm::ArrayRef<int64_t> entries);

/// The low `bits` of a wider tensor.
mlir::Value takeLowBits(Emitter &emit, mlir::Value value, unsigned bits);
/// A tensor of twice the width, from its halves.
mlir::Value joinHalves(Emitter &emit, mlir::Value low, mlir::Value high);

/// The sum or difference of the inputs of `op`, each brought to int32 by
/// itself.
mlir::Value emitWideSum(Emitter &emit, ComputeOpInterface op, BinaryKind kind,
                        std::array<Gain, 2> gains, hw::Scale scale);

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
