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

/// The number that a type makes of the low bits of `value`.
inline int64_t wrap(int64_t value, unsigned bits, bool isUnsigned = false) {
  return isUnsigned ? value & llvm::maxUIntN(bits)
                    : llvm::SignExtend64(value, bits);
}

inline bool isOne(hw::Scale scale) {
  return scale.multiplier == uint64_t(1) << scale.shift;
}

/// `value * scale`, saturated only far beyond any result.
int64_t applyScale(int64_t value, hw::Scale scale, hw::Rounding rounding);

/// Whether `output` has no tanh or sigmoid, and no table that interpolates.
inline bool canEvaluate(const Output &output) {
  return output.stage.activation == hw::Activation::None ||
         (output.stage.table && output.bits != 16);
}

/// What `output` stores for `value`, if it can be evaluated.
int64_t evaluate(int64_t value, hw::Scale scale, const Output &output);

/// Whether sums that get these scales may take 48 bits, and not just 32.
bool allowsWideSums(llvm::ArrayRef<hw::ChannelScale> channels,
                    const Output &output);

/// How far an addition shifts its operands left before it rescales one of them.
inline unsigned getHeadroom(unsigned bits) { return bits == 8 ? 20 : 15; }

/// What the operand scaling of `op`, if any, does to operand `index`.
Gain getGain(BinaryElementwiseOp op, unsigned index);

/// `input` less its zero point, as int32.
mlir::Value widen(Emitter &emit, Operand input);

/// Combines int32 tensors into one, shifted right by `shift` with natural
/// rounding, and saturated.
mlir::Value combine(Emitter &emit, BinaryKind kind, mlir::Value lhs,
                    mlir::Value rhs, uint32_t shift = 0);
mlir::Value combine(Emitter &emit, BinaryKind kind, mlir::Value lhs,
                    int64_t rhs, uint32_t shift = 0);

/// Gives `ethosu.no_overflow` to the op that makes `result`, and returns that.
mlir::Value assumeNoOverflow(mlir::Value result);
bool hasNoOverflow(mlir::Operation *op);

/// `combine`, for numbers that are known to stay within int32.
inline mlir::Value combineInRange(Emitter &emit, BinaryKind kind,
                                  mlir::Value lhs, auto rhs,
                                  uint32_t shift = 0) {
  return assumeNoOverflow(combine(emit, kind, lhs, rhs, shift));
}

/// Adds tensors of 64 bits, 16 at a time.
mlir::Value addLong(Emitter &emit, mlir::Value lhs, mlir::Value rhs);

/// Whether an int32 stays one after any of these scales and the zero point.
bool keepsWithinInt32(llvm::ArrayRef<hw::ChannelScale> channels,
                      const OutputStage &stage);

/// -1 where the int32 `value` is negative, and 0 elsewhere.
mlir::Value getSigns(Emitter &emit, mlir::Value value);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ARITHMETIC_H
