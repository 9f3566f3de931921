//===- Obstacles.cpp - What keeps an op from being native on a U85 --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Lowering/Obstacles.h"
#include "Backend/U85/Model/Commands.h"
#include "Backend/U85/Model/U85Target.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Forms.h"
#include "Transforms/Decompose/Decompose.h"
#include "U85Backend.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using u85::U85Backend;

static void checkSample(ObstacleChecker &check, SampleOp op) {
  for (auto [unit, step, offset] :
       llvm::zip_equal(op.getUnits(), op.getSteps(), op.getOffsets())) {
    check.requireAtMost("unit", unit, ResizeOp::maxUnit);
    check.requireAtMost("step", step,
                        u85::U85Target::mostPixelsPerStep * unit - 1);
    check.require(step > 0, "its step must not be 0");
    check.requireAtMost("offset", offset, unit - 1);
  }
  check.require(!u85::isUInt16(getInput(op)), "it cannot sample uint16");
}

static void checkKind(ObstacleChecker &check, Operation *op) {
  unsigned input = getBits(op->getOperand(0)),
           result = getBits(op->getResult(0));
  TypeSwitch<Operation *>(op)
      .Case([&](BinaryElementwiseOp op) {
        check.require(op.getKind() != BinaryKind::Mul ||
                          !u85::isUInt16(getInput(op)),
                      "it cannot multiply uint16");
      })
      .Case([&](PoolingOp op) {
        check.require(op.getKind() != PoolingKind::ChannelSum ||
                          op.getInput().getZeroPoint() == 0,
                      "a sum over the channels cannot have a zero point");
      })
      .Case([&](DivideOp op) {
        check.require(op.getKind() == DivisionKind::Truncate,
                      "a division must truncate");
      })
      .Case([&](ethosu::CastOp) {
        check.require(result < input && input < 64,
                      "a cast must narrow, from at most 32 bits");
      })
      .Case([&](LookupOp op) {
        check.require(input == 16 && !decompose::isSteep(op.getEntries()),
                      "its table must interpolate, by steps of 16 bits");
      })
      .Case([&](RescaleOp) {
        check.require(
            input >= std::max(result, 32u),
            "it needs an input of 32 or 64 bits, and no wider result");
      })
      .Case([&](RowExtremeOp op) {
        if (op.getKind() != ExtremeKind::ArgMax)
          return;
        check.requireAtMost("element width", input, 16);
        check.requireAtMost("row length", getShape(op.getIfm())[2],
                            u85::longestArgMax);
      })
      .Case<RowGatherOp, RowScatterOp>([&](auto op) {
        check.requireAtMost("number of indices", getShape(op.getIndices())[3],
                            u85::Dma::mostRuns);
      })
      .Case([&](SampleOp op) { checkSample(check, op); });
}

bool U85Backend::hasOperation(Operation *op) const {
  return isa<ComputeOpInterface>(op) && !isa<EncodedConv2DOp>(op);
}

std::optional<std::string> U85Backend::findObstacle(Operation *op) const {
  ObstacleChecker check(op, *this);
  auto compute = dyn_cast<ComputeOpInterface>(op);
  if (check.obstacle || !compute)
    return check.obstacle;
  check.require(
      fitsOutputUnit(getOutput(compute)),
      "the NPU lacks its output's zero point, or a clamp after its activation");
  check.require(getInputScales(compute).has_value(),
                "the NPU cannot scale its operands so");
  if (hasWideAccumulators(op))
    check.require(
        allowsWideSums(cast<ScaledOpInterface>(op).getScales(),
                       getOutput(compute)),
        "its 48-bit sums need multipliers of 15 bits, and natural rounding");
  checkKind(check, op);
  return check.obstacle;
}
