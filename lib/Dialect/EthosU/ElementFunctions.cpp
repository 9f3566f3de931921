//===- ElementFunctions.cpp - What each pointwise op computes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These are the ops' descriptions, as code. Only the low bits of an element
// count, so each function reads its operands in their own widths.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "PointwiseOps.h"
#include "Tabulation.h"

using namespace mlir;
using namespace ethosu;

using Bits = ArrayRef<int64_t>;

/// Gives the number that an op makes of the bits of an element of `operand`.
static auto getReader(Operand operand) {
  return [bits = getBits(operand.value), isUnsigned = operand.isUnsigned,
          zeroPoint = operand.zeroPoint](int64_t stored) {
    return wrap(stored, bits, isUnsigned) - zeroPoint;
  };
}

ElementFunction BinaryElementwiseOp::getElementFunction() {
  Output output{getBits(getOfm()), getOutput()};
  if (!canEvaluate(output))
    return nullptr;
  return [=, kind = getKind(), scale = getScale(),
          lhs = getReader({getLhs(), getInput()}), lhsGain = getGain(*this, 0),
          rhs = getReader({getRhs(), getRhsInput()}),
          rhsGain = getGain(*this, 1)](Bits x) {
    int64_t a = lhsGain.apply(lhs(x[0])), b = rhsGain.apply(rhs(x[1]));
    if (kind == BinaryKind::Shr)
      return evaluate(a, {1, uint32_t(b & 31)}, output);
    return evaluate(applyBinary(kind, a, b), scale, output);
  };
}

ElementFunction UnaryElementwiseOp::getElementFunction() {
  Output output{getBits(getOfm()), getOutput()};
  if (!canEvaluate(output))
    return nullptr;
  return [=, kind = getKind(), scale = getScale(),
          read = getReader({getIfm(), getInput()})](Bits x) {
    int64_t a = read(x[0]);
    switch (kind) {
    case UnaryKind::Abs:
      return evaluate(std::abs(a), scale, output);
    case UnaryKind::LeakyRelu:
      return evaluate(a, a < 0 ? scale : hw::Scale(), output);
    case UnaryKind::Clz:
      return evaluate(llvm::countl_zero(uint32_t(a)), {}, output);
    }
    llvm_unreachable("unknown kind");
  };
}

ElementFunction IdentityOp::getElementFunction() {
  Output output{getBits(getOfm()), getOutput()};
  if (output.bits == 64)
    return [](Bits x) { return x[0]; };
  if (!canEvaluate(output))
    return nullptr;
  return [=, scale = getScale(), read = getReader({getIfm(), getInput()})](
             Bits x) { return evaluate(read(x[0]), scale, output); };
}

ElementFunction ScaledAddOp::getElementFunction() {
  Output output{getBits(getResult()), getOutput()};
  if (!canEvaluate(output))
    return nullptr;
  return [=, kind = getKind(), scale = getScale(),
          lhs = getReader({getLhs(), getInput()}), lhsGain = getLhsGain(),
          rhs = getReader({getRhs(), getRhsInput()}),
          rhsGain = getRhsGain()](Bits x) {
    return evaluate(
        applyBinary(kind, lhsGain.apply(lhs(x[0])), rhsGain.apply(rhs(x[1]))),
        scale, output);
  };
}

ElementFunction CompareOp::getElementFunction() {
  return [predicate = getPredicate(), lhs = getReader({getLhs(), getInput()}),
          rhs = getReader({getRhs(), getRhsInput()})](Bits x) {
    return applyPredicate(predicate, lhs(x[0]), rhs(x[1]));
  };
}

ElementFunction SelectOp::getElementFunction() {
  return [](Bits x) { return int8_t(x[0]) ? x[1] : x[2]; };
}

ElementFunction LogicOp::getElementFunction() {
  return [kind = getKind()](Bits x) {
    return kind == LogicKind::And  ? x[0] & x[1]
           : kind == LogicKind::Or ? x[0] | x[1]
                                   : x[0] ^ x[1];
  };
}

ElementFunction DivideOp::getElementFunction() {
  return [kind = getKind()](Bits x) -> int64_t {
    int64_t a = wrap(x[0], 32), b = wrap(x[1], 32);
    // A table also has entries for the cases that never occur.
    if (b == 0)
      return 0;
    if (kind == DivisionKind::Truncate)
      return a / b;
    int64_t quotient = llvm::divideFloorSigned(a, b);
    return kind == DivisionKind::Floor ? quotient : a - quotient * b;
  };
}

ElementFunction WrappingOp::getElementFunction() {
  return [kind = getKind(), shift = getShift()](Bits x) {
    int64_t a = wrap(x[0], 32, kind == WrappingKind::LogicalShr);
    if (kind == WrappingKind::Mul)
      return applyScale(a * wrap(x[1], 32), {1, shift}, hw::Rounding::Natural);
    return kind == WrappingKind::Shl ? a << (x[1] & 31) : a >> (x[1] & 31);
  };
}

ElementFunction ethosu::CastOp::getElementFunction() {
  return [read = getReader(getSource())](Bits x) { return read(x[0]); };
}

ElementFunction LookupOp::getElementFunction() {
  if (getBits(getSource()) == 8)
    return [entries = getEntries()](Bits x) {
      return entries[int8_t(x[0]) - INT8_MIN];
    };
  return [entries = getEntries()](Bits x) {
    const int64_t *entry =
        &entries[(int16_t(x[0]) - INT16_MIN) >> fractionBits];
    return (entry[0] << fractionBits) +
           (entry[1] - entry[0]) * wrap(x[0], fractionBits, true);
  };
}

ElementFunction PReluOp::getElementFunction() {
  return [output = Output{getBits(getResult()), getOutput()},
          positive = getPositive(), negative = getNegative(),
          input = getReader({getIfm(), getInput()}),
          slope = getReader({getSlopes(), getSlopeInput()})](Bits x) {
    int64_t a = input(x[0]);
    return a < 0 ? evaluate(a * slope(x[1]), negative, output)
                 : evaluate(a, positive, output);
  };
}
