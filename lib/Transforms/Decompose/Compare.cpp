//===- Compare.cpp - Comparisons, as differences --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

/// A difference saturates, so it keeps its sign. A clamp or a table does the
/// rest.
static Value expandCompare(CompareOp op, Rewriter &emit) {
  Predicate predicate = op.getPredicate();
  Output output{8};
  if (predicate == Predicate::Greater || predicate == Predicate::GreaterEqual) {
    output.stage = {
        .zeroPoint = predicate == Predicate::GreaterEqual, .min = 0, .max = 1};
  } else {
    auto test = [&](ArrayRef<int64_t> difference) {
      return applyPredicate(predicate, difference[0], 0);
    };
    output.stage.setTable(emit.table(8, mapColumns(getByteCases(), test)));
  }
  return emit.binary(BinaryKind::Sub, {op.getLhs(), op.getInput()},
                     {op.getRhs(), op.getRhsInput()}, output);
}

void decompose::populateComparePatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-compare", expandCompare);
}
