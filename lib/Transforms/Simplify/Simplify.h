//===- Simplify.h - The parts of --ethosu-simplify ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Tabulation.h"
#include "Transforms/Utils/Rewrite.h"

namespace ethosu::simplify {

void populateChainPatterns(RewriteSet &patterns);
void populateChannelPatterns(RewriteSet &patterns);
void populateIdentityPatterns(RewriteSet &patterns);
void populateMovementPatterns(RewriteSet &patterns);
void populatePadPatterns(RewriteSet &patterns);

/// How many bytes the views of computed tensors read out of order.
int64_t countReorderedBytes(mlir::ModuleOp module);

/// Returns whether it changed anything. The views that it leaves need folding.
bool cancelTransposes(mlir::ModuleOp module, const RewriteSet &patterns);
constexpr llvm::StringLiteral transposeName = "cancel-transposes";

} // namespace ethosu::simplify

#endif // ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
