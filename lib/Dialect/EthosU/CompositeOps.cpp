//===- CompositeOps.cpp - Ops that fitting expands ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/CompositeOps.h"
#include "Verifiers.h"

using namespace mlir;
using namespace ethosu;

#define GET_OP_CLASSES
#include "EthosU/Dialect/EthosU/CompositeOps.cpp.inc"

void EthosUDialect::registerCompositeOps() {
  addOperations<
#define GET_OP_LIST
#include "EthosU/Dialect/EthosU/CompositeOps.cpp.inc"
      >();
}

SmallVector<int64_t> PadOp::getAfter() {
  SmallVector<int64_t> after;
  for (auto [padded, size, before] : llvm::zip_equal(
           getShape(getResult()), getShape(getSource()), getBefore()))
    after.push_back(padded - size - before);
  return after;
}

LogicalResult PadOp::verify() {
  if (getBefore().size() != getShape(getSource()).size())
    return emitOpError("needs one entry of 'before' for each axis");
  for (auto [axis, after] : llvm::enumerate(getAfter()))
    if (after < 0)
      return emitOpError() << "has a result that is too small on axis " << axis;
  return success();
}

LogicalResult ReduceOp::verify() {
  for (auto [size, reduced] :
       llvm::zip_equal(getShape(getIfm()), getShape(getOfm())))
    if (reduced != size && reduced != 1)
      return emitOpError() << "cannot reduce " << size << " to " << reduced;
  if (getKind() != ReduceKind::Sum && getScale() != hw::Scale())
    return emitOpError("takes a scale only for a sum");
  return success(succeeded(verifyScale(*this, getScale())) &&
                 succeeded(verifyInput(*this, getIfm(), getInput())) &&
                 succeeded(verifyOutput(*this, getOutput())));
}
