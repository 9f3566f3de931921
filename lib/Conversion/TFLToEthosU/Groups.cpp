//===- Groups.cpp - Float operators that stand for integer ones -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Groups.h"
#include "Conversion/Common/Host.h"
#include "Dialect/TFL/Tensors.h"
#include "GroupBuilder.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

//===----------------------------------------------------------------------===//
// The ends of groups
//===----------------------------------------------------------------------===//

namespace {
/// Walks back from a tensor, along operators that nothing else uses.
class Chain {
public:
  explicit Chain(Value end) : start(end) {}

  /// Takes in the operator before the chain, if it is an `Op` whose second
  /// operand, if any, is `number`. Converters put transposes anywhere between.
  template <typename Op>
  bool extend(std::optional<float> number = std::nullopt) {
    Value value = start;
    while (value.hasOneUse() &&
           isa_and_present<TransposeOp, ReshapeOp>(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    auto op = value.getDefiningOp<Op>();
    if (!op || !value.hasOneUse() ||
        getShape(op->getOperand(0)) != getShape(value) ||
        (number && getRealConstant(op->getOperands().back()) !=
                       std::vector<float>{*number}))
      return false;
    if constexpr (requires { op.getFusedActivationFunction(); })
      if (op.getFusedActivationFunction() != Activation::None)
        return false;
    members.push_back(op);
    start = op->getOperand(0);
    return true;
  }

  SmallVector<Operation *> members;

private:
  Value start;
};
} // namespace

/// For uint8 activations, onnx2tf spells a QUANTIZE as DIV, ROUND, ADD,
/// MAXIMUM, MINIMUM and CAST. Returns those before `cast`, or none.
static SmallVector<Operation *> findSpelling(CastOp cast, Quantization result) {
  Chain chain(cast.getInput());
  if (!chain.extend<MinimumOp>(result.getRange().max) ||
      !chain.extend<MaximumOp>(result.getRange().min) ||
      (!chain.extend<AddOp>(result.zeroPoint) && result.zeroPoint != 0) ||
      !chain.extend<RoundOp>() || !chain.extend<DivOp>(result.scale))
    return {};
  return chain.members;
}

/// Whether `op` may end a group.
static bool isEnd(Operation &op) {
  return isa<QuantizeOp, CastOp>(op) && getByteQuantization(op.getResult(0)) &&
         isReal(op.getOperand(0)) && op.getOperand(0).getDefiningOp() &&
         getShape(op.getResult(0)) == getShape(op.getOperand(0));
}

bool tfl::mayHaveGroups(Block &body) { return llvm::any_of(body, isEnd); }

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

/// The most that two results can differ, if the integer operator has `error`
/// before it rounds. Both are whole numbers, so a fraction of a step is none.
static double getSteps(double error) {
  // An integer kernel may round twice, and QUANTIZE rounds once.
  constexpr double kernel = 0.75, quantize = 0.5, float32 = 0.2;
  return std::floor(error + kernel + quantize + float32);
}

/// A float input of the model is the CPU's to quantise in any case.
static bool quantizesInput(Operation *op) {
  return isa<BlockArgument>(op->getOperand(0)) && isReal(op->getOperand(0));
}

static void fold(Operation *end, ArrayRef<std::string> ignored,
                 RunsOnNpu runsOnNpu, GroupBuilder::Built &built,
                 Folding &folding) {
  Quantization result = *getByteQuantization(end->getResult(0));
  SmallVector<Operation *> spelling;
  if (auto cast = dyn_cast<CastOp>(end))
    spelling = findSpelling(cast, result);
  auto isKept = [&](Operation *op) {
    return findUserRefusal(op, getOperatorName(op), ignored).has_value();
  };
  if (isKept(end) || llvm::any_of(spelling, isKept) ||
      (isa<CastOp>(end) ? spelling.empty() : isTable(end->getOperand(0))))
    return;

  GroupBuilder group(end, spelling, ignored, built);
  Value integers = group.buildResult(result);
  auto isClose = [](std::pair<Operation *, double> entry) {
    return getSteps(entry.second) <= closeSteps;
  };
  auto isTaken = [&](Operation *op) {
    return isa<ConstOp>(op) || quantizesInput(op) || tryOnNpu(op, runsOnNpu);
  };
  if (!integers || isa<ConstOp>(integers.getDefiningOp()) ||
      !llvm::all_of(group.errors, isClose) ||
      !llvm::all_of(group.created, isTaken))
    return group.undo();

  for (auto [op, error] : group.errors)
    folding.errors.push_back(
        {getOperatorName(op), op->getLoc(), int64_t(getSteps(error))});
  // ROUND breaks a tie in another way than QUANTIZE.
  if (!spelling.empty() && group.errors.empty())
    folding.errors.push_back({getOperatorName(end), end->getLoc(), 1});
  folding.operators.insert_range(group.created);
  setTensorInfo(integers, getTensorInfo(end->getResult(0)));
  end->getResult(0).replaceAllUsesWith(integers);
  end->erase();
}

Folding tfl::foldGroups(Block &body, ArrayRef<std::string> ignored,
                        RunsOnNpu runsOnNpu) {
  Folding folding;
  GroupBuilder::Built built;
  for (Operation &op : llvm::make_early_inc_range(body))
    if (isEnd(op))
      fold(&op, ignored, runsOnNpu, built, folding);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (llvm::any_of(op.getResults(), isReal) && isOpTriviallyDead(&op))
      op.erase();
  return folding;
}

DenseSet<Location> tfl::findFoldable(Block &body, ArrayRef<std::string> ignored,
                                     RunsOnNpu runsOnNpu) {
  auto readsFloats = [](Operation &op) {
    return llvm::any_of(op.getOperands(), isReal);
  };
  OwningOpRef<Operation *> copy = body.getParentOp()->clone();
  Block &block = copy->getRegion(0).front();
  DenseSet<Location> places;
  for (Operation &op : llvm::make_filter_range(block, readsFloats))
    places.insert(op.getLoc());
  foldGroups(block, ignored, runsOnNpu);
  for (Operation &op : llvm::make_filter_range(block, readsFloats))
    places.erase(op.getLoc());
  return places;
}
