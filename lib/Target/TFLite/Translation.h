//===- Translation.h - TFLite import and export ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_TRANSLATION_H
#define ETHOSU_LIB_TARGET_TFLITE_TRANSLATION_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ethosu {

/// Translates a .tflite file to a verified module of the tfl dialect, or emits
/// one error and returns null. Constants point into `file`, so the context
/// shares its ownership. Stale entries of signatures are repaired, with a
/// warning; if `forgivesSignatures`, even those whose tensor does not exist.
mlir::OwningOpRef<mlir::ModuleOp>
importTFLite(const std::shared_ptr<const llvm::MemoryBuffer> &file,
             mlir::MLIRContext *context, bool forgivesSignatures = false);

/// Writes a verified module of the tfl dialect as a .tflite file, or emits an
/// error and writes nothing. The bytes depend only on what the module prints.
mlir::LogicalResult exportTFLite(mlir::ModuleOp module, llvm::raw_ostream &os);

/// Turns the programs of a compiled module into `ethos-u` custom operators, and
/// its buffers into arena offsets, which leaves only the tfl dialect. A module
/// that was not compiled stays as it is.
mlir::LogicalResult packForTFLite(mlir::ModuleOp module);

/// Registers --import-tflite and --export-tflite. The second parses the
/// dialects that `addDialects` registers, to accept their attributes.
void registerTFLiteTranslations(void (*addDialects)(mlir::DialectRegistry &));

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_TFLITE_TRANSLATION_H
