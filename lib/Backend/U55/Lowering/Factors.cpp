//===- Factors.cpp - Cheaper additions of 8-bit tensors -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The output unit takes half as long again to scale an operand by a 32-bit
// multiplier as to multiply both by 16-bit factors. The ratio of two such
// factors is close enough to change only results that lie almost on a tie, and
// those are few enough to try.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Arithmetic.h"
#include "Transforms/Utils/Rewrite.h"
#include "U55Backend.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;

/// A result this far from a tie stays the same if the sum moves by less.
constexpr double margin = 1.0 / 512;
constexpr size_t mostAttempts = 24;

namespace {
using Factors = std::array<int64_t, 2>;

/// An addition or a subtraction that scales one operand.
class ScaledSum {
public:
  explicit ScaledSum(BinaryElementwiseOp op);

  /// Pairs of factors whose ratio is that of the operands' gains, nearest
  /// first.
  SmallVector<Factors> getCandidates() const;
  /// The scale that, with natural rounding, gives the same for every input.
  std::optional<hw::Scale> findScale(Factors factors) const;

private:
  /// An operand less its zero point, and what it adds to the sum.
  struct Term {
    int64_t value, scaled;
  };
  /// Operands whose result is close to a tie, and that result.
  struct Tie {
    int64_t lhs, rhs, result;
  };

  void findTies(hw::Scale scale, const Output &output);

  std::array<std::array<Term, 256>, 2> terms;
  unsigned finer;
  /// Of the finer operand over the other, and of the result over the sum.
  double ratio, gain;
  std::vector<Tie> ties;
};
} // namespace

ScaledSum::ScaledSum(BinaryElementwiseOp op)
    : gain(std::ldexp(op.getScale().multiplier, -int(op.getScale().shift))) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  finer = scaling.getMode() == hw::OperandScaling::ScaleB;
  ratio = std::ldexp(scaling.getFirst(),
                     1 - int(scaling.getSecond() + getHeadroom(8)));
  for (auto [index, own] : llvm::enumerate(terms)) {
    Operand operand = getInput(op, index);
    int64_t sign = index == 1 && op.getKind() == BinaryKind::Sub ? -1 : 1;
    int64_t value =
        IntRange::get(8, operand.isUnsigned).min - operand.zeroPoint;
    for (Term &term : own) {
      term = {sign * value, sign * scaleOperand(op, index, value)};
      ++value;
    }
  }
  findTies(op.getScale(), getOutput(op));
}

void ScaledSum::findTies(hw::Scale scale, const Output &output) {
  // Fractions of a step in 32 bits, so that adding them drops the whole steps.
  constexpr double one = 1ll << 32;
  auto getFraction = [&](const Term &term) {
    double steps = term.scaled * gain;
    return uint32_t(int64_t((steps - std::floor(steps)) * one));
  };
  constexpr uint32_t reach = 2 * margin * one;
  auto fractions = llvm::map_to_vector<256>(terms[1], getFraction);
  IntRange clamp = output.stage.getClamp(output.bits);
  for (const Term &lhs : terms[0]) {
    uint32_t base = getFraction(lhs) + (1u << 31) + reach;
    for (auto [rhs, fraction] : llvm::zip_equal(terms[1], fractions)) {
      if (base + fraction > 2 * reach)
        continue;
      int64_t sum = lhs.scaled + rhs.scaled;
      double stored = sum * gain + output.stage.zeroPoint;
      if (stored > clamp.min && stored < clamp.max)
        ties.push_back(
            {lhs.value, rhs.value,
             evaluate(sum, scale, {32, {.rounding = output.stage.rounding}})});
    }
  }
}

SmallVector<Factors> ScaledSum::getCandidates() const {
  SmallVector<std::pair<double, Factors>> found;
  for (int64_t coarse = 1; coarse <= largestFactor; ++coarse) {
    int64_t fine = std::lrint(coarse * ratio);
    double miss = std::abs(coarse * ratio - fine);
    if (miss > 1.0 / 1024 || fine > largestFactor)
      continue;
    if (std::gcd(fine, coarse) == 1)
      found.push_back({miss / coarse,
                       finer ? Factors{coarse, fine} : Factors{fine, coarse}});
  }
  llvm::sort(found);
  found.truncate(std::min(found.size(), mostAttempts));
  return llvm::to_vector(llvm::make_second_range(found));
}

std::optional<hw::Scale> ScaledSum::findScale(Factors factors) const {
  auto getSum = [&](const Tie &tie) {
    return tie.lhs * factors[0] + tie.rhs * factors[1];
  };
  double ideal = std::ldexp(gain, getHeadroom(8) - 1) / factors[!finer];
  double low = ideal * (1 - 1e-6), high = ideal * (1 + 1e-6);
  for (const Tie &tie : ties) {
    if (double sum = getSum(tie)) {
      double below = (tie.result - 0.5) / sum, above = (tie.result + 0.5) / sum;
      low = std::max(low, std::min(below, above));
      high = std::min(high, std::max(below, above));
    }
    if (low > high)
      return std::nullopt;
  }
  int shift = 30 - std::ilogb(high);
  if (shift < 0 || shift > 63)
    return std::nullopt;
  hw::Scale scale{uint32_t(std::ldexp((low + high) / 2, shift)),
                  uint32_t(shift)};

  double drift = 0;
  for (auto [own, factor] : llvm::zip_equal(terms, factors)) {
    double most = 0;
    for (const Term &term : own)
      most = std::max(most, std::abs(std::ldexp(double(term.value * factor) *
                                                    scale.multiplier,
                                                -shift) -
                                     term.scaled * gain));
    drift += most;
  }
  if (drift > margin || !llvm::all_of(ties, [&](const Tie &tie) {
        return evaluate(getSum(tie), scale, Output::getPlain(32)) == tie.result;
      }))
    return std::nullopt;
  return scale;
}

static Value useFactors(BinaryElementwiseOp op, Rewriter &emit) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  Output output = getOutput(op);
  hw::Scale outer = op.getScale();
  // Double rounding moves a result by 2^(30 - shift), which must stay well
  // within the margin.
  if (!scaling || scaling.getMode() == hw::OperandScaling::Factors ||
      getBits(op.getLhs()) != 8 || output.bits != 8 || outer.multiplier == 0 ||
      (output.stage.rounding == hw::Rounding::TFL && outer.shift > 31 &&
       outer.shift < 41))
    return nullptr;
  ScaledSum sum(op);
  output.stage.rounding = hw::Rounding::Natural;
  // A subtraction whose first operand is broadcast needs equal factors.
  bool isReversed =
      op.getKind() == BinaryKind::Sub && getShape(op.getLhs()) != getShape(op);
  for (Factors factors : sum.getCandidates()) {
    if (isReversed && factors[0] != factors[1])
      continue;
    if (std::optional<hw::Scale> scale = sum.findScale(factors))
      return emit.binary(op.getKind(), getInput(op, 0), getInput(op, 1), output,
                         *scale, emit.factors(factors[0], factors[1]));
  }
  return nullptr;
}

void u55::populateFactorPatterns(RewriteSet &patterns) {
  patterns.add("add-by-factors", useFactors);
}
