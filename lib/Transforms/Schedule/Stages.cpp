//===- Stages.cpp - Turns of the host and the NPU -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "Dialect/EthosU/Casts.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Transforms/Utils/Rewrite.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/MapVector.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;

/// An op is deferred only to save this many bytes, and all ops only to save
/// this share. Raising either avoids copies at new boundaries, but keeps more
/// bytes alive between stages.
constexpr int64_t leastSaving = 1024;
constexpr double leastShareSaved = 0.25;

using StageMap = llvm::MapVector<Operation *, unsigned>;

bool ethosu::isConstant(Operation *op) {
  while (isa_and_nonnull<ViewOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return isa_and_nonnull<ConstantOp>(op);
}

bool ethosu::isStorable(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() &&
         type.getElementType().isSignlessInteger() && getBits(value) >= 8 &&
         llvm::isPowerOf2_32(getBits(value));
}

int64_t ethosu::getSizeOrZero(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || !type.hasStaticShape())
    return 0;
  Type element = type.getElementType();
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    element = quantized.getStorageType();
  if (!element.isIntOrFloat())
    return 0;
  // An int48 takes eight bytes.
  return type.getNumElements() *
         llvm::bit_ceil(llvm::divideCeil(element.getIntOrFloatBitWidth(), 8));
}

/// Puts each op in the earliest stage possible, which gives the fewest stages.
static StageMap findEarliest(Block &block) {
  StageMap stages;
  unsigned lastEffect = 0;
  for (Operation &op : block.without_terminator()) {
    if (isConstant(&op))
      continue;
    bool onNpu = isEthosUOp(&op), hasEffects = !isMemoryEffectFree(&op);
    unsigned stage = hasEffects ? lastEffect : 0;
    SetVector<Value> operands(op.operand_begin(), op.operand_end());
    getUsedValuesDefinedAbove(op.getRegions(), operands);
    for (Value operand : operands)
      if (auto *found = stages.find(operand.getDefiningOp());
          found != stages.end())
        stage = std::max(stage,
                         found->second + (!onNpu && isEthosUOp(found->first)));
    if (hasEffects)
      lastEffect = stage;
    stages[&op] = stage;
  }
  return stages;
}

/// The ops that are worth deferring, since their result is larger than the
/// tensors that it is computed from, each with the bytes of those tensors.
static DenseMap<Operation *, int64_t> findExpansions(const StageMap &stages) {
  DenseMap<Operation *, int64_t> expansions;
  for (Operation *op : llvm::make_first_range(stages)) {
    if (op->getNumResults() != 1 || op->getNumRegions() ||
        !isMemoryEffectFree(op))
      continue;
    bool onNpu = isEthosUOp(op);
    int64_t result = getSizeOrZero(op->getResult(0)), kept = 0;
    for (Value operand : op->getOperands()) {
      Operation *source = operand.getDefiningOp();
      if (isConstant(source))
        continue;
      // A source that is deferred too keeps only its own sources. But an NPU op
      // cannot move into the stage of a host op that reads it.
      if (operand.hasOneUse() && expansions.contains(source) &&
          (onNpu || isCast(op) ||
           !isEthosUOp(skipCasts(operand).getDefiningOp())))
        kept += expansions[source];
      else
        kept += getSizeOrZero(operand) && (!onNpu || isStorable(operand))
                    ? getSizeOrZero(operand)
                    : result;
    }
    // The host keeps this operand anyway, so the result is a second tensor.
    if (onNpu && op->getNumOperands() == 1 && kept <= result &&
        !llvm::all_of(op->getOperand(0).getUsers(), isEthosUOp))
      kept = 0;
    if (kept + leastSaving <= result)
      expansions[op] = kept;
  }
  return expansions;
}

/// Moves each op that `shouldWait` to the latest stage that its users allow,
/// without giving the NPU a new turn.
static void defer(Block &block, StageMap &stages,
                  function_ref<bool(Operation *)> shouldWait) {
  SmallVector<bool> hasNpu;
  for (auto [op, stage] : stages) {
    hasNpu.resize(std::max<size_t>(hasNpu.size(), stage + 1));
    hasNpu[stage] |= isEthosUOp(op);
  }
  for (auto &[op, stage] : llvm::reverse(stages)) {
    if (!shouldWait(op))
      continue;
    bool onNpu = isEthosUOp(op);
    unsigned latest = hasNpu.size() - 1;
    for (Operation *user : op->getUsers())
      if (auto *found = stages.find(block.findAncestorOpInBlock(*user));
          found != stages.end())
        latest = std::min(latest,
                          found->second - (onNpu && !isEthosUOp(found->first)));
    while (onNpu && !hasNpu[latest])
      --latest;
    stage = latest;
  }
}

/// The most bytes that one stage leaves for later ones, or nothing if the NPU
/// would have to leave a value that it cannot store.
static std::optional<int64_t> getLargestHandover(Block &block,
                                                 const StageMap &stages) {
  unsigned end = 0;
  for (unsigned stage : llvm::make_second_range(stages))
    end = std::max(end, stage + 1);
  // How the bytes that are handed over change at each stage.
  std::vector<int64_t> changes(end + 1);
  auto count = [&](Value value, unsigned first) {
    unsigned last = first;
    for (Operation *user : value.getUsers()) {
      const auto *found = stages.find(block.findAncestorOpInBlock(*user));
      last = std::max(last, found == stages.end() ? end : found->second);
    }
    changes[first] += getSizeOrZero(value);
    changes[last] -= getSizeOrZero(value);
    return last > first;
  };
  for (Value argument : block.getArguments())
    count(argument, 0);
  for (auto [op, stage] : stages)
    for (Value result : op->getResults())
      if (count(result, stage) && isEthosUOp(op) && !isStorable(result))
        return std::nullopt;
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return *llvm::max_element(changes);
}

/// Defers all of the NPU's work, if that saves enough. Results too small to
/// defer singly can add up, as an unrolled recurrent layer's projections do.
static void deferAllIfSmaller(Block &block, StageMap &stages) {
  StageMap late = stages;
  defer(block, late,
        [](Operation *op) { return isEthosUOp(op) && isMemoryEffectFree(op); });
  std::optional<int64_t> before = getLargestHandover(block, stages);
  std::optional<int64_t> after = getLargestHandover(block, late);
  if (before && after && *after < *before * (1 - leastShareSaved))
    stages = std::move(late);
}

SmallVector<Stage> ethosu::findStages(Block &block) {
  StageMap stageOf = findEarliest(block);
  // State is overwritten in place, so none of its readers may come later.
  if (block.getOps<StoreStateOp>().empty()) {
    DenseMap<Operation *, int64_t> expansions = findExpansions(stageOf);
    defer(block, stageOf,
          [&](Operation *op) { return expansions.contains(op); });
    deferAllIfSmaller(block, stageOf);
  }
  SmallVector<Stage> stages;
  for (auto [op, stage] : stageOf) {
    stages.resize(std::max<size_t>(stages.size(), stage + 1));
    (isEthosUOp(op) ? stages[stage].npu : stages[stage].host).push_back(op);
  }
  return stages;
}
