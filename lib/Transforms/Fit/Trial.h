//===- Trial.h - Estimates a form by compiling it alone -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_FIT_TRIAL_H
#define ETHOSU_LIB_TRANSFORMS_FIT_TRIAL_H

#include "Transforms/Utils/Rewrite.h"
#include <unordered_map>

namespace ethosu {

/// An `Estimator`. It copies a form into a network of its own, fits that,
/// resolves its movement, and has the back end score a plain plan for it.
class Trials {
public:
  Trials(llvm::ArrayRef<RewriteSet *> stages, const Backend &backend)
      : stages(stages), backend(backend) {}

  /// INT64_MAX if the form cannot be compiled, or the search is at its bounds.
  /// The first form is then chosen.
  int64_t estimate(mlir::Operation *op, const Candidate &form);

private:
  class Trial;
  int64_t run(Trial &trial);

  llvm::SmallVector<RewriteSet *> stages;
  const Backend &backend;
  /// Layers repeat, so like forms share their result. Were two hashes ever to
  /// collide, a slower form might be chosen, but never a wrong one.
  std::unordered_map<size_t, int64_t> known;
  /// The ops of a form have forms of their own, which are tried in turn.
  int level = 0;
  /// The ops that all trials have made, and the number at which the outermost
  /// trial of the moment gives up.
  int64_t numOps = 0, mostOps = 0;
  /// The outermost trials that have failed.
  int numFailures = 0;
};

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_FIT_TRIAL_H
