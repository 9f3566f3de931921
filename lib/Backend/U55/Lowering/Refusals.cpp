//===- Refusals.cpp - What a U55 cannot compute exactly -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "ProvenForms.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/Bounds.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using namespace ethosu::u55;
using llvm::formatv;

using Reason = std::optional<std::string>;

/// The width of the accumulators for 16-bit inputs, and of a stored bias.
constexpr unsigned sumBits = 40;

static Reason checkOutput(ScaledOpInterface op) {
  OutputStage stage = op.getOutput();
  unsigned bits = getBits(op->getResult(0));
  if (bits == 64 && !isa<IdentityOp>(*op))
    return "the NPU cannot store its 64-bit sums; rescale them to 32 bits or "
           "fewer";
  auto sum = dyn_cast<ScaledAddOp>(*op);
  if (stage.rounding == hw::Rounding::Truncate ||
      (sum && llvm::is_contained(
                  {sum.getLhsGain().rounding, sum.getRhsGain().rounding},
                  hw::Rounding::Truncate)))
    return "it truncates, which is unproven on the NPU; round it to nearest";
  if (stage.table && bits == 16 &&
      isSteep(llvm::to_vector_of<int64_t>(stage.table.getValues<int16_t>())))
    return "its table has a step beyond 16 bits; give its result a larger "
           "scale";
  if (op.hasChannelScales())
    for (int64_t bias :
         op->getAttrOfType<DenseI64ArrayAttr>("bias").asArrayRef())
      if (!llvm::isInt<sumBits>(bias))
        return formatv("its bias {0} needs more than {1} bits; give that "
                       "channel's weights a larger scale",
                       bias, sumBits);
  return std::nullopt;
}

static Reason checkFilter(Operand input, Operand weights) {
  if (getBits(input.value) != 16)
    return std::nullopt;
  if (getBits(weights.value) == 16)
    if (int64_t most = getBounds(weights).getRange().getMagnitude(0);
        most > maxWeight)
      return formatv("it applies a weight of {0} steps to a 16-bit input; keep "
                     "them within {1}",
                     most, maxWeight);
  // The weights are read only if their number leaves room for doubt.
  int64_t taps =
      getNumElements(weights.value) / getShape(weights.value).front();
  if (llvm::isInt<sumBits>(taps * maxWeight * UINT16_MAX))
    return std::nullopt;
  if (int64_t sum = getLargestSum(input, weights); !llvm::isInt<sumBits>(sum))
    return formatv("its sums can reach {0}, which overflows {1} bits; give its "
                   "weights a larger scale",
                   sum, sumBits);
  return std::nullopt;
}

static Reason checkBinary(BinaryElementwiseOp op) {
  Output output = getOutput(op);
  bool isShift =
      op.getKind() == BinaryKind::Shl || op.getKind() == BinaryKind::Shr;
  if (op.getScale().multiplier != 1 && hasWideElements(op, output))
    return "it multiplies by its scale, but with 32 bits the NPU can only "
           "shift; scale in an op of its own";
  if (isShift && getBits(op.getLhs()) != 32)
    return "it shifts narrow operands; make them int32";
  if (op.getKind() == BinaryKind::Shl &&
      output.stage.getClampedBits(output.bits) != 32)
    return "it shifts left into a narrow result; make it int32";
  return std::nullopt;
}

static Reason checkUnary(UnaryElementwiseOp op) {
  bool isClz = op.getKind() == UnaryKind::Clz;
  for (Value value : {op.getIfm(), op.getOfm()})
    if (op.getKind() != UnaryKind::Abs && (getBits(value) == 32) != isClz)
      return formatv("its '{0}' has {1}-bit elements; make them {2}",
                     stringifyUnaryKind(op.getKind()), getBits(value),
                     isClz ? "int32" : "int8 or int16");
  return std::nullopt;
}

static Reason checkLogic(LogicOp op) {
  if (op.getBoolean() || getBits(op) == 8 || findOnes(op))
    return std::nullopt;
  return "the NPU can only look it up; make it int8, or a function of one "
         "8-bit tensor and of scalars";
}

/// The difference would have 17 bits, and its products more than 32.
static bool subtractsWideZeroPoint(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<BinaryElementwiseOp, CompareOp, MatMulOp>([](auto op) {
        return hasWideZeroPoint({op.getLhs(), op.getInput()}) ||
               hasWideZeroPoint({op.getRhs(), op.getRhsInput()});
      })
      .Case<UnaryElementwiseOp, PReluOp>([](auto op) {
        return hasWideZeroPoint({op.getIfm(), op.getInput()});
      })
      .Default([](Operation *) { return false; });
}

Reason U55Backend::findRefusal(Operation *op) const {
  if (auto scaled = dyn_cast<ScaledOpInterface>(op))
    if (Reason reason = checkOutput(scaled))
      return reason;
  if (subtractsWideZeroPoint(op))
    return "a 16-bit operand of it has a zero point; quantise it symmetrically";

  auto refuseIf = [](bool condition, const char *reason) -> Reason {
    return condition ? Reason(reason) : std::nullopt;
  };
  return TypeSwitch<Operation *, Reason>(op)
      .Case<Conv2DOp, DepthwiseConv2DOp, TransposeConv2DOp>([](auto op) {
        return checkFilter({op.getIfm(), op.getInput()},
                           {op.getWeights(), op.getWeightInput()});
      })
      .Case<BinaryElementwiseOp>(checkBinary)
      .Case<UnaryElementwiseOp>(checkUnary)
      .Case<LogicOp>(checkLogic)
      .Case([&](MatMulOp op) {
        return refuseIf(
            op.getInput().getIsUnsigned() &&
                std::max(getBits(op.getLhs()), getBits(op.getRhs())) == 16,
            "it multiplies unsigned 16-bit numbers; make them signed");
      })
      .Case([&](PReluOp op) {
        return refuseIf(
            getBits(op) == 16 && op.getInput().getIsUnsigned(),
            "it multiplies unsigned 16-bit numbers; make them signed");
      })
      .Case([&](RescaleOp op) {
        return refuseIf(
            getBits(op.getIfm()) == 64,
            "the NPU cannot rescale these 48-bit sums: it scales them only "
            "as it makes them, by 15-bit multipliers; use scale32 = false, "
            "or fewer inputs");
      })
      .Case([&](DivideOp op) {
        return refuseIf(
            getUniformValue(op.getRhs()).value_or(0) <= 0,
            "the NPU cannot divide, and its divisor is not one positive "
            "constant; make it so, or multiply by a reciprocal");
      })
      .Case([&](GatherOp op) {
        return refuseIf(
            !ConstantView::get(op.getIndices()),
            "its indices are computed at run time, and the NPU's addresses are "
            "fixed; make them constants, or move it to an end of the model");
      })
      .Default([](Operation *) { return std::nullopt; });
}
