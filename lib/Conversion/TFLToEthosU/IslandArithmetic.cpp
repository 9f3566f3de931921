//===- IslandArithmetic.cpp - Float islands in fixed point ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An island with too many cases for a table is computed in 32-bit integers.
// Each tensor carries a bound on its distance from the reference's, which
// covers the roundings of both.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Tabulation.h"
#include "Dialect/TFL/Tensors.h"
#include "FixedPoint.h"
#include "Island.h"
#include "Tables.h"
#include "Transforms/Utils/OpUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// Integers stay below this, so that a sum of two still fits 32 bits.
constexpr double mostUnits = 0x1p29;
/// The relative error of one operation on float32, with some to spare.
constexpr double floatError = 0x1p-23;
/// Deeper islands are not followed.
constexpr size_t mostOperators = 64;

namespace {
/// A float32 tensor, as integers.
struct Real {
  Operand integers = Value();
  /// The real value of the integer 1. It may be negative.
  double unit = 1;
  /// How far from 0 an element can be, and how far from the reference's.
  double bound = 0, error = 0;
};
using MaybeReal = std::optional<Real>;

class Evaluator {
public:
  explicit Evaluator(Lowering &emit) : emit(emit) {}

  MaybeReal get(Value tensor);

private:
  MaybeReal compute(Value tensor);
  MaybeReal getConstant(Value tensor);
  MaybeReal tabulate(Value tensor);
  Real rescale(Real x, double unit);
  MaybeReal add(BinaryKind kind, MaybeReal x, MaybeReal y);
  MaybeReal multiply(MaybeReal x, MaybeReal y);
  MaybeReal rectify(MaybeReal x, MaybeReal slopes);
  template <typename Op>
  MaybeReal sum(Op op);

  Lowering &emit;
  DenseMap<Value, MaybeReal> known;
};
} // namespace

static Real getNumber(double value) {
  return {Value(), value, std::abs(value)};
}

/// A scalar constant has no integers: it is its unit.
static bool isNumber(const Real &x) { return !x.integers.value; }

static double getFinestUnit(double bound) {
  return std::max(bound, double(FLT_MIN)) / mostUnits;
}

/// The same as int32, in a positive `unit`.
Real Evaluator::rescale(Real x, double unit) {
  double gain = x.unit / unit;
  Value result;
  if (isNumber(x)) {
    result = emit.constant({}, 32, std::llround(gain));
  } else {
    // Only a tensor of zeros could need a larger gain.
    Multiplier factor = Multiplier::get(std::min(std::abs(gain), mostUnits));
    result = widen(emit, x.integers);
    if (gain != 1)
      result = combineInRange(emit, BinaryKind::Mul, result,
                              gain < 0 ? -factor.fraction : factor.fraction,
                              factor.getScale().shift);
  }
  return {result, unit, x.bound, x.error + unit};
}

MaybeReal Evaluator::add(BinaryKind kind, MaybeReal x, MaybeReal y) {
  if (!x || !y)
    return std::nullopt;
  double bound = x->bound + y->bound, unit = getFinestUnit(bound);
  x = rescale(*x, unit);
  y = rescale(*y, unit);
  return Real{combineInRange(emit, kind, x->integers.value, y->integers.value),
              unit, bound, x->error + y->error};
}

MaybeReal Evaluator::multiply(MaybeReal x, MaybeReal y) {
  if (!x || !y)
    return std::nullopt;
  if (isNumber(*x))
    std::swap(x, y);
  Real product{x->integers, x->unit * y->unit, x->bound * y->bound,
               x->error * y->bound + y->error * (x->bound + x->error)};
  if (isNumber(*y) || product.unit == 0)
    return product;
  int shift = std::max<double>(
      0,
      std::ceil(std::log2(product.bound / std::abs(product.unit) / mostUnits)));
  Value lhs = widen(emit, x->integers);
  product.integers = combineInRange(emit, BinaryKind::Mul, lhs,
                                    widen(emit, y->integers), shift);
  product.unit = std::ldexp(product.unit, shift);
  product.error += shift ? std::abs(product.unit) : 0;
  return product;
}

