//===- Term.h - A lowered tensor, and other ways to get it ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TOSA widens to 32 bits, computes, and rescales, where the NPU does all three
// in one operation. So each tensor is lowered to a term, which holds its plain
// form and the cheaper ones that a user may take instead. A pattern looks only
// at the terms of its operands, and whatever no user takes is dead code.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TOSATOETHOSU_TERM_H
#define ETHOSU_LIB_CONVERSION_TOSATOETHOSU_TERM_H

#include "Bounds.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Tabulation.h"

#include <functional>
#include <memory>

namespace ethosu::fromtosa {

constexpr IntRange int32Range{INT32_MIN, INT32_MAX};

/// The arithmetic of a RESCALE, after its input's zero point.
struct Rescaling {
  /// One, or one for each position on the last axis.
  llvm::SmallVector<hw::Scale, 1> scales;
  Output output;
  /// Added first: none, one, or one for each position on the last axis. Only
  /// the producer of a term that `takesBiases` may be given any.
  std::vector<int64_t> biases = {};

  static Rescaling getPlain(const Output &output) {
    return {{hw::Scale()}, output};
  }
  bool isUniform() const { return scales.size() == 1; }
  bool isShift() const { return isUniform() && scales[0].multiplier == 1; }
  bool isOne() const { return isShift() && scales[0].shift == 0; }
  /// Whether it is of the kind that can take sums beyond 32 bits.
  bool hasShortMultipliers() const {
    return output.stage.rounding == hw::Rounding::Natural &&
           llvm::all_of(scales, [](hw::Scale scale) {
             return llvm::isUInt<15>(scale.multiplier);
           });
  }
  /// `own` are more biases.
  std::vector<hw::ChannelScale>
  getChannels(llvm::ArrayRef<int64_t> own = {}) const;
};

/// Computes a tensor and rescales it, in one op. Gives null if that op would
/// not be exact.
using Producer = std::function<mlir::Value(Emitter &, const Rescaling &)>;

/// The tensor `scale(source * factor)`, of a narrow source.
struct Scaled {
  Operand source;
  int64_t factor = 1;
  hw::Scale scale;
  hw::Rounding rounding = hw::Rounding::Natural;

  bool isMultiple() const { return scale == hw::Scale(); }
  int64_t evaluate(int64_t value) const {
    return ethosu::evaluate(value * factor, scale,
                            {32, {.rounding = rounding}});
  }
};

/// An elementwise function of an 8-bit tensor.
struct Tabulation {
  mlir::Value argument;
  /// In the order of the argument as int8.
  Column values;
  /// What the argument is itself a function of, if anything.
  std::shared_ptr<const Tabulation> origin;
};

/// A function of an element of an 8-bit tensor whose last axis has two, and of
/// the other one. If the two can be exchanged, it may be reduced to one.
struct PairFunction {
  mlir::Value argument;
  /// By the element and then by the other, each in its order as int8.
  Column values;
};

struct Term {
  /// The plain form. It is null for 48 bits, unless they are constant.
  mlir::Value value;
  Bounds bounds;
  /// The same numbers in 8 bits, or in 16 without a zero point.
  std::optional<Operand> narrow;
  std::optional<Scaled> scaled;
  std::shared_ptr<const Tabulation> tabulation;
  std::shared_ptr<const PairFunction> pairFunction;
  Producer producer;
  /// Whether the producer is too much work to run once for each user.
  bool isCostly = false;
  bool takesBiases = false;

  /// A tensor of which nothing else is known.
  static Term get(Operand stored);
  /// A constant of rank 0.
  static Term get(Emitter &emit, int64_t number);
  /// An int32 tensor that is cheap to produce.
  static Term get(Emitter &emit, const Bounds &bounds, Producer producer);

  /// The value of every element, if this is such a constant.
  std::optional<int64_t> getSplat() const;
  /// The elements, if this is a constant.
  std::optional<std::vector<int64_t>> getElements() const;
  /// The numbers in the fewest bits that are at hand.
  Operand getCheapest() const { return narrow.value_or(value); }
  mlir::Value getWide(Emitter &emit) const;
  /// Rescales it by the fewest ops. Null for 48 bits that no op can rescale.
  mlir::Value rescale(Emitter &emit, const Rescaling &rescaling) const;
  /// Keeps the low `bits` of each number, as a conversion in C does.
  mlir::Value truncate(Emitter &emit, unsigned bits,
                       bool isUnsigned = false) const;
};

/// A producer that already rounds, and so takes no second scale.
Producer
withoutScale(hw::Rounding rounding,
             std::function<mlir::Value(Emitter &, const Output &)> emit);

/// Two terms as operands of one width and signedness, as narrow as they can be.
std::pair<Operand, Operand> getOperands(Emitter &emit, const Term &lhs,
                                        const Term &rhs);

/// The int32 result of `kind`, which is no shift, rounded naturally after
/// `shift`. `limits` may tell more than the operands' bounds do.
Term calculate(Emitter &emit, BinaryKind kind, const Term &lhs, const Term &rhs,
               uint32_t shift = 0, IntRange limits = int32Range);

/// The term of `scaled`, whose source is within `source`.
Term getScaledTerm(Emitter &emit, const Scaled &scaled, const Bounds &source);

/// Scales two narrow tensors, adds or subtracts them and rescales that, all in
/// one op; or else gives null.
mlir::Value fuseSum(Emitter &emit, BinaryKind kind, const Scaled &lhs,
                    const Scaled &rhs, const Rescaling &rescaling);

/// The low `bits` of a wider tensor.
mlir::Value takeLowBits(Emitter &emit, mlir::Value value, unsigned bits);
/// A tensor of twice the width, from its halves.
mlir::Value joinHalves(Emitter &emit, mlir::Value low, mlir::Value high);

/// The stage that saturates to int8, and gives 1 where `test` holds, else 0.
Output getTest(Emitter &emit, llvm::function_ref<bool(int64_t)> test);

/// Divides by `2^shift`, with ties up.
inline int64_t shiftRounding(int64_t value, unsigned shift) {
  return shift == 0 ? value : ((value >> (shift - 1)) + 1) >> 1;
}
/// The number that a type makes of the low bits of `value`.
inline int64_t wrap(int64_t value, unsigned bits, bool isUnsigned = false) {
  return isUnsigned ? value & llvm::maxUIntN(bits)
                    : llvm::SignExtend64(value, bits);
}

} // namespace ethosu::fromtosa

#endif // ETHOSU_LIB_CONVERSION_TOSATOETHOSU_TERM_H
