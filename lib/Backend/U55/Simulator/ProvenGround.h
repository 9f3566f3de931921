//===- ProvenGround.h - What Arm's compiler keeps away from ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The simulator computes a result for each of these behaviours, but only by our
// own assumptions: Arm's compiler goes out of its way to avoid them. So a
// stream that has one still runs, and the compiler never writes one.
// docs/internals/extensions.md gives the evidence.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_PROVENGROUND_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_PROVENGROUND_H

#include "Backend/U55/Model/U55Target.h"

namespace ethosu::u55 {

/// Checks the types and the operand scaling of one operation.
llvm::Error checkProvenArithmetic(const KernelOperation &op);

/// Checks the BLOCKDEP of `next`, for which 0 always passes.
llvm::Error checkProvenOverlap(const KernelOperation &previous,
                               const KernelOperation &next);

/// Applies both checks, and the target's own, to a stream. Fails with a
/// CommandError for the first command that does not pass.
llvm::Error checkProvenGround(const U55Target &target,
                              const CommandList &stream);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_PROVENGROUND_H
