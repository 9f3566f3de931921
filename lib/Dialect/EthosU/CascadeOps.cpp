//===- CascadeOps.cpp - Regions that run stripe by stripe -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Annotations.h"
#include "MovementOps.h"

using namespace mlir;
using namespace ethosu;

void YieldOp::build(OpBuilder &, OperationState &) {}

LogicalResult CascadeOp::verifyRegions() {
  if (getBody()->getTerminator()->getOperandTypes() != getResultTypes())
    return emitOpError("must yield values of its result types");
  for (Operation &op : getBody()->without_terminator()) {
    if (isa<ComputeOpInterface>(op) && !op.hasAttr(scheduleAttrName) &&
        !op.hasAttr(chainedAttrName))
      return op.emitOpError() << "needs an '" << scheduleAttrName << "'";
    if (!isa<ComputeOpInterface, ConstantOp, ViewOp, AssembleOp, BitcastOp>(op))
      return op.emitOpError("cannot be part of a cascade");
  }
  return success();
}
