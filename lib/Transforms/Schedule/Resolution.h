//===- Resolution.h - Two passes, for one function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H

#include "Backend/Common/Lowering/Backend.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {

/// What --ethosu-resolve-movement and --ethosu-order do to one function.
/// The first fails, with no message, once it has more than `mostOps`.
mlir::LogicalResult resolveMovement(mlir::Block &body, const Backend &backend,
                                    int64_t mostOps = limits::npuOperations);
void orderOps(mlir::Block &body);

/// A plan is for the ops as they are, so they may no longer move.
inline bool isPlanned(mlir::func::FuncOp function) {
  return !function.getOps<CascadeOp>().empty();
}

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H
