//===- Refusals.cpp - What a U85 cannot compute exactly -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Lowering/Refusals.h"
#include "Backend/U85/Model/Commands.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Constants.h"
#include "Forms.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/Bounds.h"
#include "Transforms/Utils/OpUtils.h"
#include "U85Backend.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace ethosu;
using u85::U85Backend;

static Reason checkScales(ScaledOpInterface op) {
  std::vector<hw::ChannelScale> channels = op.getScales();
  Output output{getBits(op->getResult(0)), op.getOutput()};
  bool hasWideSums =
      output.bits == 64 ||
      (getBits(op->getOperand(0)) != 8 && allowsWideSums(channels, output) &&
       (!isa<RescaleOp>(*op) || getBits(op->getOperand(0)) == 64));
  for (auto [bias, scale] : channels) {
    if (!hasWideSums && !llvm::isInt<32>(bias))
      return llvm::formatv("its bias {0} needs more than 32 bits; give that "
                           "channel's weights a larger scale",
                           bias);
    if (scale.multiplier > INT32_MAX)
      return llvm::formatv(
          "its multiplier {0} needs more than 31 bits; halve it",
          scale.multiplier);
  }
  return refuseIf(!hasNoOverflow(op) &&
                      u85::mayWrapWideSums(op, channels, output),
                  "its scaled sums may exceed 32 bits, where the NPU wraps; "
                  "give its result a larger scale");
}

/// A sum of 64 bits has to be made by one operation.
static bool fitsOneOperation(Operation *op, const hw::Limits &limits) {
  auto filterFits = [&](Value weights, ArrayRef<int64_t> dilation) {
    ArrayRef<int64_t> shape = getShape(weights);
    int64_t height = shape[1] * std::min(dilation[0], limits.dilation),
            width = shape[2] * std::min(dilation[1], limits.dilation);
    return height <= limits.kernelHeight &&
           height * width <= limits.kernelArea &&
           llvm::product_of(shape.drop_front()) * decompose::maxWeight <=
               limits.weightSum;
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case<Conv2DOp, DepthwiseConv2DOp>([&](auto op) {
        return filterFits(op.getWeights(), op.getDilation()) &&
               getBits(op.getWeights()) <= getBits(op.getIfm());
      })
      .Case([&](TransposeConv2DOp op) {
        return filterFits(op.getWeights(), {1, 1}) &&
               getBits(op.getWeights()) <= getBits(op.getIfm());
      })
      .Case([&](MatMulOp op) {
        return u85::canMultiplyRows(op, limits) &&
               getShape(op.getLhs()).back() * decompose::maxWeight <=
                   limits.weightSum;
      })
      .Case<ResizeOp>(u85::canSample)
      .Default([](Operation *) { return true; });
}

static Reason checkBinary(BinaryElementwiseOp op) {
  hw::Scale scale = op.getScale();
  if (scale.multiplier != 1 && !u85::takesMultiplier(op))
    return "it multiplies by its scale, but with 32 bits the NPU can only "
           "shift; scale in an op of its own";
  bool isSum =
      op.getKind() == BinaryKind::Add || op.getKind() == BinaryKind::Sub;
  return refuseIf(isSum && getBits(op.getLhs()) == 32 && scale.shift > 31 &&
                      op.getOutput().rounding == hw::Rounding::TFL &&
                      !hasNoOverflow(op),
                  "it rounds a sum of 33 bits twice; round it naturally");
}

Reason U85Backend::findRefusal(Operation *op) const {
  const hw::Limits &limits = getLimits();
  if (Reason reason = findCommonRefusal(op, limits))
    return reason;
  if (auto scaled = dyn_cast<ScaledOpInterface>(op)) {
    if (Reason reason = checkScales(scaled))
      return reason;
    if (getBits(op->getResult(0)) == 64 &&
        (!shorten(scaled.getScales(), scaled.getOutput().rounding) ||
         !fitsOneOperation(op, limits)))
      return "it is too large for the NPU to store its 64-bit sums; rescale "
             "them to 32 bits or fewer";
  }
  return TypeSwitch<Operation *, Reason>(op)
      .Case<BinaryElementwiseOp>(checkBinary)
      .Case([](UnaryElementwiseOp op) {
        constexpr unsigned mostSlopeBits = 14;
        hw::Scale slope = op.getScale();
        return refuseIf(
            op.getKind() == UnaryKind::LeakyRelu &&
                (isUInt16(getInput(op)) ||
                 uint64_t(slope.multiplier) >> slope.shift >> mostSlopeBits),
            "its slope is too steep, or its input is uint16; use a signed "
            "input and a slope below 2^14");
      })
      .Case([](DivideOp op) {
        std::optional<ConstantView> divisors =
            ConstantView::get(skipViews(op.getRhs()));
        return refuseIf(divisors &&
                            llvm::is_contained(divisors->read<int64_t>(), 0),
                        "it divides by 0; change that constant");
      })
      .Case([&](RescaleOp op) {
        bool fits = shorten(op.getScales(), op.getOutput().rounding) &&
                    getFeatureMapShape(op).depth <= limits.extent;
        return refuseIf(
            hasWideAccumulators(op) && !fits,
            "the NPU scales 48-bit sums only by 15-bit multipliers, for at "
            "most 65536 channels; use scale32 = false");
      })
      .Case([&](RowScatterOp op) {
        // A kernel operation copies the source, and takes 64 bits as two
        // elements.
        int64_t largest =
            std::max({getShape(op)[1], getShape(op)[2],
                      getShape(op)[3] * (getBits(op) == 64 ? 2 : 1)});
        return refuseIf(largest > limits.extent ||
                            getShape(op.getIndices())[3] > Dma::mostRuns,
                        "it has more than 65535 indices, rows or columns; cut "
                        "it into several");
      })
      .Default([](Operation *) { return std::nullopt; });
}
