//===- Rescale.cpp - RESCALE and CAST -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

/// Drops a second rounding that has no effect, and then common powers of two,
/// so that a shift or an integer factor shows itself as one.
static void normalize(std::vector<hw::ChannelScale> &channels,
                      hw::Rounding &rounding) {
  if (llvm::all_equal(channels))
    channels.resize(1);
  if (llvm::all_of(channels,
                   [](auto channel) { return channel.scale.shift <= 31; }))
    rounding = hw::Rounding::Natural;
  if (rounding != hw::Rounding::Natural || channels.size() != 1)
    return;
  auto &[multiplier, shift] = channels.front().scale;
  uint32_t common =
      std::min<uint32_t>({uint32_t(llvm::countr_zero(multiplier)), shift, 31});
  multiplier >>= common;
  shift -= common;
}

static std::vector<hw::ChannelScale> getScales(tosa::RescaleOp op,
                                               Lowering &lowering) {
  std::vector<int64_t> multipliers =
      lowering.getIntegers(op.getMultiplier(), "multiplier");
  std::vector<int64_t> shifts = lowering.getIntegers(op.getShift(), "shift");
  size_t count =
      op.getPerChannel() && !getShape(op).empty() ? getShape(op).back() : 1;
  lowering.requireValid(
      multipliers.size() == count && shifts.size() == count,
      "it lacks a multiplier and a shift for each of {0} channels", count);
  std::vector<hw::ChannelScale> channels;
  for (auto [multiplier, shift] : llvm::zip(multipliers, shifts)) {
    lowering.require(multiplier >= 0 && llvm::isUInt<6>(shift),
                     "it has the multiplier {0} and the shift {1}; use no "
                     "negative multiplier, and a shift within 0..63",
                     multiplier, shift);
    channels.push_back({0, {uint32_t(multiplier), uint32_t(shift)}});
  }
  return channels;
}

static Value lowerRescale(tosa::RescaleOp op, Lowering &lowering) {
  lowering.requireTypes(op, numbers | UInt8 | UInt16, "result");
  Output output = lowering.getOutput();
  OutputStage &stage = output.stage;
  stage.isUnsigned |= op.getOutputUnsigned();
  stage.zeroPoint =
      lowering.getZeroPoint(op.getOutputZp(), output.bits, stage.isUnsigned);
  if (op.getScale32() &&
      op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND)
    stage.rounding = hw::Rounding::TFL;
  std::vector<hw::ChannelScale> channels = getScales(op, lowering);

  unsigned bits = getStorageBits(op.getInput());
  Operand input = lowering.getOperand(op.getInput());
  input.isUnsigned |= op.getInputUnsigned();
  input.zeroPoint =
      lowering.getZeroPoint(op.getInputZp(), bits, input.isUnsigned);
  if (!lowering.require(bits < 32 || !input.isUnsigned,
                        "its {0}-bit input is unsigned; make it signed", bits))
    return {};
  normalize(channels, stage.rounding);
  // The specification requires the scaled value to fit 32 bits.
  Value result = lowering.rescale(input, channels, output);
  return bits >= 32 ? assumeNoOverflow(result) : result;
}

static Value lowerCast(tosa::CastOp op, Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput());
  unsigned from = getBits(input.value), to = lowering.getOutput().bits;
  if (!lowering.requireTypes(op, (Integers | UInt16) & ~(from == 64 ? Bool : 0),
                             "result"))
    return {};
  if (getStorageBits(op) == 1)
    return lowering.compare(Predicate::NotEqual, input.value,
                            lowering.scalar(input.value, 0));
  if (to <= from)
    return lowering.store(input.value);
  // Only an identity extends an unsigned number with zeros.
  return lowering.store(to < 64 ? lowering.identity(input, Output::getPlain(to))
                                : widen(lowering, input));
}

void fromtosa::populateRescalePatterns(Patterns &patterns) {
  patterns.add<tosa::RescaleOp>(
      numbers | UInt8 | UInt16 | Int48,
      {"Constant scales and zero points",
       "int48 comes from a convolution, MATMUL or RESIZE"},
      lowerRescale);
  patterns.add<tosa::CastOp>(
      Integers | UInt16, "To an integer type, or to bool from all but int64",
      lowerCast);
}
