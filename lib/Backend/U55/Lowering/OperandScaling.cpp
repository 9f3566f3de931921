//===- OperandScaling.cpp - Scaled sums as one operation ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A U55 aligns the operands of a sum in two ways: by two 16-bit factors, or by
// scaling one operand against a fixed multiple of the other. Where an op asks
// for the very same arithmetic, that is a proof. Otherwise, for 8 bits, nearby
// parameters are checked for all pairs of inputs.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Decompose/Decompose.h"
#include "U55Backend.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;

/// The registers of an addition's factors have 16 bits, but Arm's compiler is
/// not known to go higher.
constexpr int64_t largestFactor = 32768;

using Factors = std::array<int64_t, 2>;

static double toReal(hw::Scale scale) {
  return std::ldexp(scale.multiplier, -int(scale.shift));
}

static double toReal(const Gain &gain) {
  return gain.factor * toReal(gain.scale);
}

namespace {
/// `scale(gain(lhs) ± gain(rhs))`, as it is asked for or as the NPU would have
/// it.
struct Sum {
  Sum(ComputeOpInterface op, BinaryKind kind, std::array<Gain, 2> gains,
      hw::Scale scale)
      : kind(kind), operands{getInput(op, 0), getInput(op, 1)}, gains(gains),
        scale(scale), output(getOutput(op)),
        isReversed(kind == BinaryKind::Sub &&
                   getShape(operands[0].value) != getShape(op->getResult(0))) {}

  unsigned getBits() const { return ethosu::getBits(operands[0].value); }
  /// The operand with the smaller gain.
  unsigned getFiner() const { return toReal(gains[1]) < toReal(gains[0]); }
  /// Each number that an 8-bit operand can be, with the sign that it adds by.
  Column getValues(unsigned index) const { return getTerms(index, {}); }
  /// What each of those adds to the sum.
  Column getTerms(unsigned index) const {
    return getTerms(index, gains[index]);
  }
  Column getTerms(unsigned index, const Gain &gain) const;

  Value emit(Emitter &emit, hw::OperandScaling mode, uint32_t first,
             uint32_t second) const {
    return emit.binary(
        kind, operands[0], operands[1], output, scale,
        emit.getBuilder().getAttr<OperandScalingAttr>(mode, first, second));
  }

  BinaryKind kind;
  std::array<Operand, 2> operands;
  std::array<Gain, 2> gains;
  hw::Scale scale;
  Output output;
  /// A subtraction whose first operand is broadcast needs equal factors.
  bool isReversed;
};
} // namespace

Column Sum::getTerms(unsigned index, const Gain &gain) const {
  Column terms = readAs(operands[index], getByteCases());
  for (int64_t &term : terms)
    term = gain.apply(term) * (index == 1 && kind == BinaryKind::Sub ? -1 : 1);
  return terms;
}

//===----------------------------------------------------------------------===//
// The same arithmetic
//===----------------------------------------------------------------------===//

static Value matchFactors(Sum sum, Rewriter &emit) {
  auto &[a, b] = sum.gains;
  if (!a.isFactor() || !b.isFactor())
    return {};
  // One rounding does not care where the binary point is.
  while (sum.output.stage.rounding == hw::Rounding::Natural &&
         sum.scale.shift > 0 && (a.factor | b.factor) % 2 == 0) {
    a.factor /= 2;
    b.factor /= 2;
    --sum.scale.shift;
  }
  if (std::max(a.factor, b.factor) > largestFactor ||
      (a.factor != b.factor && !emit.backend.allowsExtensions()))
    return {};
  if (a.factor == 1 && b.factor == 1)
    return emit.binary(sum.kind, sum.operands[0], sum.operands[1], sum.output,
                       sum.scale);
  return sum.emit(emit, hw::OperandScaling::Factors, a.factor, b.factor);
}

/// The scale with which the NPU computes operand `finer` of `sum`, if the other
/// is the fixed multiple.
static std::optional<hw::Scale> findOperandScale(const Sum &sum,
                                                 unsigned finer) {
  const Gain &own = sum.gains[finer], &other = sum.gains[!finer];
  unsigned headroom = getHeadroom(sum.getBits());
  if (!other.isFactor() || other.factor != 1 << (headroom - 1))
    return std::nullopt;
  if (own.isFactor())
    return own.factor <= other.factor
               ? std::optional(hw::Scale{uint32_t(own.factor), 0})
               : std::nullopt;
  bool roundsAlike =
      own.rounding == hw::Rounding::TFL ||
      (own.rounding == hw::Rounding::Natural && own.scale.shift <= 31);
  if (own.factor != 1 << headroom || own.scale.shift < headroom ||
      own.scale.multiplier > uint64_t(1) << (own.scale.shift - 1) ||
      !roundsAlike)
    return std::nullopt;
  return hw::Scale{own.scale.multiplier, own.scale.shift - headroom};
}

