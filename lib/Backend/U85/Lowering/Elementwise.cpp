//===- Elementwise.cpp - Fit elementwise ops to a U85 ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms.h"
#include "Transforms/Decompose/Decompose.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using enum BinaryKind;

/// A zero point that the NPU cannot take from an input becomes a scalar.
static Value subtractZeroPoint(IdentityOp op, Rewriter &emit) {
  Operand input = getInput(op), raw(input.value, 0, input.isUnsigned);
  if (op.isCopy() &&
      (hasWideZeroPoint(input) || !u85::fitsOutputUnit(getOutput(op))))
    return emit.copy(input.value);
  if (!hasWideZeroPoint(input))
    return {};
  return emit.binary(Sub, raw,
                     raw.with(emit.scalar(input.value, input.zeroPoint)),
                     getOutput(op), op.getScale());
}

template <typename Op>
static Value fitGains(Op op, Rewriter &emit) {
  if (u85::getInputScales(op) && llvm::none_of(llvm::seq(2), [&](int i) {
        return hasWideZeroPoint(getInput(op, i));
      }))
    return {};
  return emitWideSum(emit, op, op.getKind(), u85::getGains(op), op.getScale());
}

/// The NPU multiplies uint16 only with zero points of 32768.
static Value widenProduct(BinaryElementwiseOp op, Rewriter &emit) {
  if (op.getKind() != Mul || !u85::isUInt16(getInput(op)))
    return {};
  Value lhs = widen(emit, getInput(op, 0));
  return emit.binary(Mul, lhs, widen(emit, getInput(op, 1)), getOutput(op),
                     op.getScale());
}

/// The NPU truncates. That is one too high if there is a remainder, and its
/// sign is not the divisor's.
static Value expandFloorDivision(DivideOp op, Rewriter &emit) {
  if (op.getKind() == DivisionKind::Truncate)
    return {};
  Value divisor = op.getRhs();
  Value quotient = emit.divide(DivisionKind::Truncate, op.getLhs(), divisor);
  Value rest = combineInRange(emit, Sub, op.getLhs(),
                              combineInRange(emit, Mul, quotient, divisor));
  Value signsDiffer =
      getSigns(emit, emit.bitwise(LogicKind::Xor, rest, divisor));
  Value hasRest = widen(
      emit, emit.compare(Predicate::NotEqual, rest, emit.scalar(rest, 0)));
  Value isHigh = emit.bitwise(LogicKind::And, signsDiffer, hasRest);
  if (op.getKind() == DivisionKind::Floor)
    return combineInRange(emit, Sub, quotient, isHigh);
  return combineInRange(emit, Add, rest,
                        combineInRange(emit, Mul, isHigh, divisor));
}

/// Only a cast that narrows is an operation of its own.
static Value fitCast(ethosu::CastOp op, Rewriter &emit) {
  unsigned from = getBits(op.getSource());
  return getBits(op) < from && from < 64 ? Value() : expandCast(op, emit);
}

/// Arm's compiler never looks int16 up by a byte, but it does int32.
static Value fitLookup(LookupOp op, Rewriter &emit) {
  Column entries = op.getEntries();
  if (getBits(op) == 16)
    return emit.identity(lookUpBytes(emit, op.getSource(), 32, entries),
                         Output::getPlain(16));
  return isSteep(entries) ? expandLookup(op, emit) : Value();
}

/// Flips the bits in which the two differ, where a mask has ones.
static Value maskSelection(SelectOp op, Rewriter &emit) {
  Value condition = op.getCondition();
  Value mask = emit.binary(Sub, emit.scalar(condition, 0), condition,
                           Output::getPlain(getBits(op)));
  Value difference =
      emit.bitwise(LogicKind::Xor, op.getOnTrue(), op.getOnFalse());
  return emit.bitwise(LogicKind::Xor,
                      emit.bitwise(LogicKind::And, difference, mask),
                      op.getOnFalse());
}

void u85::populateElementwisePatterns(RewriteSet &patterns) {
  patterns.addRequired("subtract-zero-point", subtractZeroPoint);
  patterns.addRequired("fit-gains", fitGains<ScaledAddOp>);
  patterns.addRequired("fit-operand-scaling", fitGains<BinaryElementwiseOp>);
  patterns.addRequired("widen-product", widenProduct);
  patterns.addRequired("expand-floor-division", expandFloorDivision);
  patterns.addRequired("fit-cast", fitCast);
  patterns.addRequired("fit-lookup", fitLookup);
  patterns.addRequired("mask-selection", maskSelection);
}
