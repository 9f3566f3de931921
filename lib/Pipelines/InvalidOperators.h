//===- InvalidOperators.h - What no interpreter can run -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_INVALIDOPERATORS_H
#define ETHOSU_LIB_PIPELINES_INVALIDOPERATORS_H

#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

/// Legalisation leaves to the CPU an operator whose shapes or scales make no
/// sense, like any other that it refuses. On a board that would be a failed
/// inference or garbage, so this reports the first as an error.
mlir::LogicalResult refuseInvalidOperators(mlir::ModuleOp module);

} // namespace ethosu

#endif // ETHOSU_LIB_PIPELINES_INVALIDOPERATORS_H