/// `max(x, 0) + slopes * min(x, 0)`, for an `x` of 8 or 16 bits.
MaybeReal Evaluator::rectify(MaybeReal x, MaybeReal slopes) {
  if (!x || isNumber(*x) || x->unit <= 0 || getBits(x->integers.value) == 32)
    return std::nullopt;
  auto keep = [&](std::optional<int32_t> OutputStage::*limit) {
    Output output = getOutputLike(x->integers);
    output.stage.*limit = x->integers.zeroPoint;
    Real side = *x;
    side.integers.value = emit.identity(x->integers, output);
    return side;
  };
  Real above = keep(&OutputStage::min);
  return add(BinaryKind::Add, above, multiply(keep(&OutputStage::max), slopes));
}

template <typename Op>
MaybeReal Evaluator::sum(Op op) {
  MaybeReal x = get(op.getInput());
  std::optional<SmallVector<int64_t>> axes = getConstantIntegers(op.getAxes());
  if (!x || isNumber(*x) || !axes ||
      getShape(x->integers.value) != getShape(op.getInput()))
    return std::nullopt;
  SmallVector<int64_t> shape(getShape(op.getInput()));
  for (int64_t named : *axes) {
    unsigned axis = emit.getAxis(named, shape.size());
    if (!emit.hasRefused())
      shape[axis] = 1;
  }
  if (!emit.requireCount(op, llvm::product_of(shape)))
    return std::nullopt;

  double count = double(getNumElements(op.getInput())) / getNumElements(op);
  double bound = count * x->bound;
  if (bound > 2 * mostUnits * std::abs(x->unit))
    x = rescale(*x, getFinestUnit(bound));
  // The reference rounds each partial sum, and those are half as large on
  // average.
  Real total{emit.reshape(emit.reduce(ReduceKind::Sum, x->integers, shape,
                                      Output::getPlain(32)),
                          getShape(op)),
             x->unit, bound, count * (x->error + bound * floatError / 4)};
  return isa<MeanOp>(op) ? multiply(total, getNumber(1 / count)) : total;
}

MaybeReal Evaluator::getConstant(Value tensor) {
  std::optional<ArrayRef<uint8_t>> bytes = getConstantBytes(tensor);
  if (!bytes || bytes->empty())
    return std::nullopt;
  std::vector<float> values(getNumElements(tensor));
  std::memcpy(values.data(), bytes->data(), bytes->size());
  if (!llvm::all_of(values, [](float value) { return std::isfinite(value); }))
    return std::nullopt;
  if (values.size() == 1)
    return getNumber(values.front());
  auto [least, most] = std::ranges::minmax(values);
  double bound = std::max(-least, most), unit = getFinestUnit(bound);
  auto integers = llvm::map_to_vector(values, [&](float value) -> int64_t {
    return std::llround(value / unit);
  });
  return Real{emit.constant(getShape(tensor), 32, integers), unit, bound, unit};
}

/// Any function of one 8-bit tensor, in 16 bits.
MaybeReal Evaluator::tabulate(Value tensor) {
  Lowering attempt = emit.attempt(emit.getBuilder());
  Island island(attempt, tensor);
  if (attempt.hasRefused() || island.getSources().size() != 1 ||
      getTypes(island.getSources().front()) == Int16 ||
      getShape(island.getSources().front()) != getShape(tensor))
    return std::nullopt;
  Input input = island.getInput(0);
  double bound = FLT_MIN;
  for (int64_t x = input.getRange().min; x <= input.getRange().max; ++x) {
    if (!std::isfinite(island.evaluate(x)))
      return std::nullopt;
    bound = std::max<double>(bound, std::abs(island.evaluate(x)));
  }
  double unit = bound / INT16_MAX;
  Value integers = lookUp(attempt, input, {.bits = 16}, [&](int64_t x) {
    return std::llround(island.evaluate(x) / unit);
  });
  return integers ? MaybeReal({integers, unit, bound, unit / 2}) : std::nullopt;
}

