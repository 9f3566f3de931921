//===- SlidingState.cpp - State that is a window on a signal --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SlidingState.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Transforms/Utils/OpUtils.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;

/// The copy of which `value` is the result, or a reshape of it.
static IdentityOp getCopy(Value value) {
  if (auto view = value.getDefiningOp<ViewOp>(); view && view.isReshape())
    value = view.getSource();
  auto copy = value.getDefiningOp<IdentityOp>();
  return copy && copy.isCopy() && copy->hasOneUse() ? copy : nullptr;
}

/// The last op that reads `value`, or a view of it. Null if one of them needs
/// it to be a tensor of its own.
static Operation *findLastReader(Value value) {
  Operation *last = value.getDefiningOp();
  for (Operation *user : value.getUsers()) {
    Operation *reader = isa<ViewOp>(user) ? findLastReader(user->getResult(0))
                        : isa<ComputeOpInterface>(user) ? user
                                                        : nullptr;
    if (!reader)
      return nullptr;
    last = last->isBeforeInBlock(reader) ? reader : last;
  }
  return last;
}

/// The piece of `window` that starts it with a copy of `state`, if that and the
/// store are all that use the state.
static OpOperand *findOldSamples(AssembleOp window, Value state) {
  IndexMap start = IndexMap::getIdentity(getNumElements(state));
  for (OpOperand &piece : window->getOpOperands()) {
    IdentityOp copy = getCopy(piece.get());
    if (!copy || window.getMap(piece.getOperandNumber()) != start)
      continue;
    auto view = copy.getIfm().getDefiningOp<ViewOp>();
    if (view && !(view.isReshape() && view->hasOneUse()))
      continue;
    if ((view ? view.getSource() : copy.getIfm()) == state && state.hasNUses(2))
      return &piece;
  }
  return nullptr;
}

static bool slide(StoreStateOp store, const hw::Limits &limits,
                  int64_t mostCopies) {
  IdentityOp kept = getCopy(store.getValue());
  auto newest = kept ? kept.getIfm().getDefiningOp<ViewOp>() : nullptr;
  auto window =
      newest ? newest.getSource().getDefiningOp<AssembleOp>() : nullptr;
  if (!window)
    return false;
  int64_t size = getNumElements(newest), step = getNumElements(window) - size;
  int64_t depth = std::gcd(std::gcd(size, step), getShape(newest).back());
  OpOperand *old = findOldSamples(window, store.getState());
  Operation *last = findLastReader(window);
  if (!old || !last || newest.getMap() != IndexMap(step, {size}, {1}) ||
      size > mostCopies * step || step > limits.extent * depth)
    return false;

  // No copy may write what it reads, so each moves one step's samples.
  OpBuilder builder(last->getNextNode());
  Emitter emit(builder, kept.getLoc());
  SmallVector<Piece> pieces;
  for (int64_t first = 0; first < size; first += step) {
    int64_t count = std::min(step, size - first);
    pieces.push_back(
        {emit.copy(emit.view(window, {1, 1, count / depth, depth},
                             IndexMap(first + step, {count}, {1}))),
         IndexMap(first, {count}, {1})});
  }
  StoreStateOp::create(builder, store.getLoc(),
                       emit.assemble(getShape(store.getValue()), pieces),
                       store.getState());
  old->set(store.getState());
  store.erase();
  return true;
}

bool ethosu::slideStateInPlace(Block &body, const hw::Limits &limits,
                               int64_t mostCopies) {
  bool changed = false;
  for (StoreStateOp store : llvm::to_vector(body.getOps<StoreStateOp>()))
    changed |= slide(store, limits, mostCopies);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (changed && isOpTriviallyDead(&op))
      op.erase();
  return changed;
}
