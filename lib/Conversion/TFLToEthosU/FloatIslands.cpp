//===- FloatIslands.cpp - QUANTIZE and DEQUANTIZE of float32 --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/TFL/Tensors.h"
#include "Island.h"
#include "Patterns.h"
#include "RealConstants.h"
#include "Tables.h"
#include "Transforms/Utils/Bounds.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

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

/// The reference's conversion to an integer is undefined beyond 32 bits.
static std::optional<int64_t> quantizeIfDefined(float real,
                                                Quantization result) {
  if (std::abs(real / result.scale) < 0x1p31f)
    return quantize(real, result);
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Islands of two tensors
//===----------------------------------------------------------------------===//

/// The integer that gives `getResult(x)` for each `x` of `range`, if it
/// multiplies `x`, and the product is shifted right and saturated.
static std::optional<int64_t>
findMultiplier(IntRange range, unsigned shift, Quantization result,
               function_ref<std::optional<int64_t>(int64_t)> getResult) {
  IntRange allowed = int32Range;
  for (int64_t x = range.min; x <= range.max; ++x) {
    std::optional<int64_t> stored = getResult(x);
    if (!stored || (x == 0 && *stored != result.zeroPoint))
      return std::nullopt;
    if (x == 0)
      continue;
    // The products that round to it. A saturated result has no far end.
    constexpr int64_t far = int64_t(1) << 50;
    int64_t least = (2 * (*stored - result.zeroPoint) - 1) << (shift - 1);
    IntRange products{*stored == result.getRange().min ? -far : least,
                      *stored == result.getRange().max
                          ? far
                          : least + (int64_t(1) << shift) - 1};
    if (x < 0)
      std::swap(products.min, products.max);
    allowed = {std::max(allowed.min, llvm::divideCeilSigned(products.min, x)),
               std::min(allowed.max, llvm::divideFloorSigned(products.max, x))};
  }
  if (allowed.min > allowed.max)
    return std::nullopt;
  return std::clamp<int64_t>(0, allowed.min, allowed.max);
}

/// An island such as a division is proportional to one source, `linear`. The
/// other picks a multiplier from a table. Null if no table is exact for all
/// pairs that can occur.
static Value multiplyByTable(const Island &island, unsigned linear,
                             Quantization result, Lowering &lowering) {
  // The largest multiplier then saturates any 8-bit result.
  constexpr unsigned shift = 22;
  auto type = dyn_cast<quant::UniformQuantizedType>(
      getElementTypeOrSelf(island.getSources()[linear]));
  Input factor = island.getInput(linear), index = island.getInput(1 - linear);
  factor.zeroPoint = type ? type.getZeroPoint() : 0;
  IntRange steps{factor.getRange().min - factor.zeroPoint,
                 factor.getRange().max - factor.zeroPoint};
  IntRange reached = getBounds(index).getRange();

  DenseMap<int64_t, int64_t> multipliers;
  for (int64_t other = reached.min; other <= reached.max; ++other) {
    std::optional<int64_t> multiplier =
        findMultiplier(steps, shift, result, [&](int64_t x) {
          x += factor.zeroPoint;
          return quantizeIfDefined(linear == 0 ? island.evaluate(x, other)
                                               : island.evaluate(other, x),
                                   result);
        });
    if (!multiplier)
      return {};
    multipliers[other] = *multiplier;
  }
  Output table =
      getWideTable(lowering, INT8_MIN - index.getRange().min,
                   [&](int64_t other) { return multipliers.lookup(other); });
  Output output = result.getOutput();
  output.stage.rounding = hw::Rounding::Natural;
  Value wide = widen(lowering, factor);
  return lowering.binary(BinaryKind::Mul, wide, lowering.identity(index, table),
                         output, {1, shift});
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// Works out all 256 or 65,536 cases of an island.
static Value lowerIsland(QuantizeOp op, Lowering &lowering) {
  if (auto cast = op.getInput().getDefiningOp<CastOp>();
      cast && getTypes(cast.getInput()) == Int32 && !lowering.isIgnored(cast))
    return lowerIndices(op, cast.getInput(), lowering);
  Island island(lowering, op.getInput());
  Quantization result = lowering.getQuantization(op, "result");
  if (!lowering.requireTypes(op, Narrow, "result"))
    return {};
  if (island.getSources().empty())
    return lowering.constant(getShape(op), result.bits,
                             quantize(island.evaluate(), result));

  Input input = island.getInput(0);
  Value value;
  if (island.getSources().size() == 2) {
    island.getInput(1);
    for (unsigned linear : {0, 1})
      if (!value && !lowering.hasRefused())
        value = multiplyByTable(island, linear, result, lowering);
    lowering.require(bool(value),
                     "its float island is no product of one tensor with a "
                     "finite function of the other; quantise the operator that "
                     "joins them");
  } else if (input.bits == 8) {
    value = lookUp(lowering, input, result, [&](int64_t x) {
      return quantize(island.evaluate(x), result);
    });
  } else {
    Curve curve(input, result, [&](int64_t x) {
      return quantizeIfDefined(island.evaluate(x), result);
    });
    if (curve.getError() > closeSteps)
      value = emitInFixedPoint(op, lowering, curve.getError() - 1);
    if (!value)
      value = curve.emit(lowering, input.value);
  }
  if (!value || !lowering.requireCount(op, getNumElements(value)))
    return {};
  return lowering.reshape(value, getShape(op));
}

static Value lowerInFixedPoint(QuantizeOp op, Lowering &lowering) {
  if (Value value = emitInFixedPoint(op, lowering, closeSteps))
    return value;
  return lowering.decline();
}

/// A table holds the bits of each result.
static Value lowerDequantize(DequantizeOp op, Lowering &lowering) {
  if (getTypes(op.getInput()) == Int16)
    return lowering.refuse(
        "its result is float32; {0}",
        llvm::all_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>)
            ? "take the model's output as integers with --io-type"
            : "quantise what follows");
  Input input = lowering.getInput(op.getInput());
  lowering.requireTypes(op, Float32, "result");
  if (!lowering.require(!lowering.isConstant(op.getInput()),
                        "it turns a constant into float32; quantise what "
                        "follows"))
    return {};
  Output table = getWideTable(
      lowering, INT8_MIN - input.getRange().min, [&](int64_t stored) {
        return llvm::bit_cast<int32_t>(input.toReal(stored));
      });
  return lowering.identity({input.value, 0, input.isUnsigned}, table);
}

void tfl::populateFloatIslandPatterns(Patterns &patterns) {
  patterns.add<DequantizeOp>(Narrow, "Of 8 bits, and not of a constant",
                             lowerDequantize);
  patterns.add<QuantizeOp>(
      Float32,
      "It ends elementwise float32 operators on scalars and the DEQUANTIZE or "
      "CAST of one tensor; they all become one table, which from int16 may "
      "need `--allow-inexact`. Or of two 8-bit tensors, as in a division, if "
      "the result is finite, and proportional to one of them. Or it follows a "
      "CAST from int32, and all but 256 values saturate",
      lowerIsland);
  patterns.add<QuantizeOp>(
      Float32,
      "With `--allow-inexact`, it ends float32 sums, means, additions, "
      "products and rectifiers of any tensors, within two steps",
      lowerInFixedPoint);
}
