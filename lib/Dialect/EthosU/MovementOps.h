//===- MovementOps.h - Constants and data movement ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_MOVEMENTOPS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_MOVEMENTOPS_H

#include "EthosUInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

#define GET_OP_CLASSES
#include "Dialect/EthosU/MovementOps.h.inc"

#endif // ETHOSU_LIB_DIALECT_ETHOSU_MOVEMENTOPS_H
