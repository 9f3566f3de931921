//===- ResolveMovement.cpp - Copy only where strides will not do ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Copies.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Resolution.h"
#include "Storage.h"
#include "Transforms/Passes.h"
#include "Transforms/Utils/Budget.h"
#include "Transforms/Utils/Rewrite.h"

namespace ethosu {
#define GEN_PASS_DEF_RESOLVEMOVEMENT
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
class Resolver {
public:
  /// Stops early if the budget is spent.
  Resolver(MLIRContext *context, const Backend &backend, Budget &budget)
      : budget(budget), builder(context, &budget), backend(backend) {}

  void resolve(Block &body);
  void gatherResults(Block &body);

private:
  bool isSpent() const { return budget.isSpent(); }
  Copier getCopier(Operation *before) {
    builder.setInsertionPoint(before);
    return {Emitter(builder, before->getLoc()), backend, budget};
  }
  bool isReadable(Value value, const IndexMap &map) const;
  bool canBroadcast(ComputeOpInterface op, OpOperand &input) const;
  bool areUsesMovable(Value value, const IndexMap &map,
                      function_ref<bool(OpOperand &)> isSettled) const;
  bool isMovable(Value value, const IndexMap &map,
                 function_ref<bool(OpOperand &)> isSettled) const;

  void fitCopy(IdentityOp op);
  void reorderAtProducer(ViewOp view);
  void materialize(OpOperand &use);
  void store(OpOperand &use);
  void resolveView(ViewOp view);
  void resolveInputs(ComputeOpInterface op);
  void resolveWhole(OpOperand &use, DenseSet<Value> &claimed);
  void resolvePieces(AssembleOp op);

  Budget &budget;
  IRRewriter builder;
  const Backend &backend;
  DenseMap<Value, Value> denseCopies;
};
} // namespace

bool Resolver::isReadable(Value value, const IndexMap &map) const {
  return backend.canAddress(map, getFeatureMapShape(value), getBits(value),
                            Role::Input);
}

void Resolver::materialize(OpOperand &use) {
  Value &copy = denseCopies[use.get()];
  if (!copy)
    copy = getCopier(use.getOwner()).materialize(use.get());
  use.set(copy);
}

/// Replaces a view of a constant by a constant.
void Resolver::store(OpOperand &use) {
  builder.setInsertionPoint(use.getOwner());
  use.set(Emitter(builder, use.get().getLoc()).storeConstant(use.get()));
}

/// Leaves `view` with a source that is not a view.
void Resolver::resolveView(ViewOp view) {
  while (auto inner = view.getSource().getDefiningOp<ViewOp>()) {
    if (std::optional<IndexMap> map = view.getMap().then(inner.getMap())) {
      view.getSourceMutable().set(inner.getSource());
      view.setMap(*map);
    } else if (isStoredConstant(inner)) {
      store(view.getSourceMutable());
    } else {
      materialize(view.getSourceMutable());
    }
  }
}

bool Resolver::canBroadcast(ComputeOpInterface op, OpOperand &input) const {
  unsigned index = input.getOperandNumber();
  return op.getNumInputs() == 2 && isElementwise(op) &&
         backend.canBroadcast(op, index) &&
         getShape(op->getOperand(1 - index)) == getShape(op->getResult(0));
}

void Resolver::resolveInputs(ComputeOpInterface op) {
  for (OpOperand &use : op->getOpOperands()) {
    Value value = use.get();
    std::optional<ConstantView> constant = ConstantView::get(value);
    if (use.getOperandNumber() >= op.getNumInputs()) {
      // Weights are sliced by output channel, which takes a stride.
      if (!constant->map.getStrides(getShape(value)))
        store(use);
      continue;
    }
    if (constant && constant->getSplat() && canBroadcast(op, use)) {
      builder.setInsertionPoint(op);
      use.set(
          Emitter(builder, op.getLoc()).scalar(value, *constant->getSplat()));
    } else if (auto view = value.getDefiningOp<ViewOp>();
               view && !isStoredConstant(view) &&
               !isReadable(view, view.getMap())) {
      materialize(use);
    }
  }
}

