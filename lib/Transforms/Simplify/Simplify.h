//===- Simplify.h - The parts of --ethosu-simplify ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "../Rewrite.h"
#include "EthosU/Dialect/EthosU/Arithmetic.h"
#include "EthosU/Dialect/EthosU/Tabulation.h"

namespace ethosu::simplify {

void populateChainRewrites(RewriteSet &rewrites);
void populateChannelRewrites(RewriteSet &rewrites);
void populateIdentityRewrites(RewriteSet &rewrites);
void populateMovementRewrites(RewriteSet &rewrites);
void populatePadRewrites(RewriteSet &rewrites);
void populateSumRewrites(RewriteSet &rewrites);

/// What operand `index` of `op` counts as, if less its zero point it is
/// `value`.
int64_t scaleOperand(BinaryElementwiseOp op, unsigned index, int64_t value);

/// How many bytes the views of computed tensors read out of order.
int64_t countReorderedBytes(mlir::ModuleOp module);

/// Returns whether it changed anything. The views that it leaves need folding.
bool cancelTransposes(mlir::ModuleOp module);

} // namespace ethosu::simplify

#endif // ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
