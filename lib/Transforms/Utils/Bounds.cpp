//===- Bounds.cpp - The values that a tensor can hold ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"

#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/Folding.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Rewrite.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;

static bool isPossible(IntRange range) { return range.min <= range.max; }

static IntRange combineRanges(IntRange a, IntRange b,
                              Bounds::Function function) {
  if (!isPossible(a) || !isPossible(b))
    return {1, 0};
  auto [min, max] =
      std::minmax({function(a.min, b.min), function(a.min, b.max),
                   function(a.max, b.min), function(a.max, b.max)});
  return {min, max};
}

Bounds Bounds::combine(const Bounds &lhs, const Bounds &rhs,
                       Function function) {
  Bounds result = lhs.variable ? lhs : rhs;
  for (size_t i = 0; i < result.cases.size(); ++i) {
    auto pick = [&](const Bounds &side) {
      return side.variable == result.variable ? side.cases[i] : side.getRange();
    };
    result.cases[i] = combineRanges(pick(lhs), pick(rhs), function);
  }
  return result;
}

Bounds Bounds::within(IntRange limits) const {
  Bounds result = *this;
  for (IntRange &range : result.cases)
    range = {std::max(range.min, limits.min), std::min(range.max, limits.max)};
  return llvm::any_of(result.cases, isPossible) ? result : limits;
}

IntRange Bounds::getRange() const {
  IntRange hull{INT64_MAX, INT64_MIN};
  for (IntRange range : llvm::make_filter_range(cases, isPossible))
    hull = {std::min(hull.min, range.min), std::max(hull.max, range.max)};
  return hull;
}

//===----------------------------------------------------------------------===//
// The analysis
//===----------------------------------------------------------------------===//

/// Beyond any sum, and far from overflowing.
constexpr IntRange unknown{INT64_MIN / 2, INT64_MAX / 2};

static Bounds map(const Bounds &bounds,
                  function_ref<int64_t(int64_t)> function) {
  return Bounds::combine(bounds, {},
                         [&](int64_t x, int64_t) { return function(x); });
}

static IntRange getHull(IntRange a, IntRange b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max)};
}

static IntRange getHull(ArrayRef<int64_t> values) {
  auto [min, max] = std::ranges::minmax(values);
  return {min, max};
}

static int64_t getMagnitude(Operand operand) {
  return IntRange::get(getBits(operand.value), operand.isUnsigned)
      .getMagnitude(operand.zeroPoint);
}

namespace {
/// Answers one question. It is kept no longer, so the IR may then change.
class Analysis {
public:
  /// By default, enough for a softmax with its reciprocal, and few enough to
  /// ask often.
  explicit Analysis(size_t mostValues = 128) : mostValues(mostValues) {}

  Bounds read(Operand operand);
  Bounds getUnclamped(ScaledOpInterface op);

private:
  Bounds getStored(Value value, bool isUnsigned);
  Bounds getStaged(ScaledOpInterface op, bool isUnsigned);
  Bounds getSigned(Operation *op);
  Bounds getUnscaled(Operation *op);
  Bounds getBinary(BinaryElementwiseOp op);
  Bounds getSum(BinaryKind kind, ComputeOpInterface op, Gain lhs, Gain rhs);
  Bounds getWrapped(WrappingOp op);

  size_t mostValues;
  DenseMap<std::pair<Value, unsigned>, Bounds> known;
  size_t numVisited = 0;
};
} // namespace

Bounds Analysis::read(Operand operand) {
  std::pair<Value, unsigned> key(operand.value, operand.isUnsigned);
  if (!known.contains(key)) {
    Bounds stored = getStored(operand.value, operand.isUnsigned);
    known[key] = std::move(stored);
  }
  return map(known[key], [&](int64_t x) { return x - operand.zeroPoint; });
}

Bounds Analysis::getStored(Value value, bool isUnsigned) {
  IntRange type = IntRange::get(getBits(value), isUnsigned);
  Operation *op = value.getDefiningOp();
  if (!isEthosUOp(op) || ++numVisited > mostValues)
    return type;
  auto getRange = [&](Value source) {
    return read({source, 0, isUnsigned}).getRange();
  };
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    Operand elements(constant, 0, isUnsigned);
    if (std::optional<int64_t> splat =
            ConstantView::get(value)->getSplat(isUnsigned))
      return IntRange{*splat, *splat};
    return getHull(*evaluateConstant(elements));
  }
  if (isa<ViewOp, GatherOp>(op))
    return getRange(op->getOperand(0));
  if (auto pad = dyn_cast<PadOp>(op)) {
    int64_t filler = decode(pad.getValue(), {value, 0, isUnsigned});
    return getHull(getRange(pad.getSource()), {filler, filler});
  }
  if (isa<AssembleOp, SelectOp>(op)) {
    ValueRange pieces = op->getOperands().drop_front(isa<SelectOp>(op));
    IntRange hull = getRange(pieces.front());
    for (Value piece : pieces.drop_front())
      hull = getHull(hull, getRange(piece));
    return hull;
  }
  auto scaled = dyn_cast<ScaledOpInterface>(op);
  Bounds bounds = scaled ? getStaged(scaled, isUnsigned) : getSigned(op);
  // A number that the type does not hold has wrapped, or is read as another.
  return bounds.fits(type) ? bounds : type;
}

