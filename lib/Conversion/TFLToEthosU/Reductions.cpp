//===- Reductions.cpp - Pools and reductions ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolutions.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "FixedPoint.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The kernels sum in 32 bits.
static bool sumFits(int64_t count, int64_t magnitude) {
  return count <= (int64_t(1) << 31) / magnitude;
}

/// The kernels work on the stored values. That decides how ties round.
template <typename Op, PoolingKind Kind>
static Value lowerPool(Op op, Lowering &lowering) {
  if (!lowering.requireRank(op.getInput(), 4, "input"))
    return {};
  Operand input = lowering.getRaw(op.getInput());
  Output output{getBits(input.value), {.isUnsigned = input.isUnsigned}};
  if (op.getFusedActivationFunction() != Activation::None)
    output = lowering.getOutput(op, op.getFusedActivationFunction());
  output.stage.zeroPoint = 0;

  hw::Window window{op.getFilterHeight(), op.getFilterWidth(), op.getStrideH(),
                    op.getStrideW()};
  ArrayRef<int64_t> shape = getShape(input.value);
  int64_t count =
      std::min(window.height, shape[1]) * std::min(window.width, shape[2]);
  Quantization stored{1, 0, output.bits, input.isUnsigned};
  lowering.require(
      Kind != PoolingKind::Average || sumFits(count, stored.getMagnitude()),
      "a sum of {0} elements can overflow 32 bits; reduce in two steps", count);
  lowering.requireAffordablePool(count, getNumElements(op));
  WindowOptions options =
      getWindowOptions(lowering, input.value, window, op.getPadding());
  if (lowering.hasRefused())
    return {};
  return lowering.pool(Kind, input, options, output);
}

/// The input's shape, with 1 for each reduced axis.
template <typename Op>
static SmallVector<int64_t> getReducedShape(Op op, Lowering &lowering) {
  SmallVector<int64_t> shape(getShape(op.getInput()));
  for (int64_t named : lowering.getIntegers(op.getAxes(), "list of axes")) {
    unsigned axis = lowering.getAxis(named, shape.size());
    if (!lowering.hasRefused())
      shape[axis] = 1;
  }
  lowering.requireCount(op, ShapedType::getNumElements(shape));
  return shape;
}

/// Cuts `input` into parts whose sums fit 31 bits, and appends those sums.
static void sumParts(Emitter &emit, Input input, ArrayRef<int64_t> shape,
                     SmallVectorImpl<Value> &sums) {
  ArrayRef<int64_t> from = getShape(input.value);
  int64_t size = ShapedType::getNumElements(shape);
  if (sumFits(getNumElements(input.value) / size, 2 * input.getMagnitude())) {
    sums.push_back(emit.reshape(
        emit.reduce(ReduceKind::Sum, input, shape, Output::getPlain(32)),
        {1, size}));
    return;
  }
  unsigned axis = std::ranges::mismatch(from, shape).in1 - from.begin();
  int64_t half = from[axis] / 2;
  for (hw::Range range : {hw::Range{0, half}, hw::Range{half, from[axis]}})
    sumParts(emit, {input, emit.slice(input.value, axis, range)}, shape, sums);
}

/// A sum times `2^shift`, modulo 2^32 as in the kernels. The NPU saturates
/// instead, and adds in another order, so it keeps two halves of 16 bits apart.
static Value sumWrapping(Emitter &emit, const Input &input,
                         ArrayRef<int64_t> shape, int shift) {
  auto raise = [&](Value high) {
    return combine(emit, BinaryKind::Mul, high, 1 << 16);
  };
  // The low half runs from `offset - 2^15` to just below `offset + 2^15`.
  auto split = [&](Value value, int64_t offset) {
    Value high = combine(emit, BinaryKind::Sub, value, offset, 16);
    return std::pair(high, combine(emit, BinaryKind::Sub, value, raise(high)));
  };
  auto total = [&](Value parts) {
    return emit.reduce(ReduceKind::Sum, parts, {1, getShape(parts)[1]},
                       Output::getPlain(32));
  };
  auto wrap = [&](Value high, Value low) {
    auto [carry, rest] = split(low, 1 << 15);
    return std::pair(
        split(combine(emit, BinaryKind::Add, high, carry), 0).second, rest);
  };
  SmallVector<Value> sums;
  sumParts(emit, input, shape, sums);
  auto [highs, lows] = split(emit.concat(sums, 0), 0);
  Value high = total(highs), low = total(lows);
  std::tie(high, low) = wrap(high, low);
  for (constexpr int room = 14; shift > 0; shift -= room) {
    int64_t factor = 1 << std::min(shift, room);
    high = combine(emit, BinaryKind::Mul, high, factor);
    std::tie(high, low) =
        wrap(high, combine(emit, BinaryKind::Mul, low, factor));
  }
  return combine(emit, BinaryKind::Add, raise(high), low);
}

