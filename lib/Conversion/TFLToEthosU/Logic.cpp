//===- Logic.cpp - Comparisons and selections -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FixedPoint.h"
#include "Patterns.h"
#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static bool isByte(Value tensor) { return getTypes(tensor) & (Int8 | UInt8); }

/// The kernels for other types than bytes compare the stored values.
static Input getComparable(Lowering &lowering, Value tensor, StringRef role) {
  if (!isByte(tensor))
    return {{}, lowering.getRaw(tensor, role).value};
  Input input = lowering.getInput(tensor, role);
  lowering.require(input.scale < 1,
                   "its {0} has the scale {1:E2}; keep it below 1", role,
                   input.scale);
  return input;
}

/// The 8-bit kernels compare real values, in steps of 1/256.
static Operand toSteps(Emitter &emit, const Input &input) {
  Multiplier multiplier = Multiplier::get(input.scale);
  Output table =
      getWideTable(emit, input.isUnsigned ? INT8_MIN : 0, [&](int64_t x) {
        return multiplier.apply((x - input.zeroPoint) * 256);
      });
  return emit.identity({input.value, 0, input.isUnsigned}, table);
}

/// With `IsSwapped`, the second input is the one that is to be greater.
template <Predicate Test, bool IsSwapped = false>
static Value lowerComparison(Operation *op, Lowering &lowering) {
  Value x = op->getOperand(0), y = op->getOperand(1);
  lowering.requireBroadcast(op);
  lowering.requireTypes(op->getResult(0), Bool, "result");
  Input first = getComparable(lowering, x, "input");
  Input second = getComparable(lowering, y, "second input");
  if (lowering.hasRefused())
    return {};
  // With one scale of at least a step, the stored values compare as steps do.
  bool keepsOrder = !isByte(x) || (first.scale >= 0x1p-8 &&
                                   getTensorType(x).getElementType() ==
                                       getTensorType(y).getElementType());
  Operand lhs = keepsOrder ? Operand(first) : toSteps(lowering, first);
  Operand rhs = keepsOrder ? Operand(second) : toSteps(lowering, second);
  return IsSwapped ? lowering.compare(Test, rhs, lhs)
                   : lowering.compare(Test, lhs, rhs);
}

template <LogicKind Kind>
static Value lowerConnective(Operation *op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  Value lhs = lowering.getRaw(op->getOperand(0)).value;
  Value rhs = lowering.getRaw(op->getOperand(1), "second input").value;
  return lowering.hasRefused()
             ? Value()
             : lowering.logic(Kind, lhs, rhs, /*isBoolean=*/true);
}

/// The kernel copies the stored values, whatever they stand for.
template <typename Op>
static Value select(Op op, Lowering &lowering, ArrayRef<int64_t> maskShape) {
  lowering.requireTypes(op.getCondition(), Bool, "condition");
  Value x = lowering.getRaw(op.getX()).value;
  Value y = lowering.getRaw(op.getY(), "second input").value;
  Value mask = lowering.getStorage(op.getCondition());
  if (lowering.hasRefused())
    return {};
  return lowering.select(lowering.reshape(mask, maskShape), x, y);
}

static Value lowerSelectV2(SelectV2Op op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  return select(op, lowering, getShape(op.getCondition()));
}

static Value lowerSelect(tfl::SelectOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op);
  SmallVector<int64_t> mask(getShape(op.getCondition()));
  lowering.requireShape(op, getShape(op.getX()));
  lowering.requireShape(op, getShape(op.getY()));
  if (!lowering.requireValid(mask.empty() || mask == shape ||
                                 mask == shape.take_front(),
                             "its condition of shape {0} does not suit {1}",
                             describeList(mask), describeList(shape)))
    return {};
  mask.resize(shape.size(), 1);
  return select(op, lowering, mask);
}

void tfl::populateLogicPatterns(Patterns &patterns) {
  constexpr unsigned ordered = Int8 | UInt8 | Int32;
  const Constraints scales = "Scales below 1";
  patterns.add<EqualOp>(ordered | Bool, scales,
                        lowerComparison<Predicate::Equal>);
  patterns.add<NotEqualOp>(ordered | Bool, scales,
                           lowerComparison<Predicate::NotEqual>);
  patterns.add<LessOp>(ordered, scales,
                       lowerComparison<Predicate::Greater, true>);
  patterns.add<LessEqualOp>(ordered, scales,
                            lowerComparison<Predicate::GreaterEqual, true>);
  patterns.add<GreaterOp>(ordered, scales, lowerComparison<Predicate::Greater>);
  patterns.add<GreaterEqualOp>(ordered, scales,
                               lowerComparison<Predicate::GreaterEqual>);
  patterns.add<LogicalAndOp>(Bool, "", lowerConnective<LogicKind::And>);
  patterns.add<LogicalOrOp>(Bool, "", lowerConnective<LogicKind::Or>);
  patterns.add<LogicalNotOp>(Bool, "", [](LogicalNotOp op, Lowering &lowering) {
    Value truths = lowering.getStorage(op.getInput());
    return lowering.logic(LogicKind::Xor, truths, lowering.scalar(truths, 1),
                          /*isBoolean=*/true);
  });
  patterns.add<tfl::SelectOp>(Narrow | Int32 | Bool, "", lowerSelect,
                              /*dataOperand=*/1);
  patterns.add<SelectV2Op>(Narrow | Int32 | Bool, "", lowerSelectV2,
                           /*dataOperand=*/1);
}
