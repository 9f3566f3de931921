//===- TFLOps.h - Operations of the tfl dialect ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_TFLOPS_H
#define ETHOSU_LIB_DIALECT_TFL_TFLOPS_H

#include "TFLDialect.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "Dialect/TFL/TFLOps.h.inc"

#endif // ETHOSU_LIB_DIALECT_TFL_TFLOPS_H
