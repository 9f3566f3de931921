//===- MovementOps.h - Constants and data movement ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_DIALECT_ETHOSU_MOVEMENTOPS_H
#define ETHOSU_DIALECT_ETHOSU_MOVEMENTOPS_H

#include "EthosU/Dialect/EthosU/EthosUInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

#define GET_OP_CLASSES
#include "EthosU/Dialect/EthosU/MovementOps.h.inc"

#endif // ETHOSU_DIALECT_ETHOSU_MOVEMENTOPS_H
