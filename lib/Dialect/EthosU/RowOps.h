//===- RowOps.h - Compute ops that read whole rows --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ROWOPS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_ROWOPS_H

#include "EthosUInterfaces.h"

#define GET_OP_CLASSES
#include "Dialect/EthosU/RowOps.h.inc"

namespace ethosu {

inline bool isRowOp(mlir::Operation *op) {
  return llvm::isa_and_present<RowProductOp, EncodedConv2DOp, RowExtremeOp,
                               SampleOp, RowGatherOp, RowScatterOp>(op);
}

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ROWOPS_H
