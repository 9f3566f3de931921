//===- ComputeOps.h - Operations of the NPU's kinds -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_COMPUTEOPS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_COMPUTEOPS_H

#include "EthosUInterfaces.h"

#define GET_OP_CLASSES
#include "Dialect/EthosU/ComputeOps.h.inc"

#endif // ETHOSU_LIB_DIALECT_ETHOSU_COMPUTEOPS_H