template <typename Op>
static Value lowerSum(Op op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  SmallVector<int64_t> shape = getReducedShape(op, lowering);
  int64_t count = getNumElements(input.value) / getNumElements(op);
  if (lowering.hasRefused())
    return {};

  // A mean folds its division into the multiplier, rounding down.
  int64_t divisor = isa<MeanOp>(op) ? count : 1;
  int bits = llvm::Log2_64(divisor);
  double real = double(input.scale) / result.scale;
  Output output = result.getOutput();
  // The kernels have no multiplier this large, so no result is to be matched.
  if (real >= 0x1p30) {
    hw::Scale scale = lowering.getResultScale(
        real / divisor, count * input.getMagnitude(), result.bits);
    if (lowering.hasRefused())
      return {};
    return lowering.reshape(
        lowering.reduce(ReduceKind::Sum, input, shape, output, scale),
        getShape(op));
  }
  hw::Scale scale = lowering.getScale(real, /*magnitude=*/0);
  bits = std::min<int>(bits, 62 - scale.shift);
  scale = {uint32_t((int64_t(scale.multiplier) << bits) / divisor),
           scale.shift + bits};
  if (lowering.hasRefused())
    return {};

  // The kernels shift left before they multiply.
  int left = std::max(31 - int(scale.shift), 0);
  Value reduced =
      sumFits(count, input.getMagnitude() << left)
          ? lowering.reduce(ReduceKind::Sum, input, shape, output, scale)
          : lowering.identity(sumWrapping(lowering, input, shape, left), output,
                              {scale.multiplier, scale.shift + left});
  return lowering.reshape(reduced, getShape(op));
}

/// The kernel takes the elements in order, and rescales after each by a root of
/// the whole multiplier.
static Value lowerProduct(ReduceProdOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  SmallVector<int64_t> shape = getReducedShape(op, lowering);
  if (lowering.hasRefused())
    return {};
  int64_t size = getNumElements(op), count = getNumElements(input.value) / size;
  double real = input.scale / std::pow(double(result.scale), 1.0 / count);
  hw::Scale scale =
      reduceTo15Bits(lowering.getScale(real, /*magnitude=*/1 << 23));
  double step = std::ldexp(scale.multiplier, -int(scale.shift)),
         largest = input.getMagnitude();
  for (int64_t i = 1; i < count && largest < 0x1p31; ++i)
    largest = std::ceil(largest * input.getMagnitude() * step);
  if (!lowering.require(largest * std::max(step, 1.0) < 0x1p31,
                        "a product of {0} elements can overflow 32 bits; "
                        "reduce in two steps",
                        count))
    return {};

  auto order = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  std::ranges::sort(order, {}, [&](int64_t axis) {
    return std::pair(shape[axis] != 1, axis);
  });
  Value terms = widen(
      lowering, input.with(lowering.reshape(
                    lowering.transpose(input.value, order), {count, size})));
  Value factors = combine(lowering, BinaryKind::Mul, terms, scale.multiplier);
  Value product = lowering.slice(terms, 0, {0, 1});
  for (int64_t i = 1; i < count; ++i)
    product = combine(lowering, BinaryKind::Mul, product,
                      lowering.slice(factors, 0, {i, i + 1}), scale.shift);
  Output output = result.getOutput();
  output.stage.rounding = hw::Rounding::Natural;
  return lowering.reshape(lowering.identity(product, output, scale),
                          getShape(op));
}

template <typename Op, ReduceKind Kind>
static Value lowerExtremum(Op op, Lowering &lowering) {
  Operand input = lowering.getRaw(op.getInput());
  SmallVector<int64_t> shape = getReducedShape(op, lowering);
  if (lowering.hasRefused())
    return {};
  Output output{getBits(input.value), {.isUnsigned = input.isUnsigned}};
  return lowering.reshape(lowering.reduce(Kind, input, shape, output),
                          getShape(op));
}

void tfl::populateReductionPatterns(Patterns &patterns) {
  const Constraints axes = "Constant axes";
  constexpr ReduceKind max = ReduceKind::Max, min = ReduceKind::Min;
  patterns.add<AveragePool2DOp>(
      Narrow, "A sum that fits 32 bits",
      lowerPool<AveragePool2DOp, PoolingKind::Average>);
  patterns.add<MaxPool2DOp>(Narrow, "",
                            lowerPool<MaxPool2DOp, PoolingKind::Max>);
  patterns.add<MeanOp>(Narrow, axes, lowerSum<MeanOp>);
  patterns.add<SumOp>(Narrow, axes, lowerSum<SumOp>);
  patterns.add<ReduceProdOp>(Signed, "Constant axes; products that fit 32 bits",
                             lowerProduct);
  patterns.add<ReduceMaxOp>(Narrow, axes, lowerExtremum<ReduceMaxOp, max>);
  patterns.add<ReduceMinOp>(Narrow, axes, lowerExtremum<ReduceMinOp, min>);
  patterns.add<ReduceAnyOp>(Bool, axes, lowerExtremum<ReduceAnyOp, max>);
  patterns.add<ReduceAllOp>(Bool, axes, lowerExtremum<ReduceAllOp, min>);
}
