//===- Resolution.h - Two passes, for one function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H

#include "Backend/Common/Lowering/Backend.h"
#include "mlir/IR/Block.h"

namespace ethosu {

/// What --ethosu-resolve-movement and --ethosu-order do to one function.
/// The first fails, with no message, if it would take too many copies.
mlir::LogicalResult resolveMovement(mlir::Block &body, const Backend &backend);
void orderOps(mlir::Block &body);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H
