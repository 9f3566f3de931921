//===- PointwiseOps.h - Composite ops that treat each element by itself ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_POINTWISEOPS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_POINTWISEOPS_H

#include "Emitter.h"

#define GET_OP_CLASSES
#include "Dialect/EthosU/PointwiseOps.h.inc"

#endif // ETHOSU_LIB_DIALECT_ETHOSU_POINTWISEOPS_H
