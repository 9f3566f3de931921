//===- Translation.h - Raw output -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_RAW_TRANSLATION_H
#define ETHOSU_LIB_TARGET_RAW_TRANSLATION_H

#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

/// Writes finished `npu` IR as the NumPy archive that ExecuTorch reads, or
/// emits an error and writes nothing. The module must have one host function,
/// which does no more than invoke one program.
mlir::LogicalResult exportRaw(mlir::ModuleOp module, llvm::raw_ostream &os);

/// Registers --export-raw.
void registerRawTranslation(void (*addDialects)(mlir::DialectRegistry &));

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_RAW_TRANSLATION_H
