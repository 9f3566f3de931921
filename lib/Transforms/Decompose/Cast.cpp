//===- Cast.cpp - Casts, as moves of bytes --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

Value decompose::takeLowBits(Emitter &emit, Value value, unsigned bits) {
  Value parts =
      emit.bitcast(value, {getNumElements(value), getBits(value) / bits}, bits);
  return emit.reshape(emit.slice(parts, 1, {0, 1}), getShape(value));
}

Value decompose::joinHalves(Emitter &emit, Value low, Value high) {
  int64_t column[] = {getNumElements(low), 1};
  Value pairs =
      emit.concat({emit.reshape(low, column), emit.reshape(high, column)}, 1);
  return emit.bitcast(pairs, getShape(low), 2 * getBits(low));
}

Value decompose::expandCast(ethosu::CastOp op, Rewriter &emit) {
  Value source = op.getSource();
  unsigned bits = getBits(op);
  if (bits < getBits(source))
    return takeLowBits(emit, source, bits);
  if (bits < 64 || getBits(source) == 64)
    return emit.identity(source, Output::getPlain(bits));
  Value low = widen(emit, source);
  return joinHalves(emit, low, getSigns(emit, low));
}

void decompose::populateCastPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-cast", expandCast);
}