MaybeReal Evaluator::compute(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!op || getTypes(tensor) != Float32 || emit.isIgnored(op))
    return std::nullopt;
  if (isa<ConstOp>(op))
    return getConstant(tensor);
  if (isEntrance(op)) {
    Quantization from = getEntranceQuantization(emit, op);
    emit.requireTypes(op->getOperand(0), Narrow, "float island's input");
    return Real{from.with(emit.getStorage(op->getOperand(0))), from.scale,
                double(from.scale) * from.getMagnitude()};
  }
  if (MaybeReal table = tabulate(tensor))
    return table;

  auto isPlain = [](auto fused) {
    return fused.getFusedActivationFunction() == Activation::None;
  };
  auto getOperand = [&](unsigned index) { return get(op->getOperand(index)); };
  auto combine = [&](BinaryKind kind) {
    MaybeReal lhs = getOperand(0), rhs = getOperand(1);
    return kind == BinaryKind::Mul ? multiply(lhs, rhs) : add(kind, lhs, rhs);
  };
  auto square = [&](MaybeReal x) { return multiply(x, x); };
  return TypeSwitch<Operation *, MaybeReal>(op)
      .Case([&](AddOp op) {
        return isPlain(op) ? combine(BinaryKind::Add) : std::nullopt;
      })
      .Case([&](SubOp op) {
        return isPlain(op) ? combine(BinaryKind::Sub) : std::nullopt;
      })
      .Case([&](MulOp op) {
        return isPlain(op) ? combine(BinaryKind::Mul) : std::nullopt;
      })
      .Case([&](DivOp op) -> MaybeReal {
        MaybeReal divisor = getOperand(1);
        if (!isPlain(op) || !divisor || !isNumber(*divisor) || !divisor->unit)
          return std::nullopt;
        return multiply(getOperand(0), getNumber(1 / divisor->unit));
      })
      .Case(
          [&](SquaredDifferenceOp) { return square(combine(BinaryKind::Sub)); })
      .Case([&](SquareOp) { return square(getOperand(0)); })
      .Case([&](NegOp) { return multiply(getOperand(0), getNumber(-1)); })
      .Case([&](AbsOp) { return rectify(getOperand(0), getNumber(-1)); })
      .Case([&](ReluOp) { return rectify(getOperand(0), getNumber(0)); })
      .Case([&](LeakyReluOp op) {
        return rectify(getOperand(0), getNumber(float(op.getAlpha())));
      })
      .Case([&](tfl::PReluOp) {
        MaybeReal x = getOperand(0);
        return rectify(x, getOperand(1));
      })
      .Case<SumOp, MeanOp>([&](auto op) { return sum(op); })
      .Default(std::nullopt);
}

MaybeReal Evaluator::get(Value tensor) {
  if (auto [entry, isNew] = known.try_emplace(tensor);
      !isNew || known.size() > mostOperators)
    return entry->second;
  MaybeReal real = compute(tensor);
  // The reference's float32 overflows well before a double does.
  if (!real || emit.hasRefused() || !(real->bound < FLT_MAX))
    return std::nullopt;
  if (!isNumber(*real))
    real->error += real->bound * floatError + FLT_MIN;
  return known[tensor] = real;
}

Value tfl::emitInFixedPoint(QuantizeOp op, Lowering &lowering,
                            int64_t mostSteps) {
  // The ops lie apart until the error is known.
  Block ops;
  OpBuilder builder(op.getContext());
  builder.setInsertionPointToEnd(&ops);
  Lowering attempt = lowering.attempt(builder);
  Quantization result = attempt.getQuantization(op, "result");
  attempt.requireTypes(op, Narrow, "result");
  MaybeReal real = Evaluator(attempt).get(op.getInput());
  if (!real || isNumber(*real) ||
      getNumElements(real->integers.value) != getNumElements(op))
    return {};
  // Both sides round, so any error at all may show as a step. The reference's
  // conversion is undefined beyond 32 bits.
  double gain = real->unit / result.scale;
  double steps = 1 + std::floor(real->error / result.scale);
  if (!(steps <= mostSteps) || real->bound / result.scale > 2 * mostUnits ||
      std::abs(gain) > mostUnits)
    return {};
  lowering.tolerate(steps, "its float island has no exact form on the NPU; "
                           "quantise its operators");
  if (lowering.hasRefused())
    return {};

  Multiplier factor = Multiplier::get(std::abs(gain));
  Value wide = widen(attempt, real->integers);
  Value value = attempt.binary(
      BinaryKind::Mul, wide,
      attempt.scalar(wide, gain < 0 ? -factor.fraction : factor.fraction),
      {result.bits,
       {result.zeroPoint, result.isUnsigned, hw::Rounding::Natural}},
      {1, factor.getScale().shift});
  OpBuilder &target = lowering.getBuilder();
  target.getBlock()->getOperations().splice(target.getInsertionPoint(),
                                            ops.getOperations());
  return lowering.reshape(value, getShape(op));
}