static Value matchOperandScale(const Sum &sum, unsigned finer, Emitter &emit) {
  std::optional<hw::Scale> scale = findOperandScale(sum, finer);
  if (!scale)
    return {};
  return sum.emit(
      emit, finer ? hw::OperandScaling::ScaleB : hw::OperandScaling::ScaleA,
      scale->multiplier, scale->shift);
}

//===----------------------------------------------------------------------===//
// Nearby arithmetic, for 8 bits
//===----------------------------------------------------------------------===//

namespace {
/// The pairs of operands whose result lies almost on a tie. Other arithmetic
/// gives the same results if it is close for every pair, and exact for these.
class Ties {
public:
  explicit Ties(const Sum &sum);

  /// Narrows `low..high` to the scales that round each of them as `sum` does,
  /// if its operands are multiplied by `factors`.
  void bound(Factors factors, double &low, double &high) const;
  bool agreeWith(const Sum &other) const;

private:
  /// A result this far from a tie stays the same if it moves by less.
  static constexpr double margin = 1.0 / 512;

  struct Tie {
    size_t lhs, rhs;
    int64_t result;
  };
  const Sum &sum;
  std::array<Column, 2> values, terms;
  std::vector<Tie> ties;
};
} // namespace

/// Double rounding moves a result by 2^(30 - shift), which must stay well
/// within the margin.
static bool roundsFinely(const Sum &sum) {
  hw::Rounding rounding = sum.output.stage.rounding;
  return rounding == hw::Rounding::Natural ||
         (rounding == hw::Rounding::TFL &&
          (sum.scale.shift <= 31 || sum.scale.shift >= 41));
}

Ties::Ties(const Sum &sum)
    : sum(sum), values{sum.getValues(0), sum.getValues(1)},
      terms{sum.getTerms(0), sum.getTerms(1)} {
  // Fractions of a step in 32 bits, so that adding them drops the whole steps.
  constexpr double one = 1ll << 32;
  constexpr uint32_t reach = 2 * margin * one;
  double gain = toReal(sum.scale);
  auto getFraction = [&](int64_t term) {
    double steps = term * gain;
    return uint32_t(int64_t((steps - std::floor(steps)) * one));
  };
  auto fractions = llvm::map_to_vector<256>(terms[1], getFraction);
  const OutputStage &stage = sum.output.stage;
  IntRange clamp = stage.getClamp(sum.output.bits);
  for (auto [lhs, term] : llvm::enumerate(terms[0])) {
    // This moves the fractions within `reach` of a half to `0..2 * reach`.
    uint32_t base = getFraction(term) + (1u << 31) + reach;
    for (auto [rhs, fraction] : llvm::enumerate(fractions)) {
      if (base + fraction > 2 * reach)
        continue;
      int64_t total = term + terms[1][rhs];
      double stored = total * gain + stage.zeroPoint;
      if (stored > clamp.min && stored < clamp.max)
        ties.push_back(
            {lhs, rhs, applyScale(total, sum.scale, stage.rounding)});
    }
  }
}

void Ties::bound(Factors factors, double &low, double &high) const {
  for (const Tie &tie : ties) {
    double total =
        values[0][tie.lhs] * factors[0] + values[1][tie.rhs] * factors[1];
    if (total != 0) {
      double below = (tie.result - 0.5) / total,
             above = (tie.result + 0.5) / total;
      low = std::max(low, std::min(below, above));
      high = std::min(high, std::max(below, above));
    }
    if (low > high)
      return;
  }
}

