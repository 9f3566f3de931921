//===- Signatures.h - A model's named entry points ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tools that add or remove a QUANTIZE at a model's edge often leave its
// signatures as they were. An entry is then stale: it names a tensor that is no
// longer an input or an output.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_SIGNATURES_H
#define ETHOSU_LIB_TARGET_TFLITE_SIGNATURES_H

#include "Importer.h"
#include "mlir/IR/BuiltinOps.h"

namespace ethosu::tflite {

/// Sets `tfl.signatures`. A stale entry goes to an input or an output that has
/// no name yet, with a warning. One whose tensor does not exist at all is an
/// error, unless `forgivesMissingTensors`.
mlir::LogicalResult importSignatures(const Source &source, const Model &model,
                                     mlir::ModuleOp module,
                                     bool forgivesMissingTensors,
                                     EmitError emitError);

/// Removes, with a warning, the entries that are at no edge of their subgraph.
/// In a compiled model their tensors are gone, or soon overwritten.
void dropInnerPorts(mlir::ModuleOp module);

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_SIGNATURES_H
