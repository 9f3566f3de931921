//===- U55Ops.h - The kernel operations of a U55 ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_DIALECT_U55OPS_H
#define ETHOSU_LIB_BACKEND_U55_DIALECT_U55OPS_H

#include "Backend/U55/Model/Commands.h"
#include "Dialect/NPU/NPUOps.h"

ETHOSU_SPELL_ENUM(u55, Accumulator)
ETHOSU_SPELL_ENUM(u55, OperationKind)

#define GET_ATTRDEF_CLASSES
#include "Backend/U55/Dialect/U55Attrs.h.inc"

#define GET_OP_CLASSES
#include "Backend/U55/Dialect/U55Ops.h.inc"

namespace ethosu::u55 {

/// Adds the op to the npu dialect. Stored IR calls it `npu.kernel`, so it
/// cannot have a dialect of its own.
void registerKernelOp(mlir::DialectRegistry &registry);

/// Sets the registers that `scaling` stands for.
void setOperandScaling(KernelOperation &op, OperandScalingAttr scaling);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_DIALECT_U55OPS_H
