//===- Wrapping.cpp - Wrapping arithmetic, by ops that saturate -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Transforms/Utils/Bounds.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using enum BinaryKind;

/// The low 32 bits of a product, from the products of 16-bit halves. With `x`
/// as `65536 * high + low` for a signed `low`, `high` is `x / 65536` rounded.
static Value multiply(Emitter &emit, Value x, Value y) {
  auto isShort = [](Value value) {
    return getBounds(value).fits(IntRange::get(16, false));
  };
  if (isShort(x))
    std::swap(x, y);
  auto getLow = [&](Value value) { return takeLowBits(emit, value, 16); };
  auto getHigh = [&](Value value) {
    return getLow(combine(emit, Shr, value, 16));
  };
  Value a = getLow(x), b = getLow(y);
  Value product = combine(emit, Mul, a, b);
  Value cross = combine(emit, Mul, getHigh(x), b);
  if (!isShort(y)) {
    Value first = widen(emit, getLow(cross));
    cross = combine(emit, Add, first, combine(emit, Mul, a, getHigh(y)));
  }
  Value carry = combine(emit, Sub, product, 1 << 15, 16);
  return joinHalves(emit, getLow(product),
                    getLow(combine(emit, Add, cross, carry)));
}

/// The NPU's shift rounds to nearest, so half of the divisor is taken away
/// first.
static Value shiftRight(Emitter &emit, Value value, Value amounts) {
  // Minus half of the divisor, or 0. Saturation does not change the quotient.
  Value half =
      combine(emit, Add, combine(emit, Shl, emit.scalar(amounts, -1), amounts),
              int64_t(0), 1);
  value = combine(emit, Add, value, foldToConstant(emit, half));
  return combine(emit, Shr, value, amounts);
}

/// `value - multiple * 2^(complement + 1)`, of which half fits 32 bits.
static Value subtractAbove(Emitter &emit, Value value, Value multiple,
                           Value complement) {
  Value half = combine(emit, Shl, multiple, complement);
  return combine(emit, Sub, combine(emit, Sub, value, half), half);
}

static Value expandWrapping(WrappingOp op, Rewriter &emit) {
  Value value = op.getLhs(), amounts = op.getRhs();
  if (op.getKind() == WrappingKind::Mul)
    return multiply(emit, op.getLhs(), op.getRhs());
  if (op.getKind() == WrappingKind::Shr)
    return shiftRight(emit, value, amounts);

  Value complement = foldToConstant(
      emit, combine(emit, Sub, emit.scalar(amounts, 31), amounts));
  if (op.getKind() == WrappingKind::Shl) {
    // The NPU must not overflow, so the bits that would fall off go first.
    Value above = combine(emit, Shr, shiftRight(emit, value, complement), 1);
    return combine(emit, Shl, subtractAbove(emit, value, above, complement),
                   amounts);
  }
  // Clear the copies of the sign, of which an amount of 0 makes none.
  Value isShifted =
      foldToConstant(emit, widen(emit, emit.compare(Predicate::Greater, amounts,
                                                    emit.scalar(amounts, 0))));
  Value signs = combine(emit, Mul, getSigns(emit, value), isShifted);
  return subtractAbove(emit, shiftRight(emit, value, amounts), signs,
                       complement);
}

void decompose::populateWrappingPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-wrapping", expandWrapping);
}
