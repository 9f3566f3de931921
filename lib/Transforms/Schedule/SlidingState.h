//===- SlidingState.h - State that is a window on a signal ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_SLIDINGSTATE_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_SLIDINGSTATE_H

#include "Backend/Common/Model/Limits.h"
#include "mlir/IR/Block.h"

namespace ethosu {

/// Where new samples are appended to a state, and all but the oldest are stored
/// back, appends them behind the state's own bytes and then slides the rest
/// down, in at most `mostCopies` steps. Expects ordered ops, whose movement
/// must not be resolved again. Returns whether there were any.
bool slideStateInPlace(mlir::Block &body, const hw::Limits &limits,
                       int64_t mostCopies);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_SLIDINGSTATE_H
