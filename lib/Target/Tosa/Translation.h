//===- Translation.h - TOSA import ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TOSA_TRANSLATION_H
#define ETHOSU_LIB_TARGET_TOSA_TRANSLATION_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace ethosu {

/// Whether `file` has the identifier of a .tosa flatbuffer.
bool isTosaFile(llvm::StringRef file);

/// Translates a .tosa file of version 0.80, 1.0 or 1.1 to a verified module of
/// upstream's dialect, or emits one error and returns null. The file must be
/// aligned to 8 bytes.
mlir::OwningOpRef<mlir::ModuleOp> importTosa(llvm::MemoryBufferRef file,
                                             mlir::MLIRContext *context);

/// Registers --import-tosa.
void registerTosaTranslation();

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_TOSA_TRANSLATION_H
