//===- FloatIslands.cpp - Float arithmetic on one 8-bit tensor ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A converter leaves an operator that has no quantised kernel in float32,
// between DEQUANTIZE or CAST, and QUANTIZE. If all that goes in is one tensor
// and scalars, the island has 256 or 65,536 cases, and they are worked out
// here.
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/Tensors.h"
#include "Patterns.h"
#include "Tables.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

using RealFunction = std::function<float(float, float)>;

static float getGelu(float x, bool isApproximate) {
  constexpr double rootHalf = std::numbers::sqrt2 / 2;
  if (!isApproximate)
    return 0.5f * x * std::erfc(x * float(-rootHalf));
  constexpr float gain = 2 * std::numbers::inv_sqrtpi * rootHalf;
  return 0.5f * x * (1 + std::tanh(gain * (x + 0.044715f * x * x * x)));
}

/// The remainder takes the sign of the divisor.
static float getFloorMod(float x, float y) {
  float rest = std::fmod(x, y);
  return rest != 0 && (y < 0) != (rest < 0) ? rest + y : rest;
}

static RealFunction getUnclampedFunction(Operation *op) {
  float alpha = isa<LeakyReluOp>(op) ? cast<LeakyReluOp>(op).getAlpha() : 0;
  bool isApproximate = isa<GeluOp>(op) && cast<GeluOp>(op).getApproximate();
#define ETHOSU_REAL(Op, expression)                                            \
  if (isa<Op>(op))                                                             \
  return [=](float x, [[maybe_unused]] float y) -> float { return expression; }
  ETHOSU_REAL(AbsOp, std::abs(x));
  ETHOSU_REAL(AddOp, x + y);
  ETHOSU_REAL(CeilOp, std::ceil(x));
  ETHOSU_REAL(CosOp, std::cos(x));
  ETHOSU_REAL(DivOp, x / y);
  ETHOSU_REAL(EluOp, x < 0 ? std::expm1(x) : x);
  ETHOSU_REAL(ExpOp, std::exp(x));
  ETHOSU_REAL(FloorOp, std::floor(x));
  ETHOSU_REAL(FloorDivOp, std::floor(double(x) / y));
  ETHOSU_REAL(FloorModOp, getFloorMod(x, y));
  ETHOSU_REAL(GeluOp, getGelu(x, isApproximate));
  ETHOSU_REAL(HardSwishOp, x * std::clamp(x + 3, 0.0f, 6.0f) / 6);
  ETHOSU_REAL(LeakyReluOp, x > 0 ? x : x * alpha);
  ETHOSU_REAL(LogOp, std::log(x));
  ETHOSU_REAL(LogisticOp, 1 / (1 + std::exp(-x)));
  ETHOSU_REAL(MaximumOp, x > y ? x : y);
  ETHOSU_REAL(MinimumOp, x < y ? x : y);
  ETHOSU_REAL(MulOp, x * y);
  ETHOSU_REAL(NegOp, -x);
  ETHOSU_REAL(PowOp, std::pow(x, y));
  ETHOSU_REAL(PReluOp, x >= 0 ? x : x * y);
  ETHOSU_REAL(ReluOp, std::max(x, 0.0f));
  ETHOSU_REAL(Relu0To1Op, std::clamp(x, 0.0f, 1.0f));
  ETHOSU_REAL(Relu6Op, std::clamp(x, 0.0f, 6.0f));
  ETHOSU_REAL(ReluN1To1Op, std::clamp(x, -1.0f, 1.0f));
  ETHOSU_REAL(RoundOp, std::nearbyint(x));
  ETHOSU_REAL(RsqrtOp, 1 / std::sqrt(x));
  ETHOSU_REAL(SignOp, (x > 0) - (x < 0));
  ETHOSU_REAL(SinOp, std::sin(x));
  ETHOSU_REAL(SqrtOp, std::sqrt(x));
  ETHOSU_REAL(SquareOp, x * x);
  ETHOSU_REAL(SquaredDifferenceOp, (x - y) * (x - y));
  ETHOSU_REAL(SubOp, x - y);
  ETHOSU_REAL(TanhOp, std::tanh(x));
#undef ETHOSU_REAL
  return nullptr;
}

