//===- Sums.cpp - Fit the operand scaling of additions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An addition or a subtraction cannot scale its operands if its result has 32
// bits, and a subtraction cannot have unequal factors if its first operand is
// the one that is broadcast. docs/internals/extensions.md says why.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "ProvenForms.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/WindowCall.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::decompose;

static Value emitInInt32(Emitter &emit, BinaryElementwiseOp op) {
  return emitWideSum(emit, op, op.getKind(), {getGain(op, 0), getGain(op, 1)},
                     op.getScale());
}

/// The most that the sum of `op`, which has factors, can be away from 0.
static int64_t getMagnitude(BinaryElementwiseOp op) {
  OperandScalingAttr factors = op.getOperandScalingAttr();
  Operand lhs = getInput(op, 0), rhs = getInput(op, 1);
  return getRange(lhs).getMagnitude(lhs.zeroPoint) * factors.getFirst() +
         getRange(rhs).getMagnitude(rhs.zeroPoint) * factors.getSecond();
}

static Value fitWideResult(BinaryElementwiseOp op, Rewriter &emit) {
  if (getBits(op) != 32 ||
      !(op.getOutput().table ? hasMultiplier(op) : scalesOperands(op)))
    return {};
  Operand lhs = getInput(op, 0), rhs = getInput(op, 1);
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  Output output = getOutput(op);
  auto emitNarrow = [&](const Output &narrow) {
    return emit.binary(op.getKind(), lhs, rhs, narrow, op.getScale(), scaling);
  };
  // Only the entries of a table are wide. Its index has 8 bits.
  if (output.stage.table) {
    Output index{8, output.stage}, lookUp = Output::getPlain(32);
    index.stage.activation = hw::Activation::None;
    lookUp.stage.setTable(std::exchange(index.stage.table, nullptr));
    return emit.identity(emitNarrow(index), lookUp);
  }
  if (scaling.getMode() != hw::OperandScaling::Factors)
    return emitInInt32(emit, op);
  if (getMagnitude(op) >> op.getScale().shift < INT16_MAX)
    return widen(emit, emitNarrow({16, {.rounding = output.stage.rounding}}));
  if (hasUnequalFactors(op))
    return emitInInt32(emit, op);
  Output plain = Output::getPlain(getBits(lhs.value) == 8 ? 16 : 32);
  return emit.identity(emit.binary(op.getKind(), lhs, rhs, plain), output,
                       {scaling.getFirst(), op.getScale().shift});
}

static Value fitReversedFactors(BinaryElementwiseOp op, Rewriter &emit) {
  if (!needsWholeLhs(op) || getShape(op.getLhs()) == getShape(op))
    return {};
  Operand rhs = getInput(op, 1);
  if (getBits(rhs.value) != 8)
    return emitInInt32(emit, op);
  // The complement of a byte, read with the complement of its zero point, is
  // its negative. An addition takes its operands in either order.
  IntRange range = getRange(rhs);
  Operand raw(rhs.value, 0, rhs.isUnsigned);
  Operand negated(emit.binary(BinaryKind::Sub,
                              raw.with(emit.scalar(raw.value, -1)), raw,
                              getOutputLike(raw)),
                  range.min + range.max - rhs.zeroPoint, rhs.isUnsigned);
  return emit.binary(BinaryKind::Add, getInput(op, 0), negated, getOutput(op),
                     op.getScale(), op.getOperandScalingAttr());
}

static Value avoidUnequalFactors(BinaryElementwiseOp op, Rewriter &emit) {
  return hasUnequalFactors(op) && !emit.backend.allowsExtensions()
             ? emitInInt32(emit, op)
             : Value();
}

void u55::populateSumPatterns(RewriteSet &patterns) {
  patterns.addRequired("avoid-unequal-factors", avoidUnequalFactors);
  patterns.addRequired("fit-wide-result", fitWideResult);
  patterns.addRequired("fit-reversed-factors", fitReversedFactors);
}
