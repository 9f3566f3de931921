//===- Trial.h - Estimates a form by compiling it alone -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_FIT_TRIAL_H
#define ETHOSU_LIB_TRANSFORMS_FIT_TRIAL_H

#include "Transforms/Utils/Rewrite.h"

namespace ethosu {

/// An `Estimator`. It copies `form` into a network of its own, applies `stages`
/// to that, resolves its movement, and has the back end score a plain plan
/// for it. A form that cannot be compiled takes INT64_MAX.
int64_t estimateByTrial(mlir::Operation *op, const Candidate &form,
                        llvm::ArrayRef<RewriteSet *> stages,
                        const Backend &backend);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_FIT_TRIAL_H
