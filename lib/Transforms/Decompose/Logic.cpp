//===- Logic.cpp - Bitwise operations, as arithmetic and tables -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using enum BinaryKind;

/// A bitwise function of two int8 tensors. Four bits of each make one index.
static Value lookUpNibbles(Emitter &emit, Value lhs, Value rhs,
                           const ElementFunction &function) {
  auto lookUp = [&](Value bytes, auto entry) {
    return lookUpBytes(emit, bytes, 8,
                       llvm::map_to_vector(getByteCases(), entry));
  };
  auto getNibble = [&](unsigned shift) {
    auto take = [&](int64_t byte) { return (byte >> shift) & 15; };
    Value first = lookUp(lhs, take), second = lookUp(rhs, take);
    Value pairs = emit.binary(Add, first, second, {8, {.zeroPoint = INT8_MIN}},
                              {}, emit.factors(16, 1));
    return lookUp(pairs, [&](int64_t stored) {
      int64_t pair = stored - INT8_MIN;
      return wrap(function({pair / 16, pair % 16}) << shift, 8);
    });
  };
  Value high = getNibble(4), low = getNibble(0);
  return emit.binary(Add, high, low, Output::getPlain(8));
}

Value decompose::findOnes(LogicOp op) {
  for (Value operand : op->getOperands())
    if (op.getKind() == LogicKind::Xor &&
        getUniformValue(operand) == (op.getBoolean() ? 1 : -1))
      return operand;
  return {};
}

static Value expandLogic(LogicOp op, Rewriter &emit) {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  Output output{getBits(op)};
  // Flipping every bit of a number subtracts it from all ones.
  if (Value ones = findOnes(op))
    return emit.binary(Sub, ones, ones == rhs ? lhs : rhs, output);
  if (!op.getBoolean())
    return output.bits == 8
               ? lookUpNibbles(emit, lhs, rhs, op.getElementFunction())
               : Value();
  if (op.getKind() != LogicKind::Xor)
    return emit.binary(op.getKind() == LogicKind::And ? Min : Max, lhs, rhs,
                       output);
  return emit.cast(emit.compare(Predicate::NotEqual, lhs, rhs), output.bits);
}

void decompose::populateLogicPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-logic", expandLogic);
}
