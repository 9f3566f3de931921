//===- Simplify.h - The parts of --ethosu-simplify ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "../Rewrite.h"
#include "EthosU/Dialect/EthosU/Arithmetic.h"

namespace ethosu::simplify {

void populateChainRewrites(RewriteSet &rewrites);
void populateChannelRewrites(RewriteSet &rewrites);
void populateIdentityRewrites(RewriteSet &rewrites);
void populateMovementRewrites(RewriteSet &rewrites);
void populatePadRewrites(RewriteSet &rewrites);
void populateSumRewrites(RewriteSet &rewrites);

/// Returns whether it changed anything. The views that it leaves need folding.
bool cancelTransposes(mlir::ModuleOp module);

/// The element that `operand` sees in the low bits of `stored`.
inline int64_t decode(int64_t stored, Operand operand) {
  unsigned bits = getBits(operand.value);
  return operand.isUnsigned ? stored & llvm::maxUIntN(bits)
                            : llvm::SignExtend64(stored, bits);
}

} // namespace ethosu::simplify

#endif // ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
