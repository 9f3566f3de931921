//===- ProvenGround.h - What Arm's compiler keeps away from ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The simulator computes a result for each of these behaviours, but only by our
// own assumptions: Arm's compiler goes out of its way to avoid them. So a
// stream that has one still runs, and the compiler never writes one.
// docs/extensions.md gives the evidence.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_SIMULATOR_PROVENGROUND_H
#define ETHOSU_SIMULATOR_PROVENGROUND_H

#include "EthosU/Hardware/Target.h"

namespace ethosu::sim {

/// Checks the types and the operand scaling of one operation.
llvm::Error checkProvenArithmetic(const hw::KernelOperation &op);

/// Checks the BLOCKDEP of `next`, for which 0 always passes.
llvm::Error checkProvenOverlap(const hw::KernelOperation &previous,
                               const hw::KernelOperation &next);

/// Applies both checks, and the target's own, to a stream. Fails with a
/// CommandError for the first command that does not pass.
llvm::Error checkProvenGround(const hw::Target &target,
                              const hw::DecodedStream &stream);

} // namespace ethosu::sim

#endif // ETHOSU_SIMULATOR_PROVENGROUND_H