/// Makes `use` all of a computed tensor, which no other such use has `claimed`.
void Resolver::resolveWhole(OpOperand &use, DenseSet<Value> &claimed) {
  Value root = use.get();
  while (Operation *op = root.getDefiningOp()) {
    auto view = dyn_cast<ViewOp>(op);
    if (!isa<BitcastOp>(op) && !(view && view.isReshape()))
      break;
    root = op->getOperand(0);
  }
  if (!isa_and_nonnull<ComputeOpInterface, AssembleOp>(root.getDefiningOp()) ||
      !claimed.insert(root).second)
    use.set(getCopier(use.getOwner()).materialize(use.get()));
}

/// Whether every use of `value` would still work if it lay at `map`.
/// `isSettled` says which uses by assemblies have been seen to.
bool Resolver::areUsesMovable(Value value, const IndexMap &map,
                              function_ref<bool(OpOperand &)> isSettled) const {
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    if (isa<ComputeOpInterface>(use.getOwner()))
      return isReadable(value, map);
    auto view = dyn_cast<ViewOp>(use.getOwner());
    if (!view)
      return isSettled(use);
    if (view->use_empty())
      return true;
    std::optional<IndexMap> composed = view.getMap().then(map);
    return composed && areUsesMovable(view, *composed, isSettled);
  });
}

/// Whether `value` can be written, and read, at `map`.
bool Resolver::isMovable(Value value, const IndexMap &map,
                         function_ref<bool(OpOperand &)> isSettled) const {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<ComputeOpInterface, AssembleOp>(op) ||
      !areUsesMovable(value, map, isSettled))
    return false;
  auto assemble = dyn_cast<AssembleOp>(op);
  if (!assemble)
    return backend.canAddress(map, getFeatureMapShape(value), getBits(value),
                              getResultRole(op));
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &piece) {
    std::optional<IndexMap> composed =
        assemble.getMap(piece.getOperandNumber()).then(map);
    return composed && isMovable(piece.get(), *composed, [&](OpOperand &use) {
             return &use == &piece;
           });
  });
}

/// The same piece without its view, if that only reorders its source.
static Piece skipView(const Piece &piece) {
  auto view = piece.value.getDefiningOp<ViewOp>();
  if (!view || getNumElements(view) != getNumElements(view.getSource()))
    return piece;
  if (std::optional<IndexMap> inverse = view.getMap().invert())
    if (std::optional<IndexMap> map = inverse->then(piece.map))
      return {view.getSource(), *map};
  return piece;
}

void Resolver::resolvePieces(AssembleOp op) {
  SmallVector<Piece> pieces;
  for (OpOperand &operand : op->getOpOperands()) {
    unsigned index = operand.getOperandNumber();
    Piece piece = skipView({operand.get(), op.getMap(index)});
    if (isMovable(piece.value, piece.map, [&](OpOperand &use) {
          return use.getOwner() == op && use.getOperandNumber() <= index;
        }))
      pieces.push_back(piece);
    else
      getCopier(op).copy(operand.get(), op.getMap(index), pieces);
  }
  op->setOperands(llvm::map_to_vector(pieces, [](auto &x) { return x.value; }));
  op.setMapsAttr(builder.getArrayAttr(
      llvm::map_to_vector(pieces, [&](auto &x) -> Attribute {
        return builder.getAttr<MapAttr>(x.map);
      })));
}

/// Outlining adds copies of any shape, after fitting has run. A copy of a view
/// that cannot be read needs no second copy.
void Resolver::fitCopy(IdentityOp op) {
  auto view = op.getIfm().getDefiningOp<ViewOp>();
  bool gathers = view && !view.getSource().getDefiningOp<ViewOp>() &&
                 !isReadable(view, view.getMap());
  if (!op.isCopy() ||
      (isImage(op) &&
       *llvm::max_element(getShape(op)) <= backend.getLimits().extent &&
       !gathers))
    return;
  op.replaceAllUsesWith(getCopier(op).materialize(op.getIfm()));
  builder.eraseOp(op);
}

/// A transpose or a reversal needs no copy if the op before it can write its
/// result that way.
void Resolver::reorderAtProducer(ViewOp view) {
  Value source = getSoleSource(view.getSource());
  auto producer = source ? source.getDefiningOp<ComputeOpInterface>() : nullptr;
  if (!producer || source != view.getSource() ||
      isReadable(view, view.getMap()) ||
      llvm::any_of(view->getUsers(), llvm::IsaPred<ViewOp, AssembleOp>))
    return;
  Piece piece = skipView({view, IndexMap::getIdentity(getNumElements(view))});
  if (piece.value != source ||
      !backend.canAddress(piece.map, getFeatureMapShape(source),
                          getBits(source), getResultRole(producer)))
    return;
  builder.setInsertionPoint(view);
  builder.replaceOp(
      view, Emitter(builder, view.getLoc()).assemble(getShape(view), piece));
}

