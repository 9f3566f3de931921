//===- FusedSum.cpp - Rescale, rescale, add and rescale as one op ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The NPU aligns the operands of a sum in two ways: by two 16-bit factors, or
// by scaling one operand against a fixed multiple of the other. Where TOSA asks
// for the very same arithmetic, that is a proof. Otherwise, for 8 bits, nearby
// parameters are tried on all pairs of inputs.
//
//===----------------------------------------------------------------------===//

#include "Term.h"

#include <cmath>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

namespace {
/// `scale(lhs ± rhs)`, as TOSA asks for it or as the NPU would compute it.
struct Sum {
  std::array<Scaled, 2> operands;
  hw::Scale scale;
  Output output;
};
} // namespace

/// The bits that the NPU adds below an operand before it scales it.
static unsigned getHeadroom(const Sum &sum) {
  return ethosu::getHeadroom(getBits(sum.operands[0].source.value));
}

static Value emitSum(Emitter &emit, BinaryKind kind, const Sum &sum,
                     hw::OperandScaling mode, uint32_t first, uint32_t second) {
  return emit.binary(
      kind, sum.operands[0].source, sum.operands[1].source, sum.output,
      sum.scale,
      emit.getBuilder().getAttr<OperandScalingAttr>(mode, first, second));
}

static Value fuseByFactors(Emitter &emit, BinaryKind kind, Sum sum) {
  auto &[a, b] = sum.operands;
  if (!a.isMultiple() || !b.isMultiple())
    return {};
  // One rounding does not care where the binary point is.
  while (sum.output.stage.rounding == hw::Rounding::Natural &&
         sum.scale.shift > 0 && (a.factor | b.factor) % 2 == 0) {
    a.factor /= 2;
    b.factor /= 2;
    --sum.scale.shift;
  }
  if (!isProvenFactor(a.factor) || !isProvenFactor(b.factor))
    return {};
  return emitSum(emit, kind, sum, hw::OperandScaling::Factors, a.factor,
                 b.factor);
}

/// The scale with which the NPU computes operand `finer` of `sum`, if the other
/// is the fixed multiple.
static std::optional<hw::Scale> matchOperandScale(const Sum &sum,
                                                  unsigned finer) {
  const Scaled &own = sum.operands[finer], &other = sum.operands[!finer];
  unsigned headroom = getHeadroom(sum);
  if (!other.isMultiple() || other.factor != 1 << (headroom - 1))
    return std::nullopt;
  if (own.isMultiple())
    return own.factor <= other.factor
               ? std::optional(hw::Scale{uint32_t(own.factor), 0})
               : std::nullopt;
  if (own.factor != 1 << headroom || own.scale.shift < headroom ||
      own.scale.multiplier > uint64_t(1) << (own.scale.shift - 1) ||
      (own.rounding != hw::Rounding::TFL && own.scale.shift > 31))
    return std::nullopt;
  return hw::Scale{own.scale.multiplier, own.scale.shift - headroom};
}

static double getReal(hw::Scale scale) {
  return std::ldexp(scale.multiplier, -int(scale.shift));
}

static double getGain(const Scaled &scaled) {
  return scaled.factor * getReal(scaled.scale);
}

/// `real` in 31 bits, with a shift of at most `maxShift`.
static std::optional<hw::Scale> quantize(double real, int maxShift) {
  int shift = real > 0 ? std::min(30 - std::ilogb(real), maxShift) : 0;
  if (shift < 0)
    return std::nullopt;
  return hw::Scale{uint32_t(std::min<int64_t>(
                       std::llround(std::ldexp(real, shift)), INT32_MAX)),
                   uint32_t(shift)};
}

/// What an 8-bit operand contributes for each stored value.
static std::array<int64_t, 256> tabulate(const Scaled &scaled, bool isNegated) {
  std::array<int64_t, 256> values;
  int64_t next =
      IntRange::get(8, scaled.source.isUnsigned).min - scaled.source.zeroPoint;
  for (int64_t &value : values)
    value = scaled.evaluate(next++) * (isNegated ? -1 : 1);
  return values;
}

static bool agree(BinaryKind kind, const Sum &x, const Sum &y) {
  bool isSub = kind == BinaryKind::Sub;
  auto xa = tabulate(x.operands[0], false), xb = tabulate(x.operands[1], isSub);
  auto ya = tabulate(y.operands[0], false), yb = tabulate(y.operands[1], isSub);
  for (size_t i = 0; i < xa.size(); ++i)
    for (size_t j = 0; j < xb.size(); ++j) {
      int64_t wanted = xa[i] + xb[j], got = ya[i] + yb[j];
      if ((wanted != got || x.scale != y.scale) &&
          evaluate(wanted, x.scale, x.output) !=
              evaluate(got, y.scale, y.output))
        return false;
    }
  return true;
}

/// A sum in the NPU's form that gives the same bytes as `sum`.
static std::optional<Sum> searchEquivalent(BinaryKind kind, const Sum &sum,
                                           unsigned finer) {
  unsigned headroom = getHeadroom(sum);
  int64_t fixed = 1 << (headroom - 1);
  double unit = getGain(sum.operands[!finer]) / fixed;
  if (unit == 0)
    return std::nullopt;
  std::optional<hw::Scale> inner =
      quantize(getGain(sum.operands[finer]) / unit, 63 - headroom);
  std::optional<hw::Scale> outer =
      unit == 1 ? sum.scale : quantize(getReal(sum.scale) * unit, 63);
  if (!inner || !outer)
    return std::nullopt;

  Sum candidate{sum.operands, *outer, sum.output};
  candidate.operands[!finer] = {sum.operands[!finer].source, fixed};
  // Each step moves an operand by a fraction of its last bit.
  constexpr int64_t step = 4, attempts = 32;
  for (int64_t attempt = 0; attempt < attempts; ++attempt) {
    int64_t nudge = (attempt + 1) / 2 * (attempt % 2 ? step : -step);
    uint32_t multiplier =
        std::clamp<int64_t>(inner->multiplier + nudge, 0, INT32_MAX);
    candidate.operands[finer] = {sum.operands[finer].source,
                                 2 * fixed,
                                 {multiplier, inner->shift + headroom},
                                 hw::Rounding::TFL};
    if (matchOperandScale(candidate, finer) && agree(kind, sum, candidate))
      return candidate;
  }
  return std::nullopt;
}

Value fromtosa::fuseSum(Emitter &emit, BinaryKind kind, const Scaled &lhs,
                        const Scaled &rhs, const Rescaling &rescaling) {
  unsigned bits = getBits(lhs.source.value);
  if (!rescaling.isUniform() || bits != getBits(rhs.source.value) ||
      lhs.source.isUnsigned != rhs.source.isUnsigned ||
      (rescaling.output.bits == 32 && !rescaling.isShift()))
    return {};
  std::optional<Sum> sum =
      Sum{{lhs, rhs}, rescaling.scales[0], rescaling.output};
  if (Value value = fuseByFactors(emit, kind, *sum))
    return value;

  unsigned finer = getGain(rhs) < getGain(lhs);
  if (!matchOperandScale(*sum, finer))
    sum = bits == 8 && rescaling.output.bits < 32
              ? searchEquivalent(kind, *sum, finer)
              : std::nullopt;
  if (!sum)
    return {};
  hw::Scale scale = *matchOperandScale(*sum, finer);
  return emitSum(emit, kind, *sum,
                 finer ? hw::OperandScaling::ScaleB
                       : hw::OperandScaling::ScaleA,
                 scale.multiplier, scale.shift);
}
