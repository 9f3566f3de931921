//===- Outline.cpp - Move ethosu ops into NPU functions -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Emitter.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Stages.h"
#include "Storage.h"
#include "Transforms/Passes.h"
#include "Transforms/Utils/Rewrite.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"

namespace ethosu {
#define GEN_PASS_DEF_OUTLINE
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// Whether `attr` is what a front end has recorded, such as a tensor's name.
static bool isForeign(NamedAttribute attr) {
  return !isa_and_nonnull<EthosUDialect>(attr.getNameDialect());
}

/// Whether `op` changes the type of a tensor that does not come from the NPU.
static bool castsHostTensor(Operation *op) {
  if (!isCast(op) || op->getOperandTypes() == op->getResultTypes())
    return false;
  Operation *source = op->getOperand(0).getDefiningOp();
  return !source || !(isEthosUOp(source) || isCast(source));
}

/// Inserts a copy wherever the host expects a tensor from the NPU that no op
/// computes: a constant, or one of the host's own tensors under another type.
static void copyBypasses(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool fromHost = castsHostTensor(&op);
    if (fromHost && isStorable(op.getOperand(0))) {
      OpBuilder builder(&op);
      op.setOperand(0, Emitter(builder, op.getLoc()).copy(op.getOperand(0)));
      continue;
    }
    if (fromHost ? !isStorable(op.getResult(0)) : !isConstant(&op))
      continue;
    // The order of a user's copies must not depend on that of the use list.
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(op.getUses()));
    llvm::sort(uses, [](OpOperand *a, OpOperand *b) {
      return a->getOperandNumber() < b->getOperandNumber();
    });
    for (OpOperand &use : llvm::make_pointee_range(uses)) {
      Operation *user = use.getOwner();
      if (isEthosUOp(user))
        continue;
      OpBuilder builder(user);
      Value copy = Emitter(builder, user->getLoc()).copy(use.get());
      if (!fromHost)
        copy.getDefiningOp()->setDiscardableAttrs(
            op.getDiscardableAttrDictionary());
      use.set(copy);
    }
  }
}

static Value cloneConstant(OpBuilder &builder, Value value, IRMapping &clones) {
  if (!clones.contains(value)) {
    Operation *op = value.getDefiningOp();
    for (Value operand : op->getOperands())
      cloneConstant(builder, operand, clones);
    builder.clone(*op, clones)->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  }
  return clones.lookup(value);
}

/// Moves `ops` into `callee`, and calls it at the insertion point of `host`.
static void outline(ArrayRef<Operation *> ops, func::FuncOp callee,
                    OpBuilder &host) {
  Block &body = callee.getBody().emplaceBlock();
  auto builder = OpBuilder::atBlockEnd(&body);
  IRMapping inner;
  SmallVector<Value> inputs, outputs;
  for (Operation *op : ops) {
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      if (value.getParentBlock() == &body)
        continue;
      if (isConstant(value.getDefiningOp())) {
        cloneConstant(builder, value, inner);
      } else if (!inner.contains(value)) {
        inputs.push_back(value);
        inner.map(value, body.addArgument(value.getType(), value.getLoc()));
      }
      operand.set(inner.lookup(value));
    }
    op->moveBefore(&body, body.end());
  }

  auto isOutside = [&](OpOperand &use) {
    return use.getOwner()->getBlock() != &body;
  };
  for (Operation *op : ops)
    if (llvm::any_of(op->getUses(), isOutside))
      outputs.push_back(op->getResult(0));
  func::ReturnOp::create(builder, callee.getLoc(), outputs);
  callee.setType(builder.getFunctionType(body.getArgumentTypes(),
                                         ValueRange(outputs).getTypes()));

  auto call = func::CallOp::create(host, callee.getLoc(), callee, inputs);
  for (auto [output, result] : llvm::zip_equal(outputs, call.getResults())) {
    Operation *producer = output.getDefiningOp();
    Value replacement = result;
    auto foreign =
        llvm::filter_to_vector(producer->getDiscardableAttrs(), isForeign);
    if (!foreign.empty()) {
      auto carrier = UnrealizedConversionCastOp::create(
          host, producer->getLoc(), result.getType(), replacement);
      carrier->setDiscardableAttrs(foreign);
      replacement = carrier.getResult(0);
    }
    output.replaceUsesWithIf(replacement, isOutside);
  }
}

static void outlineBlock(Block &block, func::FuncOp host, SymbolTable &symbols,
                         unsigned &count) {
  copyBypasses(block);
  OpBuilder builder(block.getTerminator());
  for (const Stage &stage : findStages(block)) {
    for (Operation *op : stage.host)
      op->moveBefore(block.getTerminator());
    if (stage.npu.empty())
      continue;
    auto callee =
        func::FuncOp::create(stage.npu.front()->getLoc(),
                             (host.getName() + "_npu" + Twine(count++)).str(),
                             builder.getFunctionType({}, {}));
    callee.setPrivate();
    callee->setAttr(npuAttrName, builder.getUnitAttr());
    symbols.insert(callee);
    outline(stage.npu, callee, builder);
  }
}

namespace {
struct Outline : ethosu::impl::OutlineBase<Outline> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp host :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (host->hasAttr(npuAttrName))
        continue;
      SmallVector<Block *> blocks;
      host.walk([&](Block *block) { blocks.push_back(block); });
      unsigned count = 0;
      for (Block *block : blocks)
        if (llvm::any_of(llvm::make_pointer_range(*block), [](Operation *op) {
              return isEthosUOp(op) || isCast(op);
            }))
          outlineBlock(*block, host, symbols, count);
      host.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
        if (isConstant(op) && op->use_empty())
          op->erase();
      });
    }
  }
};
} // namespace
