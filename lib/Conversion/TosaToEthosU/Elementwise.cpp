//===- Elementwise.cpp - TOSA's elementwise operators ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Converters also write arithmetic on 8 and 16 bits, which the specification
// lacks. It is computed in 32, and keeps its low bits.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// The specification requires the result to fit 32 bits.
template <BinaryKind Kind>
static Value lowerBinary(Operation *op, Lowering &lowering) {
  // A sum can take in the scales of a constant, so these are not folded yet.
  Value lhs = widen(lowering, lowering.getOperand(op->getOperand(0)));
  Value rhs = widen(lowering, lowering.getOperand(op->getOperand(1)));
  return lowering.store(combineInRange(lowering, Kind, lhs, rhs));
}

static Value lowerMul(tosa::MulOp op, Lowering &lowering) {
  int64_t shift = lowering.getIntegers(op.getShift(), "shift").front();
  lowering.requireTypes(op, numbers, "result");
  if (!lowering.require(llvm::isUInt<6>(shift),
                        "its shift is {0}; bring it within 0..63", shift))
    return {};
  Value lhs = lowering.getWide(op.getInput1());
  Value rhs = lowering.getWide(op.getInput2());
  // TOSA forbids an overflow after a shift, and wraps without one.
  bool wraps = shift == 0 && getStorageBits(op.getInput1()) == 32;
  return lowering.store(
      wraps ? lowering.wrapping(WrappingKind::Mul, lhs, rhs)
            : combineInRange(lowering, BinaryKind::Mul, lhs, rhs, shift));
}

template <UnaryKind Kind>
static Value lowerUnary(Operation *op, Lowering &lowering) {
  Value input = lowering.getWide(op->getOperand(0));
  return lowering.store(
      assumeNoOverflow(lowering.unary(Kind, input, Output::getPlain(32))));
}

static Value lowerNegate(tosa::NegateOp op, Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput1(), op.getInput1Zp());
  Output output = lowering.getOutput(op.getOutputZp());
  if (lowering.hasRefused())
    return {};
  return assumeNoOverflow(lowering.binary(
      BinaryKind::Sub, lowering.scalar(input.value, 0), input, output));
}

static Value lowerDivision(tosa::IntDivOp op, Lowering &lowering) {
  return lowering.divide(DivisionKind::Truncate,
                         lowering.getConverted(op.getInput1()),
                         lowering.getWide(op.getInput2()));
}

/// TOSA allows no amount beyond the width of the type.
static bool requireAmounts(Operation *op, Lowering &lowering) {
  int64_t most = getStorageBits(op->getResult(0)) - 1;
  Column amounts = evaluateConstant(lowering.getConverted(op->getOperand(1)))
                       .value_or(Column());
  return lowering.require(
      llvm::all_of(amounts, [&](int64_t n) { return 0 <= n && n <= most; }),
      "it shifts by an amount that TOSA leaves undefined; keep it within "
      "0..{0}",
      most);
}

template <WrappingKind Kind>
static Value lowerShift(Operation *op, Lowering &lowering) {
  if (!requireAmounts(op, lowering))
    return {};
  Operand input = lowering.getOperand(op->getOperand(0));
  // A narrow number must gain zeros, and not copies of its sign, to shift in.
  input.isUnsigned =
      Kind == WrappingKind::LogicalShr && getBits(input.value) < 32;
  Value value = widen(lowering, input),
        amounts = lowering.getWide(op->getOperand(1));
  auto arithmetic = dyn_cast<tosa::ArithmeticRightShiftOp>(op);
  return lowering.store(arithmetic && arithmetic.getRound()
                            ? combine(lowering, BinaryKind::Shr, value, amounts)
                            : lowering.wrapping(Kind, value, amounts));
}

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

static bool isBoolean(Operation *op) {
  return getStorageBits(op->getResult(0)) == 1;
}

template <LogicKind Kind>
static Value lowerLogic(Operation *op, Lowering &lowering) {
  return lowering.logic(Kind, lowering.getConverted(op->getOperand(0)),
                        lowering.getConverted(op->getOperand(1)),
                        isBoolean(op));
}

static Value lowerNot(Operation *op, Lowering &lowering) {
  Value input = lowering.getConverted(op->getOperand(0));
  return lowering.logic(LogicKind::Xor, input,
                        lowering.scalar(input, isBoolean(op) ? 1 : -1),
                        isBoolean(op));
}

template <Predicate Test>
static Value lowerComparison(Operation *op, Lowering &lowering) {
  return lowering.compare(Test, lowering.getConverted(op->getOperand(0)),
                          lowering.getConverted(op->getOperand(1)));
}

static Value lowerSelect(tosa::SelectOp op, Lowering &lowering) {
  return lowering.select(lowering.getConverted(op.getInput1()),
                         lowering.getConverted(op.getInput2()),
                         lowering.getConverted(op.getInput3()));
}

