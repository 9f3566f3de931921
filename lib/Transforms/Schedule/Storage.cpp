//===- Storage.cpp - Which tensor holds a value ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Storage.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Transforms/Utils/OpUtils.h"

using namespace mlir;
using namespace ethosu;

SmallVector<func::FuncOp> ethosu::getNpuFunctions(ModuleOp module) {
  return llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [](func::FuncOp function) {
        return function->hasAttr(npuAttrName) && !function.isExternal();
      });
}

func::CallOp ethosu::getOnlyCall(ModuleOp module, StringRef flag) {
  SmallVector<func::CallOp> calls;
  Operation *onHost = nullptr;
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!function->hasAttr(npuAttrName))
      function.getBody().walk([&](Operation *op) {
        if (auto call = dyn_cast<func::CallOp>(op))
          calls.push_back(call);
        else if (!onHost && op->hasAttr(cpuReasonAttrName))
          onHost = op;
      });
  if (!onHost && calls.size() == 1 &&
      llvm::range_size(module.getOps<func::FuncOp>()) ==
          1 + getNpuFunctions(module).size())
    return calls.front();
  InFlightDiagnostic error =
      emitError(onHost ? onHost->getLoc()
                       : UnknownLoc::get(module.getContext()))
      << flag << " needs a model that is one graph, wholly on the NPU";
  if (onHost)
    error << ", but " << onHost->getName().stripDialect().upper()
          << " stays on the CPU ("
          << onHost->getAttrOfType<StringAttr>(cpuReasonAttrName).getValue()
          << ")";
  return nullptr;
}

std::optional<Storage> Storage::get(Value value,
                                    function_ref<bool(Value)> isKnownRoot) {
  auto getThrough = [&](const IndexMap &map,
                        Value outer) -> std::optional<Storage> {
    std::optional<Storage> storage = get(outer, isKnownRoot);
    if (std::optional<IndexMap> composed =
            storage ? map.then(storage->map) : std::nullopt)
      return Storage{storage->root, *composed};
    return std::nullopt;
  };
  IndexMap dense = IndexMap::getIdentity(getNumElements(value));
  if (auto view = value.getDefiningOp<ViewOp>())
    return getThrough(view.getMap(), view.getSource());
  if (auto bitcast = value.getDefiningOp<BitcastOp>()) {
    std::optional<Storage> source = get(bitcast.getSource(), isKnownRoot);
    if (!source || !source->map.isIdentity())
      return std::nullopt;
    return Storage{source->root, dense};
  }
  if (isKnownRoot && isKnownRoot(value))
    return Storage{value, dense};
  for (OpOperand &use : value.getUses())
    if (auto assemble = dyn_cast<AssembleOp>(use.getOwner()))
      return getThrough(assemble.getMap(use.getOperandNumber()), assemble);
  return Storage{value, dense};
}

std::array<int64_t, 3> ethosu::getFeatureMapStrides(const IndexMap &map,
                                                    const hw::Shape &shape) {
  SmallVector<int64_t> strides =
      *map.getStrides({shape.height, shape.width, shape.depth});
  // An axis of size 1 gets the stride that a dense tensor would have.
  int64_t strideX = shape.width > 1 ? strides[1] : shape.depth;
  return {shape.height > 1 ? strides[0] : shape.width * std::abs(strideX),
          strideX, shape.depth > 1 ? strides[2] : 1};
}

Role ethosu::getResultRole(Operation *op) {
  // A copy may run as a pool, which does not read uint16.
  if (auto identity = dyn_cast<IdentityOp>(op);
      identity && !(getBits(identity.getIfm()) == 16 &&
                    identity.getInput().getIsUnsigned()))
    return Role::CopyResult;
  if (isElementwise(op))
    return Role::ElementwiseResult;
  return isa<WindowOpInterface>(op) ? Role::WindowResult : Role::Result;
}

bool ethosu::canExtendChain(const Backend &backend,
                            ArrayRef<ComputeOpInterface> chain,
                            ComputeOpInterface link) {
  Value result = chain.back()->getResult(0);
  return !chain.front()->hasAttr(bandRowsAttrName) &&
         !link->hasAttr(bandRowsAttrName) && result.hasOneUse() &&
         *result.user_begin() == link &&
         getShape(result) == getShape(link->getResult(0)) &&
         backend.canChain(chain, link);
}
