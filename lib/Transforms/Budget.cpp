//===- Budget.cpp - A bound on what ops expand into -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Budget.h"
#include "EthosU/Support/Limits.h"

using namespace mlir;
using namespace ethosu;

Budget::Budget(Operation *root, Listener *next) : ForwardingListener(next) {
  root->walk([&](Operation *op) { charge(op); });
}

Value Budget::preempt(Emitter &emit, int64_t count, ArrayRef<int64_t> shape,
                      unsigned bits) {
  if (count <= limits::npuOperations)
    return nullptr;
  return UnrealizedConversionCastOp::create(emit.getBuilder(), emit.getLoc(),
                                            emit.getType(shape, bits),
                                            ValueRange())
      .getResult(0);
}

void Budget::charge(Operation *op) {
  count += isa<ComputeOpInterface>(op);
  bool isStandIn = isa<UnrealizedConversionCastOp>(op) && !op->getNumOperands();
  if (!culprit && (isStandIn || count > limits::npuOperations))
    culprit = op->getLoc();
}

LogicalResult Budget::check() const {
  if (!culprit)
    return success();
  return emitError(*culprit,
                   limits::describeExcess("the model", limits::npuOperations,
                                          "NPU operations"));
}

void Budget::notifyOperationInserted(Operation *op,
                                     OpBuilder::InsertPoint previous) {
  if (!previous.isSet())
    charge(op);
  ForwardingListener::notifyOperationInserted(op, previous);
}

void Budget::notifyOperationErased(Operation *op) {
  count -= isa<ComputeOpInterface>(op);
  ForwardingListener::notifyOperationErased(op);
}
