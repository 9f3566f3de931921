//===- Placement.cpp - Work that is not worth a call of the NPU -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Placement.h"
#include "Dialect/TFL/Tensors.h"
#include "Support/CpuTime.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The least that the NPU takes for a call, in cycles, which count as
/// instructions here.
constexpr int64_t leastNpuCycles = 500;

/// Whether every TFLite Micro has a kernel for `op`, with the reference's
/// results.
static bool isSafeOnCpu(Operation *op) {
  unsigned types = getTypes(op->getOperand(0));
  if (llvm::any_of(op->getOperands(), [](Value operand) {
        auto type = dyn_cast<RankedTensorType>(operand.getType());
        return !type || type.getRank() > 4;
      }))
    return false;
  if (isa<ReshapeOp>(op))
    return types & (Signed | Int32 | Bool);
  if (isa<DequantizeOp>(op))
    return types == Int8;
  return types == Int32 && isa<AddOp, MulOp, SubOp, EqualOp, NotEqualOp, LessOp,
                               LessEqualOp, GreaterOp, GreaterEqualOp>(op);
}

static int64_t estimateInstructions(Operation *op) {
  cpu::Work work{getOperatorName(op), getTypes(op->getOperand(0)) == Int32
                                          ? cpu::Numbers::Plain
                                          : cpu::Numbers::Quantised};
  for (Value operand : op->getOperands())
    work.inputs.emplace_back(getShape(operand));
  work.outputs.emplace_back(getShape(op->getResult(0)));
  return cpu::estimateInstructions(work);
}

SmallVector<Operation *>
tfl::findQuickerOnCpu(Block &body, const DenseSet<Operation *> &lowered) {
  // As in --ethosu-outline, each operator takes the first turn that it can.
  DenseMap<Operation *, unsigned> turns;
  llvm::MapVector<unsigned, SmallVector<Operation *>> calls;
  DenseSet<unsigned> feedNpu;
  for (Operation &op : body) {
    if (!isa<BuiltinOp, OpaqueOp>(op))
      continue;
    bool onNpu = lowered.contains(&op);
    unsigned turn = 0;
    for (Value operand : op.getOperands())
      if (auto found = turns.find(operand.getDefiningOp());
          found != turns.end())
        turn = std::max(turn, found->second +
                                  (!onNpu && lowered.contains(found->first)));
    turns[&op] = turn;
    if (!onNpu)
      continue;
    calls[turn].push_back(&op);
    // What a later call has read as an `ethosu` value must stay one.
    for (Value operand : op.getOperands())
      if (Operation *producer = operand.getDefiningOp();
          lowered.contains(producer) && turns[producer] != turn)
        feedNpu.insert(turns[producer]);
  }

  SmallVector<Operation *> quicker;
  for (auto &[turn, ops] : calls) {
    if (feedNpu.contains(turn) || !llvm::all_of(ops, [&](Operation *op) {
          return op->getNumOperands() > 0 && isSafeOnCpu(op);
        }))
      continue;
    if (llvm::sum_of(llvm::map_range(ops, estimateInstructions)) <
        cpu::driverInstructions + leastNpuCycles)
      llvm::append_range(quicker, ops);
  }
  return quicker;
}