RealFunction tfl::getRealFunction(Operation *op) {
  // The int8 kernel of ELU is not written as the float32 one is.
  if (isa<EluOp>(op) && getTypes(op->getResult(0)) != Float32)
    return [](float x, float) { return x < 0 ? std::exp(x) - 1 : x; };
  RealFunction function = getUnclampedFunction(op);
  std::optional<std::pair<float, float>> limits =
      getLimits(TypeSwitch<Operation *, Activation>(op)
                    .Case<AddOp, DivOp, MulOp, SubOp>([](auto fused) {
                      return fused.getFusedActivationFunction();
                    })
                    .Default(Activation::None));
  if (!function || !limits)
    return nullptr;
  return [=](float x, float y) {
    return std::clamp(function(x, y), limits->first, limits->second);
  };
}

namespace {

/// The float32 tensors on which one depends, as functions of one source.
class Island {
public:
  /// One value for each element of the source's type, in increasing order;
  /// or just one, for a constant.
  using Cases = SmallVector<float, 1>;

  explicit Island(Lowering &lowering) : lowering(lowering) {}

  Cases evaluate(Value result);
  Value getSource() const { return source; }

private:
  Cases getCases(Value value);
  Cases enter(Operation *op);
  Cases apply(Operation *op);

  Lowering &lowering;
  Value source;
  DenseMap<Value, Cases> known;
};

} // namespace

/// Whether `op` turns integers into an island's reals.
static bool isEntrance(Operation *op) {
  return isa<DequantizeOp>(op) ||
         (isa<CastOp>(op) && (getTypes(op->getOperand(0)) & Narrow));
}

/// How CAST reads a tensor: as its stored values, whatever they stand for.
static Quantization getUnscaled(Value tensor) {
  return {1, 0, getSignlessType(tensor).getElementTypeBitWidth(),
          getTypes(tensor) == UInt8};
}

Island::Cases Island::enter(Operation *op) {
  Value tensor = op->getOperand(0);
  Quantization from =
      isa<CastOp>(op)
          ? getUnscaled(tensor)
          : lowering.getQuantization(tensor, "float island's input");
  auto toReal = [&](int64_t stored) -> float {
    return double(from.scale) * (stored - from.zeroPoint);
  };
  if (auto values = getConstantIntegers(tensor); values && values->size() == 1)
    return {toReal(values->front())};
  lowering.requireTypes(tensor, Narrow, "float island's input");
  if (!lowering.require(!source || source == tensor,
                        "its float island reads two tensors; quantise the "
                        "operator that joins them"))
    return {0};
  source = tensor;
  return llvm::map_to_vector<1>(
      llvm::seq_inclusive(from.getRange().min, from.getRange().max), toReal);
}

Island::Cases Island::getCases(Value value) {
  if (auto entry = known.find(value); entry != known.end())
    return entry->second;
  std::optional<ArrayRef<uint8_t>> bytes = getConstantBytes(value);
  float scalar = 0;
  if (bytes && getTypes(value) == Float32 && getNumElements(value) == 1)
    std::memcpy(&scalar, bytes->data(), sizeof(scalar));
  else
    lowering.refuse("its input is float32; {0}",
                    isa<BlockArgument>(value) &&
                            llvm::all_of(value.getUsers(),
                                         llvm::IsaPred<QuantizeOp, ShapeOp>)
                        ? "give the model integer inputs with --io-type"
                        : "quantise what comes before it");
  return {scalar};
}

Island::Cases Island::apply(Operation *op) {
  if (isEntrance(op))
    return enter(op);
  Cases lhs = getCases(op->getOperands().front());
  Cases rhs = getCases(op->getOperands().back());
  size_t count = std::max(lhs.size(), rhs.size());
  lhs.resize(count, lhs.front());
  rhs.resize(count, rhs.front());
  std::ranges::transform(lhs, rhs, lhs.begin(), getRealFunction(op));
  return lhs;
}

