//===- Divide.cpp - Division by a constant, as multiplication -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using enum BinaryKind;

/// A multiplication gives the quotient or one more, and the sign of the
/// remainder tells which.
static Value expandDivide(DivideOp op, Rewriter &emit) {
  int64_t divisor = getUniformValue(op.getRhs()).value_or(0);
  if (divisor <= 0)
    return {};
  Value x = op.getLhs();
  // A negative number is truncated by rounding it up.
  if (op.getKind() == DivisionKind::Truncate)
    x = combine(emit, Add, x,
                combine(emit, Mul, getSigns(emit, x), 1 - divisor));

  uint32_t shift = 30 + llvm::Log2_64_Ceil(divisor);
  Value quotient = combine(
      emit, Mul, x, llvm::divideNearest(int64_t(1) << shift, divisor), shift);
  // The whole product could overflow.
  Value rest = x;
  for (int64_t part : {divisor / 2, divisor - divisor / 2})
    rest = combine(emit, Sub, rest, combine(emit, Mul, quotient, part));
  Value borrow = getSigns(emit, rest);
  Value result =
      op.getKind() == DivisionKind::FloorRemainder
          ? combine(emit, Sub, rest, combine(emit, Mul, borrow, divisor))
          : combine(emit, Add, quotient, borrow);
  return emit.broadcast(result, getShape(op));
}

void decompose::populateDividePatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-divide", expandDivide);
}