/// Whether `value` is all of a copy of a computed tensor, and its only user.
static bool isOwnCopy(Value value) {
  Value source = getSoleSource(value);
  auto copy = source ? source.getDefiningOp<IdentityOp>() : nullptr;
  auto view = value.getDefiningOp<ViewOp>();
  return copy && copy.isCopy() && (!view || view.isReshape()) &&
         isa<OpResult>(skipViews(copy.getIfm()));
}

void Resolver::resolve(Block &body) {
  denseCopies.clear();
  for (auto load : llvm::make_early_inc_range(body.getOps<LoadStateOp>()))
    builder.replaceOp(load, getCopier(load).materialize(load.getState()));
  for (ViewOp view : llvm::make_early_inc_range(body.getOps<ViewOp>()))
    reorderAtProducer(view);
  for (IdentityOp op : llvm::make_early_inc_range(body.getOps<IdentityOp>()))
    if (!isSpent())
      fitCopy(op);
  // Settle the readers first, while every tensor is still dense. An assembly
  // then takes in a piece only if they can follow it.
  SmallVector<AssembleOp> assemblies(body.getOps<AssembleOp>());
  DenseSet<Value> results;
  for (Operation &op : body) {
    if (isSpent())
      return;
    if (auto view = dyn_cast<ViewOp>(op)) {
      resolveView(view);
    } else if (auto compute = dyn_cast<ComputeOpInterface>(op)) {
      resolveInputs(compute);
    } else if (isa<BitcastOp>(op)) {
      DenseSet<Value> unclaimed;
      resolveWhole(op.getOpOperand(0), unclaimed);
    } else if (auto store = dyn_cast<StoreStateOp>(op)) {
      // The value's only buffer is going to be the state's.
      if (!isOwnCopy(store.getValue()))
        store.getValueMutable().set(
            getCopier(store).materialize(store.getValue()));
    } else if (isa<func::ReturnOp>(op)) {
      for (OpOperand &use : op.getOpOperands())
        resolveWhole(use, results);
    }
  }
  for (AssembleOp assemble : assemblies)
    if (!isSpent())
      resolvePieces(assemble);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      builder.eraseOp(&op);
}

/// The host's tensors are in the arena, and beside a cache that is memory in
/// which every short write costs a whole burst. Such results are better put
/// together in the cache, and then copied.
void Resolver::gatherResults(Block &body) {
  constexpr int64_t leastRunBits = 128, leastElements = 1024;
  for (OpOperand &use : body.getTerminator()->getOpOperands()) {
    std::optional<Storage> storage = Storage::get(use.get());
    auto whole = storage ? storage->root.getDefiningOp<AssembleOp>() : nullptr;
    if (!whole || getNumElements(whole) < leastElements)
      continue;
    int64_t numRuns = 0;
    for (auto [index, piece] : llvm::enumerate(whole.getPieces())) {
      IndexMap map = whole.getMap(index);
      ArrayRef<IndexMap::Axis> axes = map.getAxes();
      numRuns +=
          getNumElements(piece) /
          (!axes.empty() && axes.back().stride == 1 ? axes.back().size : 1);
    }
    if (getNumElements(whole) * getBits(whole) < numRuns * leastRunBits)
      use.set(getCopier(use.getOwner()).materialize(use.get()));
  }
}

LogicalResult ethosu::resolveMovement(Block &body, const Backend &backend,
                                      int64_t mostOps) {
  Budget budget(body.getParentOp(), nullptr, mostOps);
  Resolver(body.getParentOp()->getContext(), backend, budget).resolve(body);
  return failure(budget.isSpent());
}

namespace {
struct ResolveMovement : ethosu::impl::ResolveMovementBase<ResolveMovement> {
  void runOnOperation() override {
    std::unique_ptr<Backend> backend = Backend::get(getOperation());
    if (!backend)
      return signalPassFailure();
    Budget budget(getOperation());
    Resolver resolver(&getContext(), *backend, budget);
    for (func::FuncOp function : getNpuFunctions(getOperation())) {
      resolver.resolve(function.front());
      if (failed(budget.check()))
        return signalPassFailure();
      if (backend->getSystem().mode.hasFastRegion())
        resolver.gatherResults(function.front());
    }
  }
};
} // namespace
