//===- RealFunctions.cpp - What float32 kernels compute -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"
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
