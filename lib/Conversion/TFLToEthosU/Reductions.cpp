//===- Reductions.cpp - Pools and reductions ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolutions.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The kernels sum in 32 bits.
static bool requireSum(Lowering &lowering, int64_t count, int64_t magnitude) {
  return lowering.require(
      count <= (int64_t(1) << 31) / magnitude,
      "a sum of {0} elements can overflow 32 bits; reduce in two steps", count);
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
  if (Kind == PoolingKind::Average)
    requireSum(
        lowering,
        std::min(window.height, shape[1]) * std::min(window.width, shape[2]),
        Quantization{1, 0, output.bits, input.isUnsigned}.getMagnitude());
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

template <typename Op>
static Value lowerSum(Op op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  SmallVector<int64_t> shape = getReducedShape(op, lowering);
  int64_t count = getNumElements(input.value) / getNumElements(op);
  if (!requireSum(lowering, count, input.getMagnitude()))
    return {};

  // A mean folds its division into the multiplier, rounding down.
  int64_t divisor = isa<MeanOp>(op) ? count : 1;
  int bits = llvm::Log2_64(divisor);
  double real = double(input.scale) / result.scale;
  lowering.getScale(std::ldexp(real, -bits), count * input.getMagnitude());
  hw::Scale scale = lowering.getScale(real, /*magnitude=*/0);
  bits = std::min<int>(bits, 62 - scale.shift);
  scale = {uint32_t((int64_t(scale.multiplier) << bits) / divisor),
           scale.shift + bits};
  return lowering.reshape(
      lowering.reduce(ReduceKind::Sum, input, shape, result.getOutput(), scale),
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
  constexpr StringLiteral axes = "Constant axes";
  constexpr StringLiteral sum = "Constant axes; a sum that fits 32 bits";
  constexpr ReduceKind max = ReduceKind::Max, min = ReduceKind::Min;
  patterns.add<AveragePool2DOp>(
      Narrow, "A sum that fits 32 bits",
      lowerPool<AveragePool2DOp, PoolingKind::Average>);
  patterns.add<MaxPool2DOp>(Narrow, "",
                            lowerPool<MaxPool2DOp, PoolingKind::Max>);
  patterns.add<MeanOp>(Narrow, sum, lowerSum<MeanOp>);
  patterns.add<SumOp>(Narrow, sum, lowerSum<SumOp>);
  patterns.add<ReduceMaxOp>(Narrow, axes, lowerExtremum<ReduceMaxOp, max>);
  patterns.add<ReduceMinOp>(Narrow, axes, lowerExtremum<ReduceMinOp, min>);
  patterns.add<ReduceAnyOp>(Bool, axes, lowerExtremum<ReduceAnyOp, max>);
  patterns.add<ReduceAllOp>(Bool, axes, lowerExtremum<ReduceAllOp, min>);
}
