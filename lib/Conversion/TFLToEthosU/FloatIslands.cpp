//===- FloatIslands.cpp - Float arithmetic on one 8-bit tensor ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A converter leaves an operator that has no quantised kernel in float32,
// between DEQUANTIZE and QUANTIZE. If all that goes in is one 8-bit tensor and
// scalars, the island has 256 cases, and they are worked out here.
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/TFL/Tensors.h"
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

/// The float32 tensors on which one depends, as functions of an 8-bit source.
class Island {
public:
  /// One value for each element of the source's type, in increasing order.
  using Cases = std::array<float, 256>;

  explicit Island(Lowering &lowering) : lowering(lowering) {}

  Cases evaluate(Value result);
  Value getSource() const { return source; }

private:
  Cases getCases(Value value);
  Cases dequantize(Value tensor);
  Cases apply(Operation *op);

  Lowering &lowering;
  Value source;
  DenseMap<Value, Cases> known;
};

} // namespace

Island::Cases Island::dequantize(Value tensor) {
  Quantization from = lowering.getQuantization(tensor, "float island's input");
  auto toReal = [&](int64_t stored) -> float {
    return double(from.scale) * (stored - from.zeroPoint);
  };
  Cases cases;
  if (auto values = getConstantIntegers(tensor);
      values && values->size() == 1) {
    cases.fill(toReal(values->front()));
    return cases;
  }
  lowering.requireTypes(tensor, Int8 | UInt8, "float island's input");
  lowering.require(!source || source == tensor,
                   "its float island reads two tensors; quantise the operator "
                   "that joins them");
  source = tensor;
  for (auto [index, real] : llvm::enumerate(cases))
    real = toReal(from.getRange().min + int64_t(index));
  return cases;
}

Island::Cases Island::getCases(Value value) {
  if (auto entry = known.find(value); entry != known.end())
    return entry->second;
  std::optional<ArrayRef<uint8_t>> bytes = getConstantBytes(value);
  if (!bytes || getTypes(value) != Float32 || getNumElements(value) != 1)
    return lowering.refuse(
        "its input is float32; quantise what comes before it, or give the "
        "model integer inputs with --io-type");
  float scalar = 0;
  std::memcpy(&scalar, bytes->data(), sizeof(scalar));
  Cases cases;
  cases.fill(scalar);
  return cases;
}

Island::Cases Island::apply(Operation *op) {
  if (isa<DequantizeOp>(op))
    return dequantize(op->getOperand(0));
  Cases cases = getCases(op->getOperands().front());
  std::ranges::transform(cases, getCases(op->getOperands().back()),
                         cases.begin(), getRealFunction(op));
  return cases;
}

Island::Cases Island::evaluate(Value result) {
  BackwardSliceOptions options;
  options.inclusive = options.omitBlockArguments = true;
  options.filter = [&](Operation *op) {
    return (isa<DequantizeOp>(op) || getRealFunction(op)) &&
           getTypes(op->getResult(0)) == Float32 && !lowering.isIgnored(op);
  };
  SetVector<Operation *> ops;
  (void)getBackwardSlice(result, &ops, options);
  for (Operation *op : ops) {
    Cases cases = apply(op);
    known[op->getResult(0)] = cases;
  }
  return getCases(result);
}

static Value lowerIsland(QuantizeOp op, Lowering &lowering) {
  Island island(lowering);
  Island::Cases cases = island.evaluate(op.getInput());
  Quantization result = lowering.getQuantization(op, "result");
  if (!lowering.requireTypes(op, Narrow, "result"))
    return {};
  auto quantize = [&](float real) {
    return result.saturate(roundToInteger(real / result.scale) +
                           result.zeroPoint);
  };
  Value source = island.getSource();
  if (!source)
    return lowering.constant(getShape(op), result.bits, quantize(cases[0]));
  Input input{lowering.getQuantization(source, "input"),
              lowering.getStorage(source)};
  if (!lowering.requireTypes(op, Int8 | UInt8, "result") ||
      !lowering.requireCount(op, getNumElements(source)))
    return {};
  Value table = lookUp(lowering, input, result, [&](int64_t x) {
    return quantize(cases[x + input.zeroPoint - input.getRange().min]);
  });
  return lowering.reshape(table, getShape(op));
}

void tfl::populateFloatIslandPatterns(Patterns &patterns) {
  patterns.add<QuantizeOp>(
      Float32,
      "It gives 8 bits, and ends elementwise float32 operators on scalars and "
      "the DEQUANTIZE of one 8-bit tensor; they all become one table",
      lowerIsland);
}