Bounds Analysis::getStaged(ScaledOpInterface op, bool isUnsigned) {
  OutputStage stage = op.getOutput();
  unsigned bits = getBits(op->getResult(0));
  if (stage.table)
    return getHull(llvm::map_to_vector(stage.table, [&](const APInt &entry) {
      return isUnsigned ? int64_t(entry.getZExtValue()) : entry.getSExtValue();
    }));
  IntRange clamp = stage.getClamp(bits);
  // A narrow sum all but always fills its type.
  if (stage.activation != hw::Activation::None ||
      (bits < 32 && op.hasChannelScales()))
    return clamp;
  return map(getUnclamped(op), [&](int64_t x) {
    return std::clamp(x + stage.zeroPoint, clamp.min, clamp.max);
  });
}

static Bounds getNormalizedBounds(Value value) {
  // Such a number starts a reciprocal, whose steps converge only case by case.
  constexpr int64_t least = 1 << 30, width = least / 16;
  SmallVector<IntRange> cases{{0, 0}};
  for (int64_t min = least; min <= INT32_MAX; min += width)
    cases.push_back({min, min + width - 1});
  return {value, cases};
}

Bounds Analysis::getWrapped(WrappingOp op) {
  Bounds lhs = read(op.getLhs()), rhs = read(op.getRhs());
  if (op.getKind() == WrappingKind::Mul)
    return Bounds::combine(lhs, rhs, [&](int64_t a, int64_t b) {
      return applyScale(a * b, {1, op.getShift()}, hw::Rounding::Natural);
    });
  if (op.getKind() == WrappingKind::LogicalShr && lhs.getRange().min < 0)
    return unknown;
  BinaryKind kind =
      op.getKind() == WrappingKind::Shl ? BinaryKind::Shl : BinaryKind::Shr;
  return Bounds::combine(lhs, rhs.within({0, 31}), [&](int64_t a, int64_t b) {
    return applyBinary(kind, a, b);
  });
}

/// For the ops without an output stage, whose results are signed.
Bounds Analysis::getSigned(Operation *op) {
  return TypeSwitch<Operation *, Bounds>(op)
      .Case([&](CompareOp op) -> Bounds {
        if (op.getPredicate() < Predicate::Greater)
          return IntRange{0, 1};
        return Bounds::combine(read({op.getLhs(), op.getInput()}),
                               read({op.getRhs(), op.getRhsInput()}),
                               [&](int64_t a, int64_t b) {
                                 return applyPredicate(op.getPredicate(), a, b);
                               });
      })
      .Case([&](LogicOp op) -> Bounds {
        if (!op.getBoolean() || op.getKind() == LogicKind::Xor)
          return op.getBoolean() ? IntRange{0, 1} : unknown;
        return Bounds::combine(
            read(op.getLhs()).within({0, 1}), read(op.getRhs()).within({0, 1}),
            [&](int64_t a, int64_t b) {
              return op.getKind() == LogicKind::And ? a & b : a | b;
            });
      })
      .Case([&](DivideOp op) -> Bounds {
        IntRange divisors = read(op.getRhs()).getRange();
        if (divisors.min <= 0)
          return unknown;
        if (op.getKind() == DivisionKind::FloorRemainder)
          return IntRange{0, divisors.max - 1};
        return Bounds::combine(
            read(op.getLhs()), divisors,
            [divide = op.getElementFunction()](int64_t a, int64_t b) {
              return divide({a, b});
            });
      })
      .Case([&](WrappingOp op) { return getWrapped(op); })
      .Case([&](ethosu::CastOp op) { return read(op.getSource()); })
      .Case([&](LookupOp op) {
        unsigned shift = getBits(op) == 32 ? LookupOp::fractionBits : 0;
        return map(getHull(op.getEntries()),
                   [&](int64_t entry) { return entry << shift; });
      })
      .Case([&](RowExtremeOp op) -> Bounds {
        if (op.getKind() == ExtremeKind::ArgMax)
          return IntRange{0, getShape(op.getIfm())[2] - 1};
        return op.getIsUnsigned() ? unknown : read(op.getIfm()).getRange();
      })
      .Case([&](ArgMaxOp op) {
        return IntRange{0, getShape(op.getIfm())[op.getAxis()] - 1};
      })
      .Default([](Operation *) { return unknown; });
}

