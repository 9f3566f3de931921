//===- CompositeOps.h - Ops that fitting expands --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_COMPOSITEOPS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_COMPOSITEOPS_H

#include "EthosUInterfaces.h"

#define GET_OP_CLASSES
#include "Dialect/EthosU/CompositeOps.h.inc"

#endif // ETHOSU_LIB_DIALECT_ETHOSU_COMPOSITEOPS_H
