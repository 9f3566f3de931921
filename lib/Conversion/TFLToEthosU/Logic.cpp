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

/// The 8-bit kernels compare real values, in steps of 1/256.
static Operand getComparable(Lowering &lowering, Value tensor, Value other,
                             StringRef role) {
  if (!(getTypes(tensor) & (Int8 | UInt8)))
    return lowering.getRaw(tensor, role);
  Input input = lowering.getInput(tensor, role);
  lowering.require(input.scale < 1,
                   "its {0} has the scale {1:E2}; keep it below 1", role,
                   input.scale);
  // Such steps keep all values apart.
  if (input.scale >= 0x1p-8 && getTensorType(tensor).getElementType() ==
                                   getTensorType(other).getElementType())
    return input;
  Multiplier multiplier = Multiplier::get(input.scale);
  Output table =
      getWideTable(lowering, input.isUnsigned ? INT8_MIN : 0, [&](int64_t x) {
        return multiplier.apply((x - input.zeroPoint) * 256);
      });
  return lowering.identity({input.value, 0, input.isUnsigned}, table);
}

/// A difference saturates, which keeps its sign.
template <typename Compare>
static Value lowerComparison(Operation *op, Lowering &lowering) {
  Value x = op->getOperand(0), y = op->getOperand(1);
  lowering.requireBroadcast(op);
  lowering.requireTypes(op->getResult(0), Bool, "result");
  Operand lhs = getComparable(lowering, x, y, "input");
  Operand rhs = getComparable(lowering, y, x, "second input");
  if (lowering.hasRefused())
    return {};
  Compare holds;
  if (holds(-1, 0) == holds(1, 0))
    return lookUp(lowering,
                  {{}, lowering.binary(BinaryKind::Sub, lhs, rhs, {8})}, {},
                  [&](int64_t difference) { return holds(difference, 0); });
  if (holds(-1, 0))
    std::swap(lhs, rhs);
  return isGreater(lowering, lhs, rhs, /*orEqual=*/holds(0, 0));
}

template <BinaryKind Kind>
static Value lowerConnective(Operation *op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  return lowering.binary(Kind, lowering.getRaw(op->getOperand(0)),
                         lowering.getRaw(op->getOperand(1), "second input"),
                         {8});
}

static Value negate(Emitter &emit, Value truths) {
  return emit.binary(BinaryKind::Sub, emit.scalar(truths, 1), truths,
                     {getBits(truths)});
}

/// The kernel copies the stored values, whatever they stand for.
template <typename Op>
static Value select(Op op, Lowering &lowering, ArrayRef<int64_t> maskShape) {
  lowering.requireTypes(op.getCondition(), Bool, "condition");
  Value x = lowering.getRaw(op.getX()).value;
  Value y = lowering.getRaw(op.getY(), "second input").value;
  Output output{getBits(x)};
  Value mask = lowering.identity(
      lowering.reshape(lowering.getStorage(op.getCondition()), maskShape),
      output);
  x = lowering.binary(BinaryKind::Mul, x, mask, output);
  y = lowering.binary(BinaryKind::Mul, y, negate(lowering, mask), output);
  return lowering.binary(BinaryKind::Add, x, y, output);
}

static Value lowerSelectV2(SelectV2Op op, Lowering &lowering) {
  lowering.requireBroadcast(op);
  return select(op, lowering, getShape(op.getCondition()));
}

static Value lowerSelect(SelectOp op, Lowering &lowering) {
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
  constexpr StringLiteral scales = "Scales below 1";
  patterns.add<EqualOp>(ordered | Bool, scales,
                        lowerComparison<std::equal_to<>>);
  patterns.add<NotEqualOp>(ordered | Bool, scales,
                           lowerComparison<std::not_equal_to<>>);
  patterns.add<LessOp>(ordered, scales, lowerComparison<std::less<>>);
  patterns.add<LessEqualOp>(ordered, scales,
                            lowerComparison<std::less_equal<>>);
  patterns.add<GreaterOp>(ordered, scales, lowerComparison<std::greater<>>);
  patterns.add<GreaterEqualOp>(ordered, scales,
                               lowerComparison<std::greater_equal<>>);
  patterns.add<LogicalAndOp>(Bool, "", lowerConnective<BinaryKind::Min>);
  patterns.add<LogicalOrOp>(Bool, "", lowerConnective<BinaryKind::Max>);
  patterns.add<LogicalNotOp>(Bool, "", [](LogicalNotOp op, Lowering &lowering) {
    return negate(lowering, lowering.getStorage(op.getInput()));
  });
  patterns.add<SelectOp>(Narrow | Int32 | Bool, "", lowerSelect,
                         /*dataOperand=*/1);
  patterns.add<SelectV2Op>(Narrow | Int32 | Bool, "", lowerSelectV2,
                           /*dataOperand=*/1);
}
