//===- Simplify.h - The parts of --ethosu-simplify ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "../Rewrite.h"

namespace ethosu::simplify {

void populateChannelRewrites(RewriteSet &rewrites);
void populateIdentityRewrites(RewriteSet &rewrites);
void populateMovementRewrites(RewriteSet &rewrites);
void populatePadRewrites(RewriteSet &rewrites);
void populateTransposeRewrites(RewriteSet &rewrites);

} // namespace ethosu::simplify

#endif // ETHOSU_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
