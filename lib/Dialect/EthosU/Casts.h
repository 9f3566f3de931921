//===- Casts.h - The edge of a source dialect -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_CASTS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_CASTS_H

#include "mlir/IR/Operation.h"

namespace ethosu {

/// Whether `op` only changes a tensor's type, at the edge of a source dialect.
bool isCast(mlir::Operation *op);
mlir::Value skipCasts(mlir::Value value);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_CASTS_H
