//===- Refusals.cpp - What no NPU can compute exactly ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Refusals.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/Bounds.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using llvm::formatv;

static Reason checkOutput(ScaledOpInterface op, unsigned sumBits) {
  OutputStage stage = op.getOutput();
  unsigned bits = getBits(op->getResult(0));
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
      if (!llvm::isIntN(sumBits, bias))
        return formatv("its bias {0} needs more than {1} bits; give that "
                       "channel's weights a larger scale",
                       bias, sumBits);
  return std::nullopt;
}

static Reason checkFilter(Operand input, Operand weights, unsigned sumBits) {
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
  if (llvm::isIntN(sumBits, taps * maxWeight * UINT16_MAX))
    return std::nullopt;
  if (int64_t sum = getLargestSum(input, weights); !llvm::isIntN(sumBits, sum))
    return formatv("its sums can reach {0}, which overflows {1} bits; give its "
                   "weights a larger scale",
                   sum, sumBits);
  return std::nullopt;
}

static Reason checkBinary(BinaryElementwiseOp op) {
  bool isWide = getBits(op.getLhs()) == 32;
  bool isShift =
      op.getKind() == BinaryKind::Shl || op.getKind() == BinaryKind::Shr;
  if (isShift && !isWide)
    return "it shifts narrow operands; make them int32";
  return refuseIf(op.getKind() == BinaryKind::Shl &&
                      op.getOutput().getClampedBits(getBits(op)) != 32,
                  "it shifts left into a narrow result; make it int32");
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

Reason ethosu::findCommonRefusal(Operation *op, const hw::Limits &limits) {
  if (auto scaled = dyn_cast<ScaledOpInterface>(op))
    if (Reason reason = checkOutput(scaled, limits.sumBits))
      return reason;
  if (subtractsWideZeroPoint(op))
    return "a 16-bit operand of it has a zero point; quantise it symmetrically";
  constexpr auto unsignedProduct =
      "it multiplies unsigned 16-bit numbers; make them signed";
  return TypeSwitch<Operation *, Reason>(op)
      .Case<Conv2DOp, DepthwiseConv2DOp, TransposeConv2DOp>([&](auto op) {
        return checkFilter({op.getIfm(), op.getInput()},
                           {op.getWeights(), op.getWeightInput()},
                           limits.sumBits);
      })
      .Case<BinaryElementwiseOp>(checkBinary)
      .Case<UnaryElementwiseOp>(checkUnary)
      .Case<MatMulOp, RowProductOp>([&](auto op) {
        return refuseIf(
            op.getInput().getIsUnsigned() &&
                std::max(getBits(op.getLhs()), getBits(op.getRhs())) == 16,
            unsignedProduct);
      })
      .Case([&](PReluOp op) {
        return refuseIf(getBits(op) == 16 && op.getInput().getIsUnsigned(),
                        unsignedProduct);
      })
      .Default([](Operation *) { return std::nullopt; });
}
