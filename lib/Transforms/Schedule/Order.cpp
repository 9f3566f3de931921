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

/// The ops that read the state that `store` overwrites, and the views of it.
static SmallVector<Operation *> getReaders(StoreStateOp store) {
  SmallVector<Operation *> readers(store.getState().getUsers());
  llvm::erase(readers, store);
  for (unsigned index = 0; index < readers.size(); ++index)
    if (Operation *reader = readers[index];
        isa<ViewOp, BitcastOp, AssembleOp>(reader))
      llvm::append_range(readers, reader->getUsers());
  llvm::sort(readers, std::mem_fn(&Operation::isBeforeInBlock));
  return readers;
}

static bool onlyMovesBytes(Operation *op) {
  auto identity = dyn_cast<IdentityOp>(op);
  return identity ? identity.isCopy() : isa<ViewOp, AssembleOp>(op);
}

/// Moves `store`, and the copies that serve only it, up to the first place
/// where they can run. The new state then takes no bytes of its own for long.
static void hoistStore(StoreStateOp store) {
  SetVector<Operation *> moved;
  moved.insert(store);
  SmallVector<Operation *> readers = getReaders(store);
  Operation *awaited = store->getPrevNode();
  auto isMoved = [&](Operation *op) { return moved.contains(op); };
  for (; awaited; awaited = awaited->getPrevNode()) {
    if (llvm::none_of(awaited->getUsers(), isMoved) &&
        !llvm::is_contained(readers, awaited))
      continue;
    if (!onlyMovesBytes(awaited) || !llvm::all_of(awaited->getUsers(), isMoved))
      break;
    moved.insert(awaited);
  }
  for (Operation *op : moved) {
    if (awaited)
      op->moveAfter(awaited);
    else
      op->moveBefore(&store->getBlock()->front());
  }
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
  // State is overwritten only after all that reads it.
  auto stores = llvm::to_vector(body.getOps<StoreStateOp>());
  for (StoreStateOp store : llvm::reverse(stores))
    stack.emplace_back(store, false);
  for (StoreStateOp store : stores)
    for (Operation *reader : getReaders(store))
      if (!reader->use_empty())
        stack.emplace_back(reader, false);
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
  llvm::for_each(stores, hoistStore);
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
