//===- Casts.cpp - The edge of a source dialect ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Casts.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

bool ethosu::isCast(Operation *op) {
  return isa_and_nonnull<quant::StorageCastOp, UnrealizedConversionCastOp>(
             op) &&
         op->getNumOperands() == 1 && op->getNumResults() == 1;
}

Value ethosu::skipCasts(Value value) {
  while (isCast(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}
