//===- Arithmetic.cpp - Sums, products and extrema ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

using enum BinaryKind;

/// Lets the producer of `sums` make `result`, which adds `bias` to them, if
/// that is a constant for each channel.
static void fuseBias(Emitter &emit, Term &result, const Term &sums,
                     const Term &bias) {
  if (!sums.producer || !sums.takesBiases ||
      getShape(sums.value) != getShape(result.value) ||
      getNumElements(bias.value) != getShape(bias.value).back())
    return;
  std::optional<std::vector<int64_t>> biases = bias.getElements();
  if (!biases)
    return;
  result.producer = [biases = std::move(*biases), biased = sums.producer,
                     general = result.producer](Emitter &emit,
                                                const Rescaling &rescaling) {
    Value value = biased(emit, {rescaling.scales, rescaling.output, biases});
    return value ? value : general(emit, rescaling);
  };
  result.value =
      result.rescale(emit, Rescaling::getPlain(Output::getPlain(32)));
  result.isCostly = true;
}

template <BinaryKind Kind>
static Term lowerBinary(Operation *op, Lowering &lowering) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  // A softmax subtracts the largest element, which leaves 8 bits of 8.
  auto largest = rhs.getDefiningOp<tosa::ReduceMaxOp>();
  IntRange limits = int32Range;
  if (Kind == Sub && largest && largest.getInput() == lhs)
    limits.max = 0;
  Term a = lowering.getNumbers(lhs), b = lowering.getNumbers(rhs);
  Term result = calculate(lowering, Kind, a, b, 0, limits);
  if (Kind == Add) {
    fuseBias(lowering, result, a, b);
    fuseBias(lowering, result, b, a);
  }
  return lowering.choose(lowering.store(result), 2, [](ArrayRef<int64_t> x) {
    return applyBinary(Kind, x[0], x[1]);
  });
}

/// The low 32 bits of a product, from the products of 16-bit halves. The NPU
/// itself would saturate.
static Value multiplyWrapping(Emitter &emit, const Term &lhs, const Term &rhs) {
  auto isShort = [](const Term &x) {
    return x.bounds.fits(IntRange::get(16, false));
  };
  if (isShort(lhs) && !isShort(rhs))
    return multiplyWrapping(emit, rhs, lhs);
  auto getLow = [&](Value x) { return takeLowBits(emit, x, 16); };
  auto getHigh = [&](Value x) { return getLow(combine(emit, Shr, x, 16)); };
  Value x = lhs.getWide(emit), y = rhs.getWide(emit);
  Value a = getLow(x), b = getLow(y);
  Value product = combine(emit, Mul, a, b);
  Value cross = combine(emit, Mul, getHigh(x), b);
  if (!isShort(rhs)) {
    Value first = widen(emit, getLow(cross));
    cross = combine(emit, Add, first, combine(emit, Mul, a, getHigh(y)));
  }
  Value carry = combine(emit, Sub, product, 1 << 15, 16);
  return joinHalves(emit, getLow(product),
                    getLow(combine(emit, Add, cross, carry)));
}

static Term lowerMul(tosa::MulOp op, Lowering &lowering) {
  int64_t shift = lowering.getIntegers(op.getShift(), "shift").front();
  lowering.requireTypes(op, numbers, "result");
  if (!lowering.require(llvm::isUInt<6>(shift),
                        "its shift is {0}; bring it within 0..63", shift))
    return {};
  Term lhs = lowering.getNumbers(op.getInput1()),
       rhs = lowering.getNumbers(op.getInput2());
  // TOSA forbids an overflow after a shift, and wraps without one.
  bool wraps =
      shift == 0 && !Bounds::combine(lhs.bounds, rhs.bounds, std::multiplies())
                         .fits(int32Range);
  Term product = wraps ? Term::get(multiplyWrapping(lowering, lhs, rhs))
                       : calculate(lowering, Mul, lhs, rhs, shift);
  return lowering.choose(lowering.store(product), 2, [&](ArrayRef<int64_t> x) {
    return shiftRounding(x[0] * x[1], shift);
  });
}

static Term lowerAbs(tosa::AbsOp op, Lowering &lowering) {
  Term input = lowering.getNumbers(op.getInput1());
  Value wide = input.getWide(lowering), signs = getSigns(lowering, wide);
  Value factor =
      combine(lowering, Add, combine(lowering, Add, signs, signs), 1);
  IntRange range = input.bounds.getRange();
  Bounds bounds = IntRange{0, std::max(-range.min, range.max)};
  auto producer = [=, narrow = input.narrow](Emitter &emit,
                                             const Rescaling &rescaling) {
    if (narrow && rescaling.isUniform() && rescaling.output.bits < 32)
      return emit.unary(UnaryKind::Abs, *narrow, rescaling.output,
                        rescaling.scales[0]);
    return rescaling.isShift()
               ? emit.binary(Mul, wide, factor, rescaling.output,
                             rescaling.scales[0])
               : Value();
  };
  return lowering.choose(
      lowering.store(Term::get(lowering, bounds.within(int32Range), producer)),
      1, [](ArrayRef<int64_t> x) { return std::abs(x[0]); });
}

static Term lowerNegate(tosa::NegateOp op, Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput1(), op.getInput1Zp());
  Output output = lowering.getOutput(op.getOutputZp());
  Term result = output.bits == 32
                    ? calculate(lowering, Sub, Term::get(lowering, 0),
                                lowering.getNumbers(op.getInput1()))
                    : lowering.store(lowering.binary(
                          Sub, lowering.scalar(input.value, 0), input, output));
  return lowering.choose(result, 1, [&](ArrayRef<int64_t> x) {
    return evaluate(input.zeroPoint - x[0], {}, output);
  });
}

