//===- Forms.cpp - The arithmetic that a U85 has --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Constants.h"

using namespace mlir;
using namespace ethosu;
using u85::InputScale;

bool u85::fitsOutputUnit(const Output &output) {
  const OutputStage &stage = output.stage;
  // The NPU adds the zero point first, and is not known to clamp afterwards.
  if (stage.activation != hw::Activation::None && !stage.table)
    return stage.zeroPoint == 0 && !stage.min && !stage.max;
  return IntRange::get(8, stage.isUnsigned).contains(stage.zeroPoint) ||
         stage.zeroPoint == 32768;
}

std::array<Gain, 2> u85::getGains(Operation *op) {
  if (auto sum = dyn_cast<ScaledAddOp>(op))
    return {sum.getLhsGain(), sum.getRhsGain()};
  if (auto binary = dyn_cast<BinaryElementwiseOp>(op))
    return {getGain(binary, 0), getGain(binary, 1)};
  return {};
}

/// Moves the factor's powers of two into the shift, and the rest of it into the
/// multiplier.
static std::optional<InputScale> getInputScale(const Gain &gain) {
  auto [multiplier, shift] = gain.scale;
  uint64_t product = gain.factor * multiplier;
  bool roundsTwice = gain.rounding == hw::Rounding::TFL && shift > 31;
  uint32_t twos =
      std::min<uint32_t>({uint32_t(llvm::countr_zero(
                              roundsTwice ? uint64_t(gain.factor) : product)),
                          shift, 30});
  if (product >> twos > INT32_MAX)
    return std::nullopt;
  return InputScale{{uint32_t(product >> twos), shift - twos},
                    roundsTwice ? std::optional(twos) : std::nullopt};
}

std::optional<std::array<InputScale, 2>>
u85::getInputScales(ComputeOpInterface op) {
  std::array<InputScale, 2> scales;
  int64_t largestSum = 0;
  for (auto [index, gain] : llvm::enumerate(getGains(op))) {
    if (gain.isFactor() && gain.factor == 1)
      continue;
    ethosu::Operand input = getInput(op, index);
    std::optional<InputScale> scale = getInputScale(gain);
    // The NPU ignores the input scales of uint16.
    if (!scale || isUInt16(input))
      return std::nullopt;
    scales[index] = *scale;
    largestSum +=
        gain.apply(IntRange::get(getBits(input.value), input.isUnsigned)
                       .getMagnitude(input.zeroPoint));
  }
  // A `scaled_add` promises that its sum fits.
  if (!isa<ScaledAddOp>(op) && largestSum > INT32_MAX - UINT16_MAX)
    return std::nullopt;
  return scales;
}

bool u85::hasWideAccumulators(Operation *op) {
  unsigned input = getBits(op->getOperand(0)),
           result = getBits(op->getResult(0));
  if (isa<RescaleOp>(op))
    return std::max(input, result) == 64;
  return isa<ConvolutionOpInterface, RowProductOp>(op) &&
         (input == 16 || result == 64);
}

std::optional<std::vector<hw::ChannelScale>>
u85::shorten(std::vector<hw::ChannelScale> channels, hw::Rounding rounding) {
  for (hw::ChannelScale &channel : channels) {
    auto &[multiplier, shift] = channel.scale;
    // Up to this shift, TFLite rounds only once.
    if (rounding != hw::Rounding::Natural && shift > 31)
      return std::nullopt;
    for (; multiplier > INT16_MAX && multiplier % 2 == 0 && shift > 0; --shift)
      multiplier /= 2;
    if (multiplier > INT16_MAX)
      return std::nullopt;
  }
  return channels;
}

bool u85::isScalar(OpOperand &input) {
  auto isSplat = [](Value value) {
    std::optional<ConstantView> constant = ConstantView::get(value);
    return constant && constant->getSplat();
  };
  // There is only one such register.
  Operation *op = input.getOwner();
  return ethosu::isElementwise(op) && op->getNumOperands() == 2 &&
         isSplat(input.get()) &&
         (input.getOperandNumber() == 1 || !isSplat(op->getOperand(1)));
}