//===----------------------------------------------------------------------===//
// Activations
//===----------------------------------------------------------------------===//

static Value lowerClamp(tosa::ClampOp op, Lowering &lowering) {
  auto getLimit = [&](Attribute limit) {
    return wrap(cast<IntegerAttr>(limit).getValue().getZExtValue(),
                getStorageBits(op), isUnsigned(op));
  };
  int64_t min = getLimit(op.getMinVal()), max = getLimit(op.getMaxVal());
  Operand input = lowering.getOperand(op.getInput());
  Output output = lowering.getOutput();
  IntRange type = output.stage.getClamp(output.bits);
  if (output.bits == 32) {
    Value value = input.value;
    if (min > type.min)
      value = combine(lowering, BinaryKind::Max, value, min);
    return max < type.max ? combine(lowering, BinaryKind::Min, value, max)
                          : value;
  }
  if (min > type.min)
    output.stage.min = min;
  if (max < type.max)
    output.stage.max = max;
  return lowering.identity(input, output);
}

static Value lowerTable(tosa::TableOp op, Lowering &lowering) {
  Value input = lowering.getConverted(op.getInput1());
  bool isNarrow = getBits(input) == 8;
  std::vector<int64_t> entries = lowering.getIntegers(op.getTable(), "table");
  size_t size = isNarrow ? 256 : 513;
  lowering.requireTypes(op.getTable(), isNarrow ? Int8 : Int16, "table");
  if (!lowering.require(entries.size() == size,
                        "its table has {0} entries; give it {1}",
                        entries.size(), size))
    return {};
  return isNarrow ? lookUpBytes(lowering, input, 8, entries)
                  : lowering.lookUp(input, entries);
}

void fromtosa::populateElementwisePatterns(Patterns &patterns) {
  patterns.add<tosa::AddOp>(numbers, "", lowerBinary<BinaryKind::Add>);
  patterns.add<tosa::SubOp>(numbers, "", lowerBinary<BinaryKind::Sub>);
  patterns.add<tosa::MinimumOp>(numbers, "", lowerBinary<BinaryKind::Min>);
  patterns.add<tosa::MaximumOp>(numbers, "", lowerBinary<BinaryKind::Max>);
  patterns.add<tosa::MulOp>(numbers, "Constant shift", lowerMul);
  patterns.add<tosa::AbsOp>(numbers, "", lowerUnary<UnaryKind::Abs>);
  patterns.add<tosa::ClzOp>(Int32, "", lowerUnary<UnaryKind::Clz>);
  patterns.add<tosa::NegateOp>(numbers, "Constant zero points", lowerNegate);
  patterns.add<tosa::IntDivOp>(Int32,
                               {"", "By one positive constant; or a function "
                                    "of one 8-bit tensor and of scalars"},
                               lowerDivision);
  patterns.add<tosa::ArithmeticRightShiftOp>(numbers, "",
                                             lowerShift<WrappingKind::Shr>);
  patterns.add<tosa::LogicalRightShiftOp>(numbers, "",
                                          lowerShift<WrappingKind::LogicalShr>);
  patterns.add<tosa::LogicalLeftShiftOp>(numbers, "",
                                         lowerShift<WrappingKind::Shl>);

  const Constraints table = {
      "", "In int16 and int32, a function of one 8-bit tensor and of scalars"};
  patterns.add<tosa::BitwiseAndOp>(numbers, table, lowerLogic<LogicKind::And>);
  patterns.add<tosa::BitwiseOrOp>(numbers, table, lowerLogic<LogicKind::Or>);
  patterns.add<tosa::BitwiseXorOp>(numbers, table, lowerLogic<LogicKind::Xor>);
  patterns.add<tosa::BitwiseNotOp>(numbers, "", lowerNot);
  patterns.add<tosa::LogicalAndOp>(Bool, "", lowerLogic<LogicKind::And>);
  patterns.add<tosa::LogicalOrOp>(Bool, "", lowerLogic<LogicKind::Or>);
  patterns.add<tosa::LogicalXorOp>(Bool, "", lowerLogic<LogicKind::Xor>);
  patterns.add<tosa::LogicalNotOp>(Bool, "", lowerNot);
  patterns.add<tosa::GreaterOp>(numbers, "",
                                lowerComparison<Predicate::Greater>);
  patterns.add<tosa::GreaterEqualOp>(numbers, "",
                                     lowerComparison<Predicate::GreaterEqual>);
  patterns.add<tosa::EqualOp>(numbers | Bool, "",
                              lowerComparison<Predicate::Equal>);
  patterns.add<tosa::SelectOp>(numbers | Bool, "", lowerSelect,
                               /*dataOperand=*/1);

  patterns.add<tosa::ClampOp>(numbers | UInt8, "", lowerClamp);
  patterns.add<tosa::TableOp>(Signed, "Constant table", lowerTable);
}
