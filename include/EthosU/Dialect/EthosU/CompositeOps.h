//===- CompositeOps.h - Ops that fitting expands --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_DIALECT_ETHOSU_COMPOSITEOPS_H
#define ETHOSU_DIALECT_ETHOSU_COMPOSITEOPS_H

#include "EthosU/Dialect/EthosU/EthosUInterfaces.h"

#define GET_OP_CLASSES
#include "EthosU/Dialect/EthosU/CompositeOps.h.inc"

#endif // ETHOSU_DIALECT_ETHOSU_COMPOSITEOPS_H