Bounds Analysis::getSum(BinaryKind kind, ComputeOpInterface op, Gain lhs,
                        Gain rhs) {
  return Bounds::combine(read(getInput(op, 0)), read(getInput(op, 1)),
                         [&](int64_t a, int64_t b) {
                           return applyBinary(kind, lhs.apply(a), rhs.apply(b));
                         });
}

/// Whether two values are one, or the same view of one.
static bool areEqual(Value a, Value b) {
  auto first = a.getDefiningOp<ViewOp>(), second = b.getDefiningOp<ViewOp>();
  return a == b || (first && second && a.getType() == b.getType() &&
                    first.getMapAttr() == second.getMapAttr() &&
                    areEqual(first.getSource(), second.getSource()));
}

/// Whether `op` subtracts from each element the largest of its row, as a
/// softmax does. The result is never positive, so it needs no ninth bit.
static bool subtractsMaximum(BinaryElementwiseOp op) {
  auto largest = op.getRhs().getDefiningOp<ReduceOp>();
  InputAttr format = op.getInput();
  if (op.getKind() != BinaryKind::Sub || op.getOperandScaling() || !largest)
    return false;
  OutputStage stage = largest.getOutput();
  return largest.getKind() == ReduceKind::Max &&
         areEqual(largest.getIfm(), op.getLhs()) &&
         largest.getInput() == format && op.getRhsInput() == format &&
         stage == OutputStage{format.getZeroPoint(), format.getIsUnsigned(),
                              stage.rounding};
}

Bounds Analysis::getBinary(BinaryElementwiseOp op) {
  BinaryKind kind = op.getKind();
  if (kind != BinaryKind::Shl && kind != BinaryKind::Shr) {
    Bounds bounds = getSum(kind, op, getGain(op, 0), getGain(op, 1));
    return subtractsMaximum(op) ? bounds.within({unknown.min, 0}) : bounds;
  }
  if (kind == BinaryKind::Shl && isNormalizingAmount(op.getLhs(), op.getRhs()))
    return getNormalizedBounds(op);
  hw::Rounding rounding = op.getOutput().rounding;
  return Bounds::combine(
      read(getInput(op, 0)), read(getInput(op, 1)).within({0, 31}),
      [&](int64_t a, int64_t b) {
        return kind == BinaryKind::Shl
                   ? a << b
                   : applyScale(a, {1, uint32_t(b)}, rounding);
      });
}

Bounds Analysis::getUnscaled(Operation *op) {
  auto aroundZero = [](int64_t magnitude) {
    return IntRange{-magnitude, magnitude};
  };
  return TypeSwitch<Operation *, Bounds>(op)
      .Case<IdentityOp, RescaleOp>(
          [&](auto op) { return read({op.getIfm(), op.getInput()}); })
      .Case([&](BinaryElementwiseOp op) { return getBinary(op); })
      .Case([&](ScaledAddOp op) {
        return getSum(op.getKind(), op, op.getLhsGain(), op.getRhsGain());
      })
      .Case([&](UnaryElementwiseOp op) {
        if (op.getKind() == UnaryKind::Abs)
          return IntRange{0, read(getInput(op)).getRange().getMagnitude(0)};
        return op.getKind() == UnaryKind::Clz ? IntRange{0, 32} : unknown;
      })
      .Case([&](ReduceOp op) {
        IntRange range = read({op.getIfm(), op.getInput()}).getRange();
        int64_t count = op.getKind() == ReduceKind::Sum
                            ? getNumElements(op.getIfm()) / getNumElements(op)
                            : 1;
        return Bounds(IntRange{range.min * count, range.max * count})
            .within(int32Range);
      })
      .Case<Conv2DOp, DepthwiseConv2DOp, TransposeConv2DOp>([&](auto op) {
        Operand input(op.getIfm(), op.getInput());
        Operand weights(op.getWeights(), op.getWeightInput());
        // Reading the weights pays only if the sums may need more than 32 bits,
        // or if their type says little.
        if (getBits(op) == 64 ||
            (getBits(weights.value) == 16 && mostValues > 0))
          return aroundZero(getLargestSum(input, weights));
        int64_t taps = getNumElements(weights.value) / getShape(op).back();
        return aroundZero(taps * getMagnitude(input) * getMagnitude(weights));
      })
      .Case([&](PoolingOp op) -> Bounds {
        if (!op.isSum())
          return unknown;
        IntRange range = getHull(read(getInput(op)).getRange(), {0, 0});
        int64_t count = op.getKind() == PoolingKind::Sum
                            ? llvm::product_of(op.getKernel())
                            : getShape(op.getIfm()).back();
        return Bounds(IntRange{range.min * count, range.max * count})
            .within(int32Range);
      })
      .Case<MatMulOp, RowProductOp>([&](auto op) {
        return aroundZero(getShape(op.getLhs()).back() *
                          getMagnitude({op.getLhs(), op.getInput()}) *
                          getMagnitude({op.getRhs(), op.getRhsInput()}));
      })
      .Case([&](ResizeOp op) {
        int64_t total = op.getMean() ? 1 : llvm::product_of(op.getUnits());
        IntRange range = read({op.getIfm(), op.getInput()}).getRange();
        return IntRange{range.min * total, range.max * total};
      })
      .Default([](Operation *) { return unknown; });
}

