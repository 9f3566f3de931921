//===- Arithmetic.h - Arithmetic in 32 bits -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ARITHMETIC_H
#define ETHOSU_LIB_DIALECT_ETHOSU_ARITHMETIC_H

#include "ComputeOps.h"
#include "Emitter.h"

namespace ethosu {

/// What `output` stores for `value`. Any table must have an 8-bit index, and
/// there must be no tanh or sigmoid.
int64_t evaluate(int64_t value, hw::Scale scale, const Output &output);

/// The NPU is not known to subtract a zero point from 16-bit data.
inline bool hasWideZeroPoint(Operand input) {
  return getBits(input.value) == 16 && input.zeroPoint != 0;
}

/// How far an addition shifts its operands left before it rescales one of them.
inline unsigned getHeadroom(unsigned bits) { return bits == 8 ? 20 : 15; }

/// The registers of an addition's factors have 16 bits, but Arm's compiler is
/// not known to go higher.
constexpr int64_t largestFactor = 32768;
inline bool isProvenFactor(int64_t factor) {
  return 0 <= factor && factor <= largestFactor;
}

/// What operand `index` of `op` counts as, if less its zero point it is
/// `value`.
int64_t scaleOperand(BinaryElementwiseOp op, unsigned index, int64_t value);

/// An identity of a narrow input, as a binary op with a scalar.
mlir::Value emitScaled(Emitter &emit, Operand input, const Output &output,
                       hw::Scale scale);
/// `input` less its zero point, as int32.
mlir::Value widen(Emitter &emit, Operand input);

/// Combines int32 tensors into one, shifted right by `shift` with natural
/// rounding, and saturated.
mlir::Value combine(Emitter &emit, BinaryKind kind, mlir::Value lhs,
                    mlir::Value rhs, uint32_t shift = 0);
mlir::Value combine(Emitter &emit, BinaryKind kind, mlir::Value lhs,
                    int64_t rhs, uint32_t shift = 0);

/// -1 where the int32 `value` is negative, and 0 elsewhere.
mlir::Value getSigns(Emitter &emit, mlir::Value value);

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
mlir::Value rescale(Emitter &emit, mlir::Value sums,
                    llvm::ArrayRef<hw::ChannelScale> channels,
                    const Output &output);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ARITHMETIC_H
