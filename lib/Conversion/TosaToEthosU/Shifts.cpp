//===- Shifts.cpp - Arithmetic and logical shifts -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

using enum BinaryKind;

/// TOSA allows no amount beyond the width of the type.
static Term getAmounts(Operation *op, Lowering &lowering) {
  Term amounts = lowering.getNumbers(op->getOperand(1));
  amounts.bounds =
      amounts.bounds.within({0, getStorageBits(op->getResult(0)) - 1});
  return amounts;
}

static Term shiftRight(Emitter &emit, const Term &input, const Term &amounts,
                       bool rounds) {
  if (std::optional<int64_t> amount = amounts.getSplat()) {
    int64_t half = rounds ? 0 : (int64_t(1) << *amount) / 2;
    Term halves{emit.constant(getShape(amounts.value), 32, half),
                IntRange{half, half}};
    return calculate(emit, Sub, input, halves, *amount);
  }
  Value value = input.getWide(emit), by = amounts.getWide(emit);
  if (!rounds) {
    // Minus half of the divisor, or 0. Saturation does not change the quotient.
    Value half = combine(emit, Add, combine(emit, Shl, emit.scalar(by, -1), by),
                         int64_t(0), 1);
    value = combine(emit, Add, value, half);
  }
  Bounds bounds =
      Bounds::combine(input.bounds, amounts.bounds, [&](int64_t x, int64_t n) {
        return rounds ? shiftRounding(x, n) : x >> n;
      });
  return Term::get(emit, bounds,
                   withoutScale(hw::Rounding::Natural,
                                [=](Emitter &emit, const Output &output) {
                                  return emit.binary(Shr, value, by, output);
                                }));
}

static Term lowerArithmeticShift(tosa::ArithmeticRightShiftOp op,
                                 Lowering &lowering) {
  Term result = shiftRight(lowering, lowering.getNumbers(op.getInput1()),
                           getAmounts(op, lowering), op.getRound());
  return lowering.choose(lowering.store(result), 2, [&](ArrayRef<int64_t> x) {
    return op.getRound() ? shiftRounding(x[0], x[1] & 31) : x[0] >> (x[1] & 31);
  });
}

/// `value - multiple * 2^(32 - amounts)`, of which half fits 32 bits.
static Value subtractAbove(Emitter &emit, Value value, Value multiple,
                           Value complement) {
  Value half = combine(emit, Shl, multiple, complement);
  return combine(emit, Sub, combine(emit, Sub, value, half), half);
}

/// `31 - amounts`.
static Term getComplement(Emitter &emit, const Term &amounts) {
  if (std::optional<int64_t> amount = amounts.getSplat())
    return Term::get(emit, 31 - *amount);
  return calculate(emit, Sub, Term::get(emit, 31), amounts);
}

static Term shiftRightLogically(Lowering &lowering, const Term &input,
                                const Term &amounts) {
  if (unsigned bits = getBits(input.value); bits < 32) {
    Term shifted =
        shiftRight(lowering, Term::get({input.value, 0, true}), amounts, false);
    return lowering.store(
        shifted.truncate(lowering, bits, /*isUnsigned=*/true));
  }
  Term shifted = shiftRight(lowering, input, amounts, false);
  if (input.bounds.getRange().min >= 0)
    return shifted;
  // Clear the copies of the sign, of which an amount of 0 makes none.
  Term isShifted = calculate(lowering, Min, amounts, Term::get(lowering, 1));
  Value signs =
      combine(lowering, Mul, getSigns(lowering, input.value), isShifted.value);
  return Term::get(subtractAbove(lowering, shifted.value, signs,
                                 getComplement(lowering, amounts).value));
}

