//===- Chain.cpp - Run elementwise ops behind their producers -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Resolution.h"
#include "Storage.h"
#include "Transforms/Passes.h"
#include "Transforms/Utils/OpUtils.h"

namespace ethosu {
#define GEN_PASS_DEF_CHAIN
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

using Links = SmallVector<ComputeOpInterface, 4>;

/// The bytes that have to stay in SRAM until `chain` has run.
static int64_t countInputBytes(ArrayRef<ComputeOpInterface> chain) {
  int64_t bytes = 0;
  for (ComputeOpInterface op : chain)
    for (Value input : op->getOperands())
      if (Operation *source = skipViews(input).getDefiningOp();
          !isa_and_present<ConstantOp>(source) &&
          !llvm::is_contained(chain, source))
        bytes += getNumBytes(skipViews(input));
  return bytes;
}

/// Whether a chain could write the result of `op` where it has to lie.
static bool isStoredPlainly(ComputeOpInterface op, const Backend &backend) {
  Value result = op->getResult(0);
  std::optional<Storage> storage = Storage::get(result);
  return storage && backend.canAddress(storage->map, getFeatureMapShape(result),
                                       getBits(result), Role::Result);
}

/// Whether `op` reads more than one tensor that is not a constant.
static bool isJoin(ComputeOpInterface op) {
  return llvm::count_if(op->getOperands(), [](Value input) {
           return !skipViews(input).getDefiningOp<ConstantOp>();
         }) > 1;
}

bool ethosu::chainOps(Block &body, const Backend &backend, bool chainsJoins) {
  bool hasChainedJoin = false;
  // By their last op.
  DenseMap<Operation *, Links> chains;
  Operation *previous = nullptr;
  for (Operation *next : llvm::to_vector(llvm::make_pointer_range(body))) {
    // An op that waited beyond a store might find the new state.
    if (isa<StoreStateOp>(next))
      chains.clear();
    auto op = dyn_cast<ComputeOpInterface>(next);
    if (!op)
      continue;
    // The producer that has just run comes first, since it need not move.
    SmallVector<Operation *, 3> producers;
    for (Value input : op->getOperands())
      if (Operation *producer = input.getDefiningOp();
          chains.contains(producer))
        producers.insert(producer == previous ? producers.begin()
                                              : producers.end(),
                         producer);

    Links chain{op};
    for (Operation *producer : producers) {
      const Links &before = chains[producer];
      bool mayWait =
          producer == previous ||
          countInputBytes(before) <= getNumBytes(producer->getResult(0));
      if (!mayWait || (isJoin(op) && !chainsJoins) ||
          !canExtendChain(backend, before, op) || !isStoredPlainly(op, backend))
        continue;
      for (ComputeOpInterface link : before)
        link->moveBefore(op);
      op->setDiscardableAttr(chainedAttrName, UnitAttr::get(op.getContext()));
      chain.insert(chain.begin(), before.begin(), before.end());
      hasChainedJoin |= isJoin(op);
      break;
    }
    chains[op] = chain;
    previous = op;
  }
  return hasChainedJoin;
}

namespace {
struct Chain : ethosu::impl::ChainBase<Chain> {
  void runOnOperation() override {
    std::unique_ptr<Backend> backend = Backend::get(getOperation());
    if (!backend)
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    SmallVector<func::FuncOp> functions = getNpuFunctions(getOperation());
    DenseSet<StringAttr> leanForms;
    for (func::FuncOp function : functions)
      if (auto name =
              function->getAttrOfType<FlatSymbolRefAttr>(leanFormAttrName))
        leanForms.insert(name.getAttr());

    for (func::FuncOp function : functions) {
      if (isPlanned(function))
        continue;
      bool isLean = leanForms.contains(function.getNameAttr()) &&
                    !function->hasAttr(leanFormAttrName);
      OwningOpRef<func::FuncOp> lean;
      if (!isLean && !function->hasAttr(leanFormAttrName))
        lean = function.clone();
      if (chainOps(function.front(), *backend, /*chainsJoins=*/!isLean) &&
          lean) {
        chainOps(lean->front(), *backend, /*chainsJoins=*/false);
        addLeanForm(function, std::move(lean), symbols);
      }
    }
  }
};
} // namespace
