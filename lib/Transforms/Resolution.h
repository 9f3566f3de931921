//===- Resolution.h - Two passes, for one function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_RESOLUTION_H
#define ETHOSU_LIB_TRANSFORMS_RESOLUTION_H

#include "EthosU/Hardware/Target.h"
#include "mlir/IR/Block.h"

namespace ethosu {

/// What --ethosu-resolve-movement and --ethosu-order do to one function.
void resolveMovement(mlir::Block &body, const hw::Limits &limits);
void orderOps(mlir::Block &body);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_RESOLUTION_H
