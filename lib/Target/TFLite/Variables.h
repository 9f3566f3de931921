//===- Variables.h - TOSA variables in a .tflite file ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_VARIABLES_H
#define ETHOSU_LIB_TARGET_TFLITE_VARIABLES_H

#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

/// Turns the variables of a TOSA host into TFLite's resource variables, which a
/// new subgraph initialises before the first inference.
void convertTosaVariables(mlir::ModuleOp module);

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_TFLITE_VARIABLES_H