Bounds Analysis::getUnclamped(ScaledOpInterface op) {
  // Its scale applies to the negative elements alone.
  if (auto unary = dyn_cast<UnaryElementwiseOp>(*op);
      unary && unary.getKind() == UnaryKind::LeakyRelu)
    return unknown;
  Bounds unscaled = getUnscaled(op);
  hw::Rounding rounding = op.getOutput().rounding;
  std::optional<Bounds> all;
  for (hw::ChannelScale channel : op.getScales()) {
    Bounds own = map(unscaled, [&](int64_t x) {
      return applyScale(std::clamp(x, unknown.min, unknown.max) + channel.bias,
                        channel.scale, rounding);
    });
    all = all ? getHull(all->getRange(), own.getRange()) : own;
  }
  return hasNoOverflow(op) ? all->within(int32Range) : *all;
}

Bounds ethosu::getBounds(Operand operand) { return Analysis().read(operand); }

Bounds ethosu::getUnclampedBounds(ScaledOpInterface op) {
  return Analysis().getUnclamped(op);
}

Bounds ethosu::getUnclampedBoundsByTypes(ScaledOpInterface op) {
  return Analysis(/*mostValues=*/0).getUnclamped(op);
}

bool ethosu::isUnclamped(ScaledOpInterface producer, Operand operand) {
  OutputStage stage = producer.getOutput();
  if (stage.activation != hw::Activation::None ||
      stage.zeroPoint != operand.zeroPoint ||
      stage.isUnsigned != operand.isUnsigned)
    return false;
  IntRange clamp = stage.getClamp(getBits(operand.value));
  return getUnclampedBounds(producer).fits(
      {clamp.min - stage.zeroPoint, clamp.max - stage.zeroPoint});
}

int64_t ethosu::getLargestSum(Operand input, Operand weights) {
  std::vector<int64_t> values =
      ConstantView::get(weights.value)->read<int64_t>(weights.getFormat());
  size_t taps = values.size() / getShape(weights.value).front();
  int64_t largest = 0, sum = 0;
  for (auto [index, weight] : llvm::enumerate(values)) {
    sum = (index % taps == 0 ? 0 : sum) + std::abs(weight);
    largest = std::max(largest, sum);
  }
  return largest * getMagnitude(input);
}

bool ethosu::isNormalizingAmount(Value value, Value amounts) {
  // The difference may be stored in fewer bits on its way, which all hold it.
  auto isPlain = [](ScaledOpInterface op) {
    OutputStage stage = op.getOutput();
    return op.getScales().front() == hw::ChannelScale() &&
           stage == OutputStage{.rounding = stage.rounding};
  };
  if (auto widening = amounts.getDefiningOp<IdentityOp>();
      widening && isPlain(widening) && widening.getInput().getZeroPoint() == 0)
    amounts = widening.getIfm();
  auto less = amounts.getDefiningOp<BinaryElementwiseOp>();
  if (!less || less.getKind() != BinaryKind::Sub || !isPlain(less) ||
      getBits(less.getLhs()) != 32 || getUniformValue(less.getRhs()) != 1)
    return false;
  auto zeros = less.getLhs().getDefiningOp<UnaryElementwiseOp>();
  return zeros && zeros.getKind() == UnaryKind::Clz && isPlain(zeros) &&
         zeros.getIfm() == value;
}
