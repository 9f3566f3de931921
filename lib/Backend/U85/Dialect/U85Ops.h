//===- U85Ops.h - The commands that only a U85 has --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_DIALECT_U85OPS_H
#define ETHOSU_LIB_BACKEND_U85_DIALECT_U85OPS_H

#include "Backend/U85/Model/Commands.h"
#include "Dialect/NPU/NPUOps.h"

ETHOSU_SPELL_ENUM(u85, OperationKind)
ETHOSU_SPELL_ENUM(u85, RoundingMode)
ETHOSU_SPELL_ENUM(u85, Storage)
ETHOSU_SPELL_ENUM(u85, TableKind)

#include "Backend/U85/Dialect/U85Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Backend/U85/Dialect/U85Attrs.h.inc"

namespace ethosu::u85 {
RoundedScaleAttr getScaleAttr(mlir::MLIRContext *context,
                              const RoundedScale &scale);
} // namespace ethosu::u85

#define GET_OP_CLASSES
#include "Backend/U85/Dialect/U85Ops.h.inc"

#endif // ETHOSU_LIB_BACKEND_U85_DIALECT_U85OPS_H
