//===- Reductions.cpp - Pools, reductions and ARGMAX ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/LayerOps.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

template <typename Op>
static WindowOptions getPoolOptions(Op op) {
  ArrayRef<int64_t> kernel = op.getKernel(), stride = op.getStride(),
                    pad = op.getPad();
  return {{kernel[0], kernel[1], stride[0], stride[1]},
          {pad[0], pad[2], pad[1], pad[3]}};
}

template <typename Op>
static bool requireAffordable(Op op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op.getInput()), kernel = op.getKernel();
  return lowering.requireAffordablePool(std::min(kernel[0], shape[1]) *
                                            std::min(kernel[1], shape[2]),
                                        getNumElements(op));
}

static Value lowerMaxPool(tosa::MaxPool2dOp op, Lowering &lowering) {
  if (!requireAffordable(op, lowering))
    return {};
  return lowering.pool(PoolingKind::Max, lowering.getOperand(op.getInput()),
                       getPoolOptions(op), lowering.getOutput());
}

/// What TOSA multiplies a sum of `count` elements by.
static hw::Scale getReciprocal(int64_t count) {
  uint32_t bits = llvm::Log2_64_Ceil(count);
  return {uint32_t((((int64_t(1) << 30) + 1) << bits) / count), 30 + bits};
}

/// Each position has its own count, and so takes the place of a channel.
static Value averagePadded(tosa::AvgPool2dOp op, Emitter &emit, Operand input,
                           const Output &output) {
  ArrayRef<int64_t> shape = getShape(op), pad = op.getPad();
  auto count = [&](unsigned axis, int64_t position) {
    int64_t first = position * op.getStride()[axis] - pad[2 * axis];
    return std::min(first + op.getKernel()[axis],
                    getShape(input.value)[axis + 1]) -
           std::max<int64_t>(first, 0);
  };
  std::vector<hw::ChannelScale> scales;
  for (int64_t y = 0; y < shape[1]; ++y)
    for (int64_t x = 0; x < shape[2]; ++x)
      scales.push_back({0, getReciprocal(count(0, y) * count(1, x))});
  input.value = emit.pad(input.value, {0, pad[0], pad[2], 0},
                         {0, pad[1], pad[3], 0}, input.zeroPoint);
  Value sums = emit.pool(PoolingKind::Sum, input, {getPoolOptions(op).window},
                         Output::getPlain(32));
  sums = emit.transpose(
      emit.reshape(sums, {shape[0], std::ssize(scales), shape[3]}), {0, 2, 1});
  return emit.reshape(
      emit.transpose(emit.rescale(sums, scales, output), {0, 2, 1}), shape);
}

/// TOSA multiplies by a reciprocal that is slightly too large. That rounds ties
/// away from zero, until the sums are so large that its error shows.
static Value lowerAveragePool(tosa::AvgPool2dOp op, Lowering &lowering) {
  if (!requireAffordable(op, lowering))
    return {};
  Operand input = lowering.getOperand(op.getInput(), op.getInputZp());
  Output output = lowering.getOutput(op.getOutputZp());
  WindowOptions options = getPoolOptions(op);
  int64_t count = options.window.height * options.window.width;
  int64_t limit = int64_t(1) << (getBits(input.value) == 8 ? 20 : 13);
  if (count <= limit)
    return lowering.pool(PoolingKind::Average, input, options, output);
  if (!lowering.require(llvm::isUInt<30>(count),
                        "its window has {0} elements; use fewer than 2^30",
                        count))
    return {};
  return options.padding.isZero()
             ? lowering.pool(PoolingKind::Sum, input, options, output,
                             getReciprocal(count))
             : averagePadded(op, lowering, input, output);
}

/// TOSA reduces one axis at a time, and the NPU several.
template <typename Op>
static Operand getReducedInput(Op op, Lowering &lowering) {
  while (auto inner = lowering.getSoleProducer<Op>(op.getInput()))
    op = inner;
  return lowering.getOperand(op.getInput());
}

static Value lowerSum(tosa::ReduceSumOp op, Lowering &lowering) {
  return lowering.store(lowering.reduce(ReduceKind::Sum,
                                        getReducedInput(op, lowering),
                                        getShape(op), Output::getPlain(32)));
}

template <typename Op, ReduceKind Kind>
static Value lowerExtremum(Op op, Lowering &lowering) {
  return lowering.reduce(Kind, getReducedInput(op, lowering), getShape(op),
                         lowering.getOutput());
}

static Value lowerArgMax(tosa::ArgMaxOp op, Lowering &lowering) {
  if (!lowering.requireTypes(op, Int32 | Int64, "result"))
    return {};
  Value indices = ArgMaxOp::create(lowering.getBuilder(), op.getLoc(),
                                   lowering.getOperand(op.getInput()),
                                   unsigned(op.getAxis()));
  return getStorageBits(op) == 64
             ? extendIndices(lowering, indices, getShape(op))
             : indices;
}

void fromtosa::populateReductionPatterns(Patterns &patterns) {
  using enum ReduceKind;
  patterns.add<tosa::MaxPool2dOp>(Narrow, "", lowerMaxPool);
  patterns.add<tosa::AvgPool2dOp>(Signed, "Constant zero points",
                                  lowerAveragePool);
  patterns.add<tosa::ReduceSumOp>(numbers, "", lowerSum);
  patterns.add<tosa::ReduceMaxOp>(numbers, "",
                                  lowerExtremum<tosa::ReduceMaxOp, Max>);
  patterns.add<tosa::ReduceMinOp>(numbers, "",
                                  lowerExtremum<tosa::ReduceMinOp, Min>);
  patterns.add<tosa::ReduceAnyOp>(Bool, "",
                                  lowerExtremum<tosa::ReduceAnyOp, Max>);
  patterns.add<tosa::ReduceAllOp>(Bool, "",
                                  lowerExtremum<tosa::ReduceAllOp, Min>);
  patterns.add<tosa::ArgMaxOp>(numbers | UInt8, "", lowerArgMax);
}