static Term lowerLogicalRightShift(tosa::LogicalRightShiftOp op,
                                   Lowering &lowering) {
  Term result = shiftRightLogically(
      lowering, lowering.getNumbers(op.getInput1()), getAmounts(op, lowering));
  return lowering.choose(result, 2, [&](ArrayRef<int64_t> x) {
    return wrap(x[0], getStorageBits(op), /*isUnsigned=*/true) >> (x[1] & 31);
  });
}

/// Whether `op` is `x << (clz(x) - 1)`, which puts the leading one of `x` just
/// below the sign.
static bool isNormalization(tosa::LogicalLeftShiftOp op, Lowering &lowering) {
  auto sub = lowering.getSoleProducer<tosa::SubOp>(op.getInput2());
  auto clz = sub ? sub.getInput1().getDefiningOp<tosa::ClzOp>() : nullptr;
  return clz && clz.getInput1() == op.getInput1() &&
         lowering.getNumbers(sub.getInput2()).getSplat() == 1;
}

/// Such a number starts a reciprocal, whose steps have to be bounded by cases.
static Bounds getNormalizedBounds(Value value) {
  constexpr int64_t least = 1 << 30, width = least / 16;
  SmallVector<IntRange> cases{{0, 0}};
  for (int64_t min = least; min <= INT32_MAX; min += width)
    cases.push_back({min, min + width - 1});
  return {value, cases};
}

static Term shiftLeft(tosa::LogicalLeftShiftOp op, Lowering &lowering) {
  Term input = lowering.getNumbers(op.getInput1()),
       amounts = getAmounts(op, lowering);
  Bounds bounds = Bounds::combine(input.bounds, amounts.bounds,
                                  [](int64_t x, int64_t n) { return x << n; });
  std::optional<int64_t> amount = amounts.getSplat();
  if (amount && bounds.fits(int32Range) && input.narrow && *amount < 31 &&
      getShape(input.value) == getShape(op))
    return getScaledTerm(lowering, {*input.narrow, int64_t(1) << *amount},
                         input.bounds);

  Value value = input.getWide(lowering), by = amounts.getWide(lowering);
  if (isNormalization(op, lowering)) {
    value = combine(lowering, Shl, value, by);
    return {value, getNormalizedBounds(value)};
  }
  // The NPU must not overflow, so the bits that would fall off go first.
  if (!bounds.fits(int32Range)) {
    Term complement = getComplement(lowering, amounts);
    Value above = combine(
        lowering, Shr, shiftRight(lowering, input, complement, false).value, 1);
    value = subtractAbove(lowering, value, above, complement.value);
    bounds = int32Range;
  }
  return {combine(lowering, Shl, value, by), bounds};
}

static Term lowerLeftShift(tosa::LogicalLeftShiftOp op, Lowering &lowering) {
  return lowering.choose(
      lowering.store(shiftLeft(op, lowering)), 2,
      [](ArrayRef<int64_t> x) { return x[0] << (x[1] & 31); });
}

template <auto Lower, typename Op>
static Term checkAmounts(Op op, Lowering &lowering) {
  Term amounts = lowering.getNumbers(op.getInput2());
  int64_t most = getStorageBits(op) - 1;
  if (amounts.getElements() && !amounts.bounds.fits({0, most}))
    return lowering.refuse(
        "it shifts by an amount outside 0..{0}; keep it within", most);
  return Lower(op, lowering);
}

void fromtosa::populateShiftPatterns(Patterns &patterns) {
  using tosa::ArithmeticRightShiftOp, tosa::LogicalLeftShiftOp,
      tosa::LogicalRightShiftOp;
  patterns.add<ArithmeticRightShiftOp>(
      numbers, "", checkAmounts<lowerArithmeticShift, ArithmeticRightShiftOp>);
  patterns.add<LogicalRightShiftOp>(
      numbers, "", checkAmounts<lowerLogicalRightShift, LogicalRightShiftOp>);
  patterns.add<LogicalLeftShiftOp>(
      numbers, "", checkAmounts<lowerLeftShift, LogicalLeftShiftOp>);
}