static Term lowerClz(tosa::ClzOp op, Lowering &lowering) {
  Term input = lowering.getTerm(op.getInput1());
  Term count{lowering.unary(UnaryKind::Clz, input.value, Output::getPlain(32)),
             IntRange{0, 32}};
  return lowering.choose(count, 1, [](ArrayRef<int64_t> x) {
    return llvm::countl_zero(uint32_t(x[0]));
  });
}

/// A bitwise function of two int8 tensors. Four bits of each make one index.
static Value lookUpNibbles(Emitter &emit, Value lhs, Value rhs,
                           function_ref<int64_t(int64_t, int64_t)> function) {
  auto lookUp = [&](Value bytes, auto entry) {
    return lookUpBytes(emit, bytes, 8,
                       llvm::map_to_vector(getByteCases(), entry));
  };
  auto getNibble = [&](unsigned shift) {
    auto take = [&](int64_t byte) { return (byte >> shift) & 15; };
    Value first = lookUp(lhs, take), second = lookUp(rhs, take);
    Value pairs = emit.binary(Add, first, second, {8, {.zeroPoint = INT8_MIN}},
                              {}, emit.factors(16, 1));
    return lookUp(pairs, [&](int64_t stored) {
      int64_t pair = stored - INT8_MIN;
      return wrap(function(pair / 16, pair % 16) << shift, 8);
    });
  };
  Value high = getNibble(4), low = getNibble(0);
  return emit.binary(Add, high, low, Output::getPlain(8));
}

/// An operator that the NPU has no op for, and can only look up.
template <typename Function>
static Term lowerByTable(Operation *op, Lowering &lowering) {
  Term result = lowering.choose(
      {}, 2, [](ArrayRef<int64_t> x) { return Function()(x[0], x[1]); });
  if (!result.value && getStorageBits(op->getResult(0)) == 8) {
    Value lhs = lowering.getTerm(op->getOperand(0)).value;
    Value rhs = lowering.getTerm(op->getOperand(1)).value;
    return lowering.store(lookUpNibbles(lowering, lhs, rhs, Function()));
  }
  lowering.require(
      bool(result.value),
      "the NPU can only look it up; make it int8, or a function of one "
      "8-bit tensor and of scalars");
  return result;
}

/// Rounds `(2x - d + 1) / 2d`, which is far enough from any tie to bear the
/// error of a reciprocal. Empty unless `x` is small enough, and not negative.
static Term divide(Emitter &emit, const Term &x, const Term &divisor) {
  constexpr int64_t limit = (1 << 30) - 1;
  int64_t d = divisor.getSplat().value_or(0);
  if (d <= 0 || d > limit || !x.bounds.fits({0, limit}))
    return {};
  uint32_t shift = 30 + llvm::Log2_64_Ceil(2 * d);
  Value offset = emit.constant(getShape(divisor.value), 32, d - 1);
  Value centred = combine(emit, Sub, calculate(emit, Add, x, x).value, offset);
  IntRange range = x.bounds.getRange();
  return {combine(emit, Mul, centred,
                  llvm::divideNearest(uint64_t(1) << shift, 2 * d), shift),
          IntRange{range.min / d, range.max / d}};
}

static Term lowerDivision(tosa::IntDivOp op, Lowering &lowering) {
  Term direct = divide(lowering, lowering.getNumbers(op.getInput1()),
                       lowering.getNumbers(op.getInput2()));
  // TOSA has no answer for a divisor of 0.
  Term result = lowering.choose(direct, 2, [](ArrayRef<int64_t> x) {
    return x[1] == 0 ? 0 : x[0] / x[1];
  });
  lowering.require(
      bool(result.value),
      "the NPU cannot divide; use a MUL with a shift, divide an index by a "
      "positive scalar, or make it a function of one 8-bit tensor and of "
      "scalars");
  return result;
}

static Term lowerBitwiseNot(tosa::BitwiseNotOp op, Lowering &lowering) {
  Term result = calculate(lowering, Sub, Term::get(lowering, -1),
                          lowering.getNumbers(op.getInput1()));
  return lowering.choose(lowering.store(result), 1,
                         [](ArrayRef<int64_t> x) { return ~x[0]; });
}

void fromtosa::populateArithmeticPatterns(Patterns &patterns) {
  patterns.add<tosa::AddOp>(numbers, "", lowerBinary<Add>);
  patterns.add<tosa::SubOp>(numbers, "", lowerBinary<Sub>);
  patterns.add<tosa::MinimumOp>(numbers, "", lowerBinary<Min>);
  patterns.add<tosa::MaximumOp>(numbers, "", lowerBinary<Max>);
  patterns.add<tosa::MulOp>(numbers, "Constant shift", lowerMul);
  patterns.add<tosa::AbsOp>(numbers, "", lowerAbs);
  patterns.add<tosa::NegateOp>(numbers, "Constant zero points", lowerNegate);
  patterns.add<tosa::ClzOp>(Int32, "", lowerClz);
  patterns.add<tosa::BitwiseNotOp>(numbers, "", lowerBitwiseNot);
  constexpr StringLiteral table =
      "In int32, a function of one 8-bit tensor and of scalars";
  patterns.add<tosa::BitwiseAndOp>(Int8 | Int32, table,
                                   lowerByTable<std::bit_and<>>);
  patterns.add<tosa::BitwiseOrOp>(Int8 | Int32, table,
                                  lowerByTable<std::bit_or<>>);
  patterns.add<tosa::BitwiseXorOp>(Int8 | Int32, table,
                                   lowerByTable<std::bit_xor<>>);
  patterns.add<tosa::IntDivOp>(
      Int32,
      "By a positive scalar, of numbers known to be in 0..2^30-1; or a "
      "function of one 8-bit tensor and of scalars",
      lowerDivision);
}
