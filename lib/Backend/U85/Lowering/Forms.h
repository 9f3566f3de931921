//===- Forms.h - The arithmetic that a U85 has ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fitting rewrites the ops that these questions rule out, and the passes after
// it ask them too, so as not to bring one back.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_LOWERING_FORMS_H
#define ETHOSU_LIB_BACKEND_U85_LOWERING_FORMS_H

#include "Dialect/EthosU/LayerOps.h"
#include "Transforms/Utils/Rewrite.h"

namespace ethosu::u85 {

/// Whether the output unit has the zero point of `output`, and its order of
/// activation and clamp.
bool fitsOutputUnit(const Output &output);

/// A gain as `scale(v << headroom, <multiplier, shift + headroom>)`.
struct InputScale {
  hw::Scale scale;
  /// Absent for natural rounding.
  std::optional<uint32_t> headroom;
};
/// What an addition or a subtraction does to its operands, if the NPU can.
std::optional<std::array<InputScale, 2>> getInputScales(ComputeOpInterface op);
/// The same as gains. They are 1 for any other op.
std::array<Gain, 2> getGains(mlir::Operation *op);

inline bool isUInt16(ethosu::Operand operand) {
  return getBits(operand.value) == 16 && operand.isUnsigned;
}

/// Whether the scale of `op` may have a multiplier. A product that can exceed
/// 32 bits is only shifted, and a sum that can is not scaled at all.
inline bool takesMultiplier(BinaryElementwiseOp op) {
  return getBits(op.getLhs()) < 32 &&
         !(op.getKind() == BinaryKind::Mul && isUInt16(getInput(op)));
}

/// Whether `op` runs on accumulators of 48 bits. Its multipliers then have 15,
/// and its rounding is natural.
bool hasWideAccumulators(mlir::Operation *op);

/// The same scales in that form, if they have one.
std::optional<std::vector<hw::ChannelScale>>
shorten(std::vector<hw::ChannelScale> channels, hw::Rounding rounding);

/// Whether `value` is given to an elementwise op in a register, not read from
/// memory.
bool isScalar(mlir::OpOperand &input);

/// Whether `op` can be one `sample` for each of its images.
bool canSample(ResizeOp op);
/// Whether the sizes of `op` suit a `row_product`.
bool canMultiplyRows(MatMulOp op, const hw::Limits &limits);

// The NPU keeps the low 32 bits of a scaled value, where the dialect saturates.

/// Whether what `op` computes could be given any zero point.
bool hasRoomForZeroPoint(ScaledOpInterface op, const OutputStage &stage);
/// Whether `op`, with these scales, would scale sums of more than 32 bits to a
/// value that may not fit 32. Nothing can make up for that.
bool mayWrapWideSums(ScaledOpInterface op,
                     llvm::ArrayRef<hw::ChannelScale> channels,
                     const Output &output);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_LOWERING_FORMS_H
