//===- Logic.cpp - Comparisons, logic and SELECT --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

using enum BinaryKind;

static std::pair<Operand, Operand> getInputs(Operation *op,
                                             Lowering &lowering) {
  return getOperands(lowering, lowering.getNumbers(op->getOperand(0)),
                     lowering.getNumbers(op->getOperand(1)));
}

template <typename Predicate>
static Term chooseTest(Lowering &lowering, Value direct) {
  return lowering.choose(lowering.store(direct), 2, [](ArrayRef<int64_t> x) {
    return Predicate()(x[0], x[1]);
  });
}

/// The same for a monotonic test, which the bounds of its inputs may decide, as
/// that of the sign of an index in a floor division.
template <typename Predicate>
static Term decideTest(Operation *op, Lowering &lowering, Value direct) {
  IntRange outcome =
      Bounds::combine(lowering.getNumbers(op->getOperand(0)).bounds,
                      lowering.getNumbers(op->getOperand(1)).bounds,
                      [](int64_t a, int64_t b) { return Predicate()(a, b); })
          .getRange();
  if (outcome.min != outcome.max)
    return chooseTest<Predicate>(lowering, direct);
  return lowering.store(lowering.constant(getShape(direct), 8, outcome.min));
}

template <typename Predicate>
static Term lowerOrdering(Operation *op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  return decideTest<Predicate>(
      op, lowering,
      isGreater(lowering, lhs, rhs, /*orEqual=*/Predicate()(0, 0)));
}

template <typename Predicate>
static Term lowerEquality(Operation *op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  Output output =
      getTest(lowering, [](int64_t x) { return Predicate()(x, 0); });
  return chooseTest<Predicate>(lowering,
                               lowering.binary(Sub, lhs, rhs, output));
}

template <typename Predicate, BinaryKind Kind>
static Term lowerConnective(Operation *op, Lowering &lowering) {
  auto [lhs, rhs] = getInputs(op, lowering);
  return decideTest<Predicate>(op, lowering,
                               lowering.binary(Kind, lhs, rhs, {8}));
}

static Term negate(Emitter &emit, const Term &condition) {
  return calculate(emit, Sub, Term::get(emit, 1), condition);
}

static Term lowerNot(tosa::LogicalNotOp op, Lowering &lowering) {
  return lowering.choose(
      lowering.store(negate(lowering, lowering.getNumbers(op.getInput1()))), 1,
      [](ArrayRef<int64_t> x) { return !x[0]; });
}

static Term blend(Emitter &emit, const Term &condition, const Term &onTrue,
                  const Term &onFalse) {
  IntRange a = onTrue.bounds.getRange(), b = onFalse.bounds.getRange();
  Term first = calculate(emit, Mul, condition, onTrue);
  Term second = calculate(emit, Mul, negate(emit, condition), onFalse);
  return calculate(emit, Add, first, second, 0,
                   {std::min(a.min, b.min), std::max(a.max, b.max)});
}

static Term lowerSelect(tosa::SelectOp op, Lowering &lowering) {
  Term condition = lowering.getNumbers(op.getInput1());
  Term onTrue = lowering.getNumbers(op.getInput2()),
       onFalse = lowering.getNumbers(op.getInput3());
  if (std::optional<int64_t> always = condition.getSplat()) {
    const Term &taken = *always ? onTrue : onFalse;
    if (getShape(taken.value) == getShape(op))
      return taken;
  }
  Value chosen;
  for (bool isTaken : {true, false})
    if (!chosen && getStorageBits(op) == 8)
      chosen = selectOrMultiply(lowering, condition, isTaken,
                                isTaken ? onTrue : onFalse,
                                (isTaken ? onFalse : onTrue).value);
  Term result =
      chosen && getShape(chosen) == getShape(op)
          ? lowering.store(chosen)
          : lowering.store(blend(lowering, condition, onTrue, onFalse));
  return lowering.choose(
      result, 3, [](ArrayRef<int64_t> x) { return x[0] ? x[1] : x[2]; });
}

void fromtosa::populateLogicPatterns(Patterns &patterns) {
  patterns.add<tosa::GreaterOp>(numbers, "", lowerOrdering<std::greater<>>);
  patterns.add<tosa::GreaterEqualOp>(numbers, "",
                                     lowerOrdering<std::greater_equal<>>);
  patterns.add<tosa::EqualOp>(numbers | Bool, "",
                              lowerEquality<std::equal_to<>>);
  patterns.add<tosa::LogicalXorOp>(Bool, "",
                                   lowerEquality<std::not_equal_to<>>);
  patterns.add<tosa::LogicalAndOp>(Bool, "",
                                   lowerConnective<std::logical_and<>, Min>);
  patterns.add<tosa::LogicalOrOp>(Bool, "",
                                  lowerConnective<std::logical_or<>, Max>);
  patterns.add<tosa::LogicalNotOp>(Bool, "", lowerNot);
  patterns.add<tosa::SelectOp>(numbers | Bool, "", lowerSelect,
                               /*dataOperand=*/1);
}
