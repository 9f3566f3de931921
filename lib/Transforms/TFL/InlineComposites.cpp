//===- InlineComposites.cpp - Composites become their parts ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Entries.h"
#include "Passes.h"
#include "Support/Limits.h"
#include "mlir/IR/IRMapping.h"

namespace ethosu::tfl {
#define GEN_PASS_DEF_INLINECOMPOSITES
#include "Transforms/TFL/Passes.h.inc"
} // namespace ethosu::tfl

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The function that can take the place of `op`, or null.
static func::FuncOp findDecomposition(OpaqueOp op, SymbolTable &symbols) {
  if (op.getCustom() || op.getCode() != "STABLEHLO_COMPOSITE" ||
      !op.getOptionsAttr())
    return nullptr;
  auto name =
      op.getOptionsAttr().getAs<FlatSymbolRefAttr>("decomposition_subgraph");
  auto function = name ? symbols.lookup<func::FuncOp>(name.getAttr()) : nullptr;
  if (!function || !function.getBody().hasOneBlock() ||
      function->isAncestor(op) ||
      !llvm::equal(function.getArgumentTypes(), op.getOperandTypes()) ||
      !llvm::equal(function.getResultTypes(), op.getResultTypes()))
    return nullptr;
  // All callers share a variable tensor, and copies of it would not be shared.
  for (PlaceholderOp tensor : function.getOps<PlaceholderOp>())
    if (getTensorInfo(tensor).getIsVariable())
      return nullptr;
  return function;
}

/// Returns the new ops.
static SmallVector<Operation *> replaceWithBody(OpaqueOp composite,
                                                Block &body) {
  OpBuilder builder(composite);
  IRMapping copies;
  copies.map(body.getArguments(), composite.getOperands());
  SmallVector<Operation *> ops;
  for (Operation &op : body.without_terminator())
    ops.push_back(builder.clone(op, copies));
  for (auto [result, returned] : llvm::zip_equal(
           composite.getResults(), body.getTerminator()->getOperands())) {
    Value copy = copies.lookup(returned);
    // The result may be an output of the model, which keeps its name.
    if (isa<OpResult>(returned))
      setTensorInfo(copy, getTensorInfo(result));
    result.replaceAllUsesWith(copy);
  }
  composite.erase();
  return ops;
}

/// Firmware would take a subgraph that nothing calls for an entry point.
static void eraseUnused(ModuleOp module, ArrayRef<func::FuncOp> functions) {
  DenseSet<StringAttr> used;
  auto noteUse = [&](FlatSymbolRefAttr name) { used.insert(name.getAttr()); };
  module.walk([&](Operation *op) { op->getAttrDictionary().walk(noteUse); });
  for (SignatureAttr signature : getSignatures(module))
    noteUse(signature.getSubgraph());
  for (func::FuncOp function : functions)
    if (!used.contains(function.getSymNameAttr()) &&
        function.getSymName() != "main")
      function.erase();
}

namespace {
struct InlineCompositesPass
    : tfl::impl::InlineCompositesBase<InlineCompositesPass> {
  void runOnOperation() override;
};
} // namespace

void InlineCompositesPass::runOnOperation() {
  ModuleOp module = getOperation();
  SymbolTable symbols(module);
  SmallVector<OpaqueOp> worklist;
  module.walk([&](OpaqueOp op) { worklist.push_back(op); });
  SetVector<func::FuncOp> decompositions;
  int64_t operators = 0;
  while (!worklist.empty()) {
    OpaqueOp composite = worklist.pop_back_val();
    func::FuncOp function = findDecomposition(composite, symbols);
    if (!function || composite->hasAttr(keepOnCpuAttrName))
      continue;
    decompositions.insert(function);
    for (Operation *op : replaceWithBody(composite, function.front())) {
      operators += isa<BuiltinOp, OpaqueOp>(op);
      if (auto inner = dyn_cast<OpaqueOp>(op))
        worklist.push_back(inner);
    }
    // Nested composites multiply, so a small file can ask for any number.
    if (operators > limits::operators) {
      emitError(
          module.getLoc(),
          limits::describeExcess("the model", limits::operators, "operators"));
      return signalPassFailure();
    }
  }
  if (!decompositions.empty())
    eraseUnused(module, decompositions.getArrayRef());
}
