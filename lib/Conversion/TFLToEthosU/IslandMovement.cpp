//===- IslandMovement.cpp - Rearrangements in float islands ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/Facts.h"
#include "Dialect/TFL/Tensors.h"
#include "Island.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static bool isConstant(Value tensor) {
  return tensor.getDefiningOp<ConstOp>() && getConstantBytes(tensor);
}

bool tfl::hasOpenShape(Value tensor) {
  return llvm::is_contained(getSignature(tensor), -1);
}

bool tfl::isRearrangement(Operation *op) {
  return isa<BroadcastToOp, DepthToSpaceOp, ExpandDimsOp, GatherOp, MirrorPadOp,
             tfl::PadOp, ReshapeOp, ReverseV2Op, SliceOp, SpaceToDepthOp,
             SqueezeOp, StridedSliceOp, TileOp, TransposeOp>(op) &&
         getTypes(op->getResult(0)) == Float32 &&
         !hasOpenShape(op->getResult(0)) &&
         llvm::all_of(op->getOperands().drop_front(), isConstant);
}

/// A copy of `op` on other operands, whose result is a new tensor.
static Value cloneAs(OpBuilder &builder, Operation *op, IRMapping &operands,
                     ArrayRef<int64_t> shape, Type element) {
  Value result = builder.clone(*op, operands)->getResult(0);
  result.setType(RankedTensorType::get(shape, element));
  setTensorInfo(result, TensorInfoAttr::get(op->getContext()));
  return result;
}

bool tfl::tryOnNpu(Operation *op, RunsOnNpu runsOnNpu) {
  OpBuilder builder(op->getContext());
  OwningOpRef<func::FuncOp> trial = func::FuncOp::create(
      op->getLoc(), "trial", builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(trial->addEntryBlock());
  SmallVector<Operation *> members;
  if (isa<QuantizeOp>(op))
    members = getIsland(op->getOperand(0));
  members.push_back(op);
  IRMapping mapping;
  for (Operation *member : members) {
    for (Value operand : member->getOperands()) {
      if (mapping.contains(operand))
        continue;
      if (isa_and_present<ConstOp, NoValueOp>(operand.getDefiningOp())) {
        builder.clone(*operand.getDefiningOp(), mapping);
        continue;
      }
      (void)trial->insertArgument(trial->getNumArguments(), operand.getType(),
                                  {}, operand.getLoc());
      mapping.map(operand, trial->getArguments().back());
    }
    builder.clone(*member, mapping);
  }
  return runsOnNpu(mapping.lookup(op));
}

/// Whether the NPU could do what `op` does to integers like those of `tensor`.
static bool canRearrange(Operation *op, Value tensor, RunsOnNpu runsOnNpu) {
  // With one scale, an element can go anywhere.
  Type element = getElementTypeOrSelf(tensor);
  if (!(getTypes(tensor) & Narrow) ||
      isa<quant::UniformQuantizedPerAxisType>(element))
    return false;
  OpBuilder builder(op->getContext());
  Block scratch;
  builder.setInsertionPointToEnd(&scratch);
  IRMapping mapping;
  mapping.map(op->getOperand(0),
              scratch.addArgument(
                  RankedTensorType::get(getShape(op->getOperand(0)), element),
                  op->getLoc()));
  return tryOnNpu(
      cloneAs(builder, op, mapping, getShape(op->getResult(0)), element)
          .getDefiningOp(),
      runsOnNpu);
}

/// Makes `replacement` the tensor that `op` gave.
static void replace(Operation *op, Value replacement) {
  setTensorInfo(replacement, getTensorInfo(op->getResult(0)));
  op->getResult(0).replaceAllUsesWith(replacement);
  op->erase();
}

/// Rearranges the one tensor that an island reads, and repeats the island.
static bool moveBeforeIsland(Operation *op, RunsOnNpu runsOnNpu) {
  SmallVector<Operation *> island = getIsland(op->getOperand(0));
  llvm::erase_if(island, [](Operation *member) {
    return getNumElements(member->getResult(0)) == 1 &&
           llvm::all_of(member->getOperands(), isConstant);
  });
  if (island.empty() || !isEntrance(island.front()))
    return false;
  Value source = island.front()->getOperand(0);
  auto isKnown = [&](Value operand) {
    Operation *producer = operand.getDefiningOp();
    return operand == source || llvm::is_contained(island, producer) ||
           (getNumElements(operand) == 1 &&
            getShape(operand).size() <= getShape(op->getResult(0)).size());
  };
  // Padding is a real zero only next to a DEQUANTIZE.
  if (isConstant(source) ||
      (isa<tfl::PadOp>(op) &&
       (island.size() > 1 || !isa<DequantizeOp>(island.front()))) ||
      !llvm::all_of(
          island,
          [&](Operation *member) {
            return getShape(member->getResult(0)) == getShape(source) &&
                   (member == island.front() || !isEntrance(member) ||
                    member->getOperand(0) == source) &&
                   llvm::all_of(member->getOperands(), isKnown) &&
                   llvm::all_of(member->getUsers(), [&](Operation *user) {
                     return user == op || llvm::is_contained(island, user);
                   });
          }) ||
      !canRearrange(op, source, runsOnNpu))
    return false;

  OpBuilder builder(op);
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  IRMapping mapping;
  mapping.map(op->getOperand(0), source);
  Value moved =
      cloneAs(builder, op, mapping, shape, getElementTypeOrSelf(source));
  mapping.clear();
  mapping.map(source, moved);
  for (Operation *member : island)
    moved = cloneAs(builder, member, mapping, shape, builder.getF32Type());
  replace(op, moved);
  for (Operation *member : llvm::reverse(island))
    member->erase();
  return true;
}

/// Quantises an island's result first, and rearranges that.
static bool moveAfterIsland(Operation *op, RunsOnNpu runsOnNpu) {
  Value input = op->getOperand(0), result = op->getResult(0);
  auto quantize =
      result.hasOneUse() ? dyn_cast<QuantizeOp>(*result.user_begin()) : nullptr;
  if (!quantize || getIsland(input).empty() ||
      !canRearrange(op, quantize, runsOnNpu))
    return false;
  OpBuilder builder(quantize);
  Type element = getElementTypeOrSelf(quantize);
  IRMapping mapping;
  mapping.map(result, input);
  Value quantized =
      cloneAs(builder, quantize, mapping, getShape(input), element);
  mapping.clear();
  mapping.map(input, quantized);
  replace(quantize, cloneAs(builder, op, mapping, getShape(result), element));
  op->erase();
  return true;
}

void tfl::moveRearrangementsOut(Block &body, RunsOnNpu runsOnNpu) {
  SmallVector<Operation *> ops(llvm::make_pointer_range(body));
  llvm::erase_if(ops, [](Operation *op) {
    return !isRearrangement(op) || !op->getOperand(0).hasOneUse();
  });
  for (Operation *op : ops)
    if (!moveBeforeIsland(op, runsOnNpu))
      moveAfterIsland(op, runsOnNpu);
}
