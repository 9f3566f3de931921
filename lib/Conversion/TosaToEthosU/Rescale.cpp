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
static void normalize(Rescaling &rescaling) {
  hw::Rounding &rounding = rescaling.output.stage.rounding;
  if (llvm::all_equal(rescaling.scales))
    rescaling.scales.truncate(1);
  if (llvm::all_of(rescaling.scales,
                   [](hw::Scale scale) { return scale.shift <= 31; }))
    rounding = hw::Rounding::Natural;
  if (rounding != hw::Rounding::Natural || !rescaling.isUniform())
    return;
  auto &[multiplier, shift] = rescaling.scales[0];
  uint32_t common =
      std::min<uint32_t>({uint32_t(llvm::countr_zero(multiplier)), shift, 31});
  multiplier >>= common;
  shift -= common;
}

static Rescaling getRescaling(tosa::RescaleOp op, Lowering &lowering) {
  lowering.requireTypes(op, numbers | UInt8 | UInt16, "result");
  Rescaling rescaling{{}, lowering.getOutput()};
  auto &[bits, stage] = rescaling.output;
  stage.isUnsigned |= op.getOutputUnsigned();
  stage.zeroPoint =
      lowering.getZeroPoint(op.getOutputZp(), bits, stage.isUnsigned);
  if (op.getScale32() &&
      op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND)
    stage.rounding = hw::Rounding::TFL;

  std::vector<int64_t> multipliers =
      lowering.getIntegers(op.getMultiplier(), "multiplier");
  std::vector<int64_t> shifts = lowering.getIntegers(op.getShift(), "shift");
  size_t count =
      op.getPerChannel() && !getShape(op).empty() ? getShape(op).back() : 1;
  lowering.requireValid(
      multipliers.size() == count && shifts.size() == count,
      "it lacks a multiplier and a shift for each of {0} channels", count);
  for (auto [multiplier, shift] : llvm::zip(multipliers, shifts)) {
    lowering.require(multiplier >= 0 && llvm::isUInt<6>(shift),
                     "it has the multiplier {0} and the shift {1}; use no "
                     "negative multiplier, and a shift within 0..63",
                     multiplier, shift);
    rescaling.scales.push_back({uint32_t(multiplier), uint32_t(shift)});
  }
  if (!lowering.hasRefused())
    normalize(rescaling);
  return rescaling;
}

/// The int32 term of `input`, rescaled.
static Term rescaleWide(Emitter &emit, const Term &input,
                        const Rescaling &rescaling) {
  hw::Rounding rounding = rescaling.output.stage.rounding;
  hw::Scale scale = rescaling.scales[0];
  if (rescaling.isUniform() && input.scaled && input.scaled->isMultiple() &&
      !input.isCostly) {
    Scaled scaled{input.scaled->source, input.scaled->factor, scale, rounding};
    int64_t product = scaled.factor * scale.multiplier,
            factor = product >> scale.shift;
    if (factor << scale.shift == product && llvm::isUInt<31>(factor))
      scaled = {scaled.source, factor};
    // A producer does all of it in one op, unless that op would be this one.
    if (!input.producer || input.scaled->factor != 1)
      return getScaledTerm(emit, scaled, Term::get(scaled.source).bounds);
  }
  auto produce = [=](Emitter &emit, const Output &output) {
    return input.rescale(emit, {rescaling.scales, output});
  };
  if (input.isCostly || !rescaling.isUniform()) {
    Value value = produce(emit, rescaling.output);
    if (!value || !input.isCostly || !rescaling.isOne())
      return value ? Term::get(value) : Term();
    // The sums must fit int32, so they can still take a scale where they arise.
    Term sums = input;
    sums.value = value;
    sums.bounds = input.bounds.within(int32Range);
    return sums;
  }
  Bounds bounds = Bounds::combine(input.bounds, {}, [&](int64_t x, int64_t) {
    return evaluate(x, scale, rescaling.output);
  });
  return Term::get(emit, bounds, withoutScale(rounding, produce));
}

static Term lowerRescale(tosa::RescaleOp op, Lowering &lowering) {
  Rescaling rescaling = getRescaling(op, lowering);
  unsigned bits = getStorageBits(op.getInput());
  bool isUnsignedInput = op.getInputUnsigned() || isUnsigned(op.getInput());
  int32_t zeroPoint =
      lowering.getZeroPoint(op.getInputZp(), bits, isUnsignedInput);
  if (!lowering.require(bits < 32 || !isUnsignedInput,
                        "its {0}-bit input is unsigned; make it signed", bits))
    return {};

  Term input = lowering.getTerm(op.getInput());
  if (bits < 32) {
    Operand stored(input.value, zeroPoint, isUnsignedInput);
    input = hasWideZeroPoint(stored)
                ? Term::get(lowering, Term::get(stored).bounds,
                            [stored](Emitter &emit, const Rescaling &own) {
                              return own.isUniform()
                                         ? emit.identity(stored, own.output,
                                                         own.scales[0])
                                         : Value();
                            })
                : Term::get(stored);
  }
  Term result = rescaling.output.bits == 32
                    ? rescaleWide(lowering, input, rescaling)
                    : lowering.store(input.rescale(lowering, rescaling));
  if (rescaling.isUniform())
    result = lowering.choose(result, 1, [&](ArrayRef<int64_t> x) {
      return evaluate(wrap(x[0], bits, isUnsignedInput) - zeroPoint,
                      rescaling.scales[0], rescaling.output);
    });
  lowering.require(bool(result.value), "the NPU cannot rescale these 48-bit "
                                       "sums: it takes sums of up to 40 bits, "
                                       "scale32 = false and a result of 8 or "
                                       "16 bits; use those, or fewer inputs");
  return result;
}

static Term convert(Lowering &lowering, const Term &input, unsigned bits) {
  if (bits == 1) {
    Value clamped =
        input.rescale(lowering, Rescaling::getPlain(Output::getPlain(8)));
    return lowering.store(lowering.identity(
        clamped, getTest(lowering, [](int64_t x) { return x != 0; })));
  }
  if (bits == 64 && getBits(input.value) < 64) {
    Value wide = input.getWide(lowering);
    return lowering.store(joinHalves(lowering, wide, getSigns(lowering, wide)));
  }
  if (bits == 32 && getBits(input.value) < 32)
    return getScaledTerm(lowering, {input.getCheapest()}, input.bounds);
  return lowering.store(input);
}

static Term lowerCast(tosa::CastOp op, Lowering &lowering) {
  bool isLong = getStorageBits(op.getInput()) == 64;
  if (!lowering.requireTypes(op, (Integers | UInt16) & ~(isLong ? Bool : 0),
                             "result"))
    return {};
  unsigned bits = getStorageBits(op);
  return lowering.choose(
      convert(lowering, lowering.getTerm(op.getInput()), bits), 1,
      [&](ArrayRef<int64_t> x) { return bits == 1 ? x[0] != 0 : x[0]; });
}

void fromtosa::populateRescalePatterns(Patterns &patterns) {
  patterns.add<tosa::RescaleOp>(numbers | UInt8 | UInt16 | Int48,
                                "Constant scales and zero points; int48 comes "
                                "from a convolution, MATMUL or RESIZE",
                                lowerRescale);
  patterns.add<tosa::CastOp>(
      Integers | UInt16, "To an integer type, or to bool from all but int64",
      lowerCast);
}
