//===- ProvenForms.h - Ops that need care to stay proven ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// --ethosu-fit rewrites the ops that would break a rule of
// docs/internals/extensions.md. The passes after it ask the same questions, so
// as not to bring one back.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_PROVENFORMS_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_PROVENFORMS_H

#include "Transforms/Utils/Rewrite.h"

namespace ethosu::u55 {

/// Whether `op` multiplies an operand by anything but 1 before it adds or
/// subtracts. Its result must then have at most 16 bits.
inline bool scalesOperands(BinaryElementwiseOp op) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  return scaling && (scaling.getMode() != hw::OperandScaling::Factors ||
                     scaling.getFirst() != 1 || scaling.getSecond() != 1);
}

/// Whether `op` multiplies anything by more than a shift. Nothing shows that
/// the NPU then writes 32 bits rightly, even through a table.
inline bool hasMultiplier(BinaryElementwiseOp op) {
  return scalesOperands(op) || op.getScale().multiplier != 1;
}

inline bool hasUnequalFactors(BinaryElementwiseOp op) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  return scaling && scaling.getMode() == hw::OperandScaling::Factors &&
         scaling.getFirst() != scaling.getSecond();
}

/// Whether the first operand of `op` must not be broadcast. The NPU would have
/// to reverse the operands, and nothing shows which factor each then gets.
inline bool needsWholeLhs(mlir::Operation *op) {
  auto binary = llvm::dyn_cast<BinaryElementwiseOp>(op);
  return binary && binary.getKind() == BinaryKind::Sub &&
         hasUnequalFactors(binary);
}

/// Whether an operand of the binary `op`, or its result with `output`, has 32
/// bits. The NPU then only shifts, and ignores the multiplier.
inline bool hasWideElements(mlir::Operation *op, const Output &output) {
  return getBits(op->getOperand(0)) == 32 ||
         output.stage.getClampedBits(output.bits) == 32;
}

/// Whether `op` is a pool whose result must have the type of its input.
inline bool needsOneType(mlir::Operation *op) {
  auto pool = llvm::dyn_cast<PoolingOp>(op);
  return pool && pool.getKind() != PoolingKind::ChannelSum;
}

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_PROVENFORMS_H
