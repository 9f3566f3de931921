//===- Select.cpp - Selections, as sums of products -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

/// One of the two products is 0, so their sum is the other.
static Value expandSelect(SelectOp op, Rewriter &emit) {
  Output output{getBits(op)};
  Value mask = op.getCondition();
  if (output.bits != 8)
    mask = emit.identity(mask, output);
  Value first = emit.binary(BinaryKind::Mul, op.getOnTrue(), mask, output);
  Value inverse =
      emit.binary(BinaryKind::Sub, emit.scalar(mask, 1), mask, output);
  Value second = emit.binary(BinaryKind::Mul, op.getOnFalse(), inverse, output);
  return emit.binary(BinaryKind::Add, first, second, output);
}

void decompose::populateSelectPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-select", expandSelect);
}
