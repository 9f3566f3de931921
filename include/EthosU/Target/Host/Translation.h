//===- Translation.h - The host side, for another compiler ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TARGET_HOST_TRANSLATION_H
#define ETHOSU_TARGET_HOST_TRANSLATION_H

#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

/// Rewrites finished `npu` IR to have no op, type or attribute of the `ethosu`
/// and `npu` dialects. Each program becomes an external function
/// `@ethosu.NAME`, whose builtin attributes say how a runtime can serve it.
mlir::LogicalResult detachPrograms(mlir::ModuleOp module);

/// Registers --export-host.
void registerHostTranslation(void (*addDialects)(mlir::DialectRegistry &));

} // namespace ethosu

#endif // ETHOSU_TARGET_HOST_TRANSLATION_H
