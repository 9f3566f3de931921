//===- Order.cpp - Order the ops of NPU functions -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Resolution.h"
#include "Storage.h"
#include "Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_ORDER
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// The copies into `assemble` whose sources are done. Its whole result is
/// allocated once one piece is written, so running these then takes no more
/// memory, and may free their sources.
static SmallVector<Value> getReadyCopies(Operation *assemble,
                                         const SetVector<Operation *> &done) {
  return llvm::filter_to_vector(assemble->getOperands(), [&](Value piece) {
    auto copy = piece.getDefiningOp<IdentityOp>();
    if (!copy)
      return false;
    Operation *source = copy.getIfm().getDefiningOp();
    if (isa_and_nonnull<ViewOp>(source))
      source = source->getOperand(0).getDefiningOp();
    return !source || done.contains(source);
  });
}

void ethosu::orderOps(Block &body) {
  // The most compute ops on a path to each op.
  DenseMap<Operation *, unsigned> depths;
  for (Operation &op : body) {
    unsigned depth = 0;
    for (Value operand : op.getOperands())
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
    depths[&op] = depth + isa<ComputeOpInterface>(op);
  }

  // Order the ops depth first from the results, the deepest operand first. The
  // stack is explicit, since a deep network would overflow the call stack.
  SetVector<Operation *> ordered;
  DenseSet<Operation *> begun;
  SmallVector<std::pair<Operation *, bool>> stack;
  // State is overwritten only after the results are done.
  for (Operation &op : llvm::reverse(body))
    if (isa<StoreStateOp>(op))
      stack.emplace_back(&op, false);
  Operation *terminator = body.getTerminator();
  stack.emplace_back(terminator, false);
  while (!stack.empty()) {
    auto [op, isReady] = stack.pop_back_val();
    if (isReady && ordered.insert(op)) {
      for (Operation *user : op->getUsers()) {
        if (!isa<AssembleOp>(user) || !begun.insert(user).second)
          continue;
        SmallVector<Value> copies = getReadyCopies(user, ordered);
        for (Value copy : llvm::reverse(copies))
          stack.emplace_back(copy.getDefiningOp(), false);
      }
    }
    if (ordered.contains(op))
      continue;
    stack.emplace_back(op, true);
    SmallVector<OpOperand *> operands(
        llvm::make_pointer_range(op->getOpOperands()));
    auto getPriority = [&](OpOperand *operand) {
      return std::pair(depths.lookup(operand->get().getDefiningOp()),
                       ~operand->getOperandNumber());
    };
    llvm::sort(operands, [&](OpOperand *a, OpOperand *b) {
      return getPriority(a) < getPriority(b);
    });
    for (OpOperand *operand : operands)
      if (Operation *producer = operand->get().getDefiningOp())
        stack.emplace_back(producer, false);
  }

  for (Operation *op : ordered)
    op->moveBefore(&body, body.end());
  while (Operation *unused = ordered.front()->getPrevNode())
    unused->erase();
  terminator->moveBefore(&body, body.end());
}

namespace {
struct Order : ethosu::impl::OrderBase<Order> {
  void runOnOperation() override {
    for (func::FuncOp function : getNpuFunctions(getOperation()))
      if (!isPlanned(function))
        orderOps(function.front());
  }
};
} // namespace
