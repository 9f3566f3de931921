//===- Budget.cpp - A bound on what ops expand into -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Budget.h"

using namespace mlir;
using namespace ethosu;

/// No op needs nearly this many patterns, even counting those for its views. So
/// the limit is met only by patterns that undo each other, and stops them.
constexpr int64_t mostRewrites = 64 * limits::npuOperations;

Budget::Budget(Operation *root, Listener *next, int64_t most)
    : ForwardingListener(next), most(most) {
  root->walk([&](Operation *op) { charge(op); });
}

Value Budget::preempt(Emitter &emit, int64_t count, ArrayRef<int64_t> shape,
                      unsigned bits, int64_t room) {
  if (count <= room)
    return nullptr;
  return UnrealizedConversionCastOp::create(emit.getBuilder(), emit.getLoc(),
                                            emit.getType(shape, bits),
                                            ValueRange())
      .getResult(0);
}

void Budget::charge(Operation *op) {
  count += isa<ComputeOpInterface>(op);
  bool isStandIn = isa<UnrealizedConversionCastOp>(op) && !op->getNumOperands();
  if (!culprit && (isStandIn || count > most))
    culprit = op->getLoc();
}

void Budget::chargeRewrite(Operation *op) {
  if (++rewrites > mostRewrites && !culprit)
    culprit = op->getLoc();
}

LogicalResult Budget::check() const {
  if (!culprit)
    return success();
  if (rewrites > mostRewrites)
    return emitError(*culprit, "the rewrites do not settle, which is a bug");
  return emitError(*culprit,
                   limits::describeExcess("the model", most, "NPU operations"));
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
