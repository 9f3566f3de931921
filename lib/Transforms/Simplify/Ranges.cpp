//===- Ranges.cpp - Cheaper ops for operands of known range ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each pattern replaces a composite op or a shift by ops that none of them
// matches again, so they end.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;
using enum BinaryKind;

/// A test becomes a constant if the ranges of its operands decide it. A floor
/// division of an index, for one, need not test for a negative dividend.
static Value decideByRange(PointwiseOpInterface op, Rewriter &emit) {
  Value result = op->getResult(0);
  if (!isa<CompareOp, LogicOp>(*op))
    return {};
  IntRange range = getBounds(result).getRange();
  if (range.min != range.max)
    return {};
  return emit.constant(getShape(result), getBits(result), range.min);
}

static Value decideSelection(SelectOp op, Rewriter &emit) {
  std::optional<int64_t> always = getUniformValue(op.getCondition());
  if (!always)
    return {};
  Value taken = *always ? op.getOnTrue() : op.getOnFalse();
  return emit.copy(emit.broadcast(taken, getShape(op)));
}

/// Saturation costs nothing, and is the same as wrapping if neither happens.
static Value saturateCast(ethosu::CastOp op, Rewriter &emit) {
  unsigned bits = getBits(op);
  if (std::max(getBits(op.getSource()), bits) > 32)
    return {};
  Bounds bounds = getBounds(op.getSource());
  for (bool isUnsigned : {false, true})
    if (bounds.fits(IntRange::get(bits, isUnsigned)))
      return emit.identity(
          op.getSource(),
          {bits,
           {.isUnsigned = isUnsigned, .rounding = hw::Rounding::Natural}});
  return {};
}

static Value scaleBy(Emitter &emit, Operation *op, hw::Scale scale,
                     const Output &output = Output::getPlain(32)) {
  return emit.broadcast(emit.identity(op->getOperand(0), output, scale),
                        getShape(op->getResult(0)));
}

static Value saturateWrapping(WrappingOp op, Rewriter &emit) {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  Bounds values = getBounds(lhs), others = getBounds(rhs);
  if (op.getKind() == WrappingKind::Mul)
    return Bounds::combine(values, others, std::multiplies()).fits(int32Range)
               ? combineInRange(emit, Mul, lhs, rhs, op.getShift())
               : Value();

  std::optional<int64_t> amount = getUniformValue(rhs);
  if (op.getKind() == WrappingKind::Shl) {
    Bounds shifted =
        Bounds::combine(values, others.within({0, 31}),
                        [](int64_t x, int64_t n) { return x << n; });
    if (!shifted.fits(int32Range) && !isNormalizingAmount(lhs, rhs))
      return {};
    return amount && (*amount & 31) < 31
               ? scaleBy(emit, op, {1u << (*amount & 31), 0})
               : combine(emit, Shl, lhs, rhs);
  }

  if (op.getKind() == WrappingKind::LogicalShr)
    return values.getRange().min >= 0
               ? emit.wrapping(WrappingKind::Shr, lhs, rhs)
               : Value();
  if (!amount)
    return {};
  // Taking half a step away first makes natural rounding round down.
  uint32_t shift = *amount & 31;
  return combine(emit, Sub, lhs,
                 emit.constant(getShape(rhs), 32, (int64_t(1) << shift) / 2),
                 shift);
}

static Value shiftByConstant(BinaryElementwiseOp op, Rewriter &emit) {
  if (op.getKind() != Shr || getBits(op.getLhs()) != 32)
    return {};
  std::optional<int64_t> amount = getUniformValue(op.getRhs());
  return amount ? scaleBy(emit, op, {1, uint32_t(*amount & 31)}, getOutput(op))
                : Value();
}

/// For `x = q d + r`, `(2x - d + 1) / 2d` is `q + (2r - d + 1) / 2d`, which
/// rounds to `q` and is at least `1 / 2d` from a tie. The reciprocal errs by at
/// most `2^-(shift + 1)`. With `0 <= x < 2^30` the product then errs by less
/// than `2^(30 - shift)`, which is at most that distance.
static Value divideByReciprocal(DivideOp op, Rewriter &emit) {
  constexpr int64_t limit = (1 << 30) - 1;
  Value x = op.getLhs();
  int64_t d = getUniformValue(op.getRhs()).value_or(0);
  if (d <= 0 || d > limit || !getBounds(x).fits({0, limit}))
    return {};
  uint32_t shift = 30 + llvm::Log2_64_Ceil(2 * d);
  Value offset = emit.constant(getShape(op.getRhs()), 32, d - 1);
  Value centred =
      combineInRange(emit, Sub, combineInRange(emit, Add, x, x), offset);
  Value quotient =
      combineInRange(emit, Mul, centred,
                     llvm::divideNearest(uint64_t(1) << shift, 2 * d), shift);
  if (op.getKind() != DivisionKind::FloorRemainder)
    return quotient;
  return combineInRange(emit, Sub, x, combineInRange(emit, Mul, quotient, d));
}

void simplify::populateRangePatterns(RewriteSet &patterns) {
  patterns.add("decide-by-range", decideByRange);
  patterns.add("decide-selection", decideSelection);
  patterns.add("saturate-cast", saturateCast);
  patterns.add("saturate-wrapping", saturateWrapping);
  patterns.add("shift-by-constant", shiftByConstant);
  patterns.add("divide-by-reciprocal", divideByReciprocal);
}