bool Ties::agreeWith(const Sum &other) const {
  std::array others{other.getTerms(0), other.getTerms(1)};
  double gain = toReal(sum.scale), otherGain = toReal(other.scale), drift = 0;
  for (unsigned index : {0, 1}) {
    double most = 0;
    for (auto [term, otherTerm] : llvm::zip_equal(terms[index], others[index]))
      most = std::max(most, std::abs(otherTerm * otherGain - term * gain));
    drift += most;
  }
  return drift <= margin && roundsFinely(other) &&
         llvm::all_of(ties, [&](const Tie &tie) {
           return applyScale(others[0][tie.lhs] + others[1][tie.rhs],
                             other.scale,
                             other.output.stage.rounding) == tie.result;
         });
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

/// Pairs of factors whose ratio is about that of the gains, nearest first.
static SmallVector<Factors> getNearbyFactors(const Sum &sum) {
  // More attempts find factors for more sums, and take longer to compile.
  constexpr size_t mostAttempts = 24;
  constexpr double largestMiss = 1.0 / 1024;
  unsigned finer = sum.getFiner();
  double ratio = toReal(sum.gains[finer]) / toReal(sum.gains[!finer]);
  SmallVector<std::pair<double, Factors>> found;
  for (int64_t coarse = 1; coarse <= largestFactor; ++coarse) {
    int64_t fine = std::lrint(coarse * ratio);
    double miss = std::abs(coarse * ratio - fine);
    if (miss <= largestMiss && std::gcd(fine, coarse) == 1)
      found.push_back({miss / coarse,
                       finer ? Factors{coarse, fine} : Factors{fine, coarse}});
  }
  llvm::sort(found);
  found.truncate(std::min(found.size(), mostAttempts));
  return llvm::to_vector(llvm::make_second_range(found));
}

static Value searchFactors(const Sum &sum, const Ties &ties, Rewriter &emit) {
  unsigned coarser = !sum.getFiner();
  for (Factors factors : getNearbyFactors(sum)) {
    if ((sum.isReversed || !emit.backend.allowsExtensions()) &&
        factors[0] != factors[1])
      continue;
    double ideal =
        toReal(sum.scale) * toReal(sum.gains[coarser]) / factors[coarser];
    double low = ideal * (1 - 1e-6), high = ideal * (1 + 1e-6);
    ties.bound(factors, low, high);
    int shift = 30 - std::ilogb(high);
    if (low > high || shift < 0 || shift > 63)
      continue;
    Sum other = sum;
    other.gains = {Gain{factors[0]}, Gain{factors[1]}};
    other.scale = {uint32_t(std::ldexp((low + high) / 2, shift)),
                   uint32_t(shift)};
    other.output.stage.rounding = hw::Rounding::Natural;
    if (ties.agreeWith(other))
      return other.emit(emit, hw::OperandScaling::Factors, factors[0],
                        factors[1]);
  }
  return {};
}

static Value searchOperandScale(const Sum &sum, const Ties &ties,
                                Emitter &emit) {
  unsigned finer = sum.getFiner(), headroom = getHeadroom(8);
  int64_t fixed = 1 << (headroom - 1);
  double unit = toReal(sum.gains[!finer]) / fixed;
  std::optional<hw::Scale> inner =
      quantize(toReal(sum.gains[finer]) / unit, 63 - headroom);
  std::optional<hw::Scale> outer =
      unit == 1 ? sum.scale : quantize(toReal(sum.scale) * unit, 63);
  if (!inner || !outer)
    return {};

  Sum other = sum;
  other.scale = *outer;
  other.gains[!finer] = {fixed};
  // Each step moves an operand by a fraction of its last bit.
  constexpr int64_t step = 4, attempts = 32;
  for (int64_t attempt = 0; attempt < attempts; ++attempt) {
    int64_t nudge = (attempt + 1) / 2 * (attempt % 2 ? step : -step);
    uint32_t multiplier =
        std::clamp<int64_t>(inner->multiplier + nudge, 0, INT32_MAX);
    other.gains[finer] = {
        2 * fixed, {multiplier, inner->shift + headroom}, hw::Rounding::TFL};
    if (findOperandScale(other, finer) && ties.agreeWith(other))
      return matchOperandScale(other, finer, emit);
  }
  return {};
}

static bool canSearch(const Sum &sum) {
  return sum.getBits() == 8 && sum.output.bits < 32 &&
         canEvaluate(sum.output) && roundsFinely(sum) &&
         sum.scale.multiplier != 0 && toReal(sum.gains[!sum.getFiner()]) != 0;
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

static Value selectScaling(ScaledAddOp op, Rewriter &emit) {
  Sum sum(op, op.getKind(), {op.getLhsGain(), op.getRhsGain()}, op.getScale());
  if ((sum.output.stage.getClampedBits(sum.output.bits) == 32 &&
       sum.scale.multiplier != 1) ||
      llvm::any_of(sum.operands, decompose::hasWideZeroPoint))
    return {};
  // Factors are quicker, unless fitting would have to turn the sum around.
  if (Value value = sum.isReversed ? Value() : matchFactors(sum, emit))
    return value;
  if (Value value = matchOperandScale(sum, sum.getFiner(), emit))
    return value;
  if (Value value = matchFactors(sum, emit))
    return value;
  if (!canSearch(sum))
    return {};
  Ties ties(sum);
  Value value = searchFactors(sum, ties, emit);
  return value ? value : searchOperandScale(sum, ties, emit);
}

/// The output unit takes half as long again to scale an operand as to multiply
/// both by factors.
static Value preferFactors(BinaryElementwiseOp op, Rewriter &emit) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  if (!scaling || scaling.getMode() == hw::OperandScaling::Factors ||
      getBits(op) != 8)
    return {};
  Sum sum(op, op.getKind(), {getGain(op, 0), getGain(op, 1)}, op.getScale());
  return canSearch(sum) ? searchFactors(sum, Ties(sum), emit) : Value();
}

void u55::populateOperandScalingPatterns(RewriteSet &patterns) {
  patterns.add("select-operand-scaling", selectScaling);
}

void u55::populateFactorPatterns(RewriteSet &patterns) {
  patterns.add("add-by-factors", preferFactors);
}
