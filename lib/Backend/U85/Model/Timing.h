//===- Timing.h - The cycles that a command takes -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/internals/u85-simulator.md gives the method and its error.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_TIMING_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_TIMING_H

#include "Backend/Common/Model/Cost.h"
#include "U85Target.h"

namespace ethosu::u85 {

/// The time that the output unit takes for one micro-block, at its best.
constexpr double microBlockOutputCycles = 8;

/// The time that the MAC array takes for one micro-block of the windowed `op`.
double getMicroBlockCycles(const U85Target &target, const KernelOperation &op);

/// What the operations of one chain, which must verify, take with the NPU to
/// themselves. An operation on its own is a chain of one.
Cost estimateCost(llvm::ArrayRef<const KernelOperation *> chain,
                  const System &system);
Cost estimateCost(const Dma &dma, const System &system);
/// The cost of the next `bytes` of a command stream, which is read ahead.
Cost estimateFetch(int64_t bytes, const System &system);
/// Whether the small buffer of the scales' read channel, and not the port,
/// limits how fast they come from the constants.
bool isScaleChannelSlow(const System &system);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_TIMING_H