/// The elementwise float32 operators that lead to `result`, in order.
static SetVector<Operation *>
getRealOps(Value result, function_ref<bool(Operation *)> isWanted) {
  BackwardSliceOptions options;
  options.inclusive = options.omitBlockArguments = true;
  options.filter = [&](Operation *op) {
    return (isEntrance(op) || getRealFunction(op)) &&
           getTypes(op->getResult(0)) == Float32 && isWanted(op);
  };
  SetVector<Operation *> ops;
  (void)getBackwardSlice(result, &ops, options);
  return ops;
}

SmallVector<Operation *> tfl::getIsland(Value tensor) {
  SetVector<Operation *> ops =
      getRealOps(tensor, [](Operation *) { return true; });
  if (llvm::none_of(ops, isEntrance))
    return {};
  return SmallVector<Operation *>(ops.getArrayRef());
}

Island::Cases Island::evaluate(Value result) {
  for (Operation *op : getRealOps(
           result, [&](Operation *op) { return !lowering.isIgnored(op); })) {
    Cases cases = apply(op);
    known[op->getResult(0)] = cases;
  }
  return getCases(result);
}

static int64_t quantize(float real, Quantization result) {
  return result.saturate(roundToInteger(real / result.scale) +
                         result.zeroPoint);
}

/// Exporters quantise indices this way. All but a few of them saturate.
static Value lowerIndices(QuantizeOp op, Value indices, Lowering &lowering) {
  Quantization result = lowering.getQuantization(op, "result");
  if (!lowering.requireTypes(op, Narrow, "result") ||
      !lowering.requireShape(op, getShape(indices)))
    return {};
  IntRange range = result.getRange();
  double below = double(result.scale) * (range.min + 0.5 - result.zeroPoint);
  int64_t first = std::max(std::floor(below), -256.0);
  if (quantize(first, result) != range.min)
    --first;
  lowering.require(quantize(first, result) == range.min &&
                       quantize(first + 255, result) == range.max,
                   "it spreads more than 256 int32 values over its result; "
                   "give that a smaller scale");
  Value x = lowering.getStorage(indices);
  if (lowering.hasRefused())
    return {};
  Value clamped =
      lowering.binary(BinaryKind::Sub, x, lowering.scalar(x, first + 128), {8});
  return lookUp(lowering, {{}, clamped}, result, [&](int64_t index) {
    return quantize(first + 128 + index, result);
  });
}

static Value lowerIsland(QuantizeOp op, Lowering &lowering) {
  if (auto cast = op.getInput().getDefiningOp<CastOp>();
      cast && getTypes(cast.getInput()) == Int32 && !lowering.isIgnored(cast))
    return lowerIndices(op, cast.getInput(), lowering);
  Island island(lowering);
  Island::Cases cases = island.evaluate(op.getInput());
  Quantization result = lowering.getQuantization(op, "result");
  if (!lowering.requireTypes(op, Narrow, "result"))
    return {};
  Value source = island.getSource();
  if (!source)
    return lowering.constant(getShape(op), result.bits,
                             quantize(cases[0], result));
  Input input{getUnscaled(source), lowering.getStorage(source)};
  if (!lowering.requireCount(op, getNumElements(source)))
    return {};
  auto getReal = [&](int64_t x) { return cases[x - input.getRange().min]; };
  auto getStored = [&](int64_t x) { return quantize(getReal(x), result); };
  // The reference's conversion to an integer is undefined beyond 32 bits.
  auto getDefined = [&](int64_t x) {
    return std::abs(getReal(x) / result.scale) < 0x1p31f
               ? std::optional(getStored(x))
               : std::nullopt;
  };
  Value table = input.bits == 8
                    ? lookUp(lowering, input, result, getStored)
                    : approximate(lowering, input, result, getDefined);
  return table ? lowering.reshape(table, getShape(op)) : Value();
}

void tfl::populateFloatIslandPatterns(Patterns &patterns) {
  patterns.add<QuantizeOp>(
      Float32,
      "It ends elementwise float32 operators on scalars and the DEQUANTIZE or "
      "CAST of one tensor; they all become one table, which from int16 may "
      "need `--allow-inexact`. Or it follows a CAST from int32, and all but "
      "256 values saturate",
      lowerIsland);
}
