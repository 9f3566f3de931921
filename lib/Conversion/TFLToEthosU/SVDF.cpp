//===- SVDF.cpp - SVDF ----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each filter projects the input to one feature, and keeps its latest features
// as state. A unit of the result weighs the histories of `rank` filters.
//
//===----------------------------------------------------------------------===//

#include "Convolutions.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The largest sum of magnitudes in any of the `count` rows of a constant.
static int64_t getLargestRowSum(ArrayRef<int64_t> values, int64_t count) {
  int64_t largest = 0;
  for (size_t length = values.size() / count; !values.empty();
       values = values.drop_front(length)) {
    int64_t sum = 0;
    for (int64_t value : values.take_front(length))
      sum += std::abs(value);
    largest = std::max(largest, sum);
  }
  return largest;
}

static Value lowerSVDF(SVDFOp op, Lowering &lowering) {
  Value state = op.getState();
  Input input = lowering.getInput(op.getInput());
  Quantization result = lowering.getResult(op);
  Filter filter = getFilter(lowering, op.getFeatureWeights(), input, 0);
  Quantization held = lowering.getQuantization(state, "state");
  Quantization timing =
      lowering.getQuantization(op.getTimeWeights(), "time weights");
  lowering.requireTypes(state, Signed, "state");
  lowering.requireTypes(op.getTimeWeights(), getTypes(state), "time weights");
  // The kernel ignores the weights' zero points, and the state's may wrap.
  lowering.require(filter.scales.size() == 1 && filter.weights.zeroPoint == 0 &&
                       timing.zeroPoint == 0 && held.zeroPoint == 0,
                   "its weights or its state have a zero point, or several "
                   "scales; quantise each symmetrically");
  lowering.require(
      getTensorInfo(state).getIsVariable() && state.getDefiningOp() &&
          state.hasOneUse(),
      "its state is not a variable tensor of its own; give it one");
  if (!lowering.requireRank(op.getInput(), 2, "input") ||
      !lowering.requireRank(op.getFeatureWeights(), 2, "feature weights") ||
      !lowering.requireRank(op.getTimeWeights(), 2, "time weights"))
    return {};

  int64_t batch = getShape(input.value)[0], depth = getShape(input.value)[1];
  int64_t filters = getShape(op.getTimeWeights())[0],
          memory = getShape(op.getTimeWeights())[1], rank = op.getRank();
  if (!lowering.requireValid(
          rank > 0 && filters > 0 && memory > 0 && filters % rank == 0 &&
              getShape(op.getFeatureWeights()) == ArrayRef({filters, depth}) &&
              getNumElements(state) == batch * filters * memory,
          "its weights, its state and its rank do not agree"))
    return {};
  int64_t units = filters / rank;
  lowering.requireShape(op, {batch, units});
  SmallVector<int64_t> biases(units, 0);
  if (!isa<NoneType>(op.getBias().getType()) &&
      lowering.requireTypes(op.getBias(), Int32, "bias"))
    biases = lowering.getList(op.getBias(), units, "bias");
  SmallVector<int64_t> features =
      lowering.getIntegers(op.getFeatureWeights(), "feature weights");
  SmallVector<int64_t> weights =
      lowering.getIntegers(op.getTimeWeights(), "time weights");
  if (lowering.hasRefused())
    return {};

  int64_t largestFeature =
      getLargestRowSum(features, filters) * input.getMagnitude();
  int64_t largestSum = getLargestRowSum(weights, units) * held.getMagnitude() +
                       getLargestRowSum(biases, units);
  lowering.require(llvm::isInt<32>(std::max(largestFeature, largestSum)),
                   "its sums can overflow 32 bits; give its weights a larger "
                   "scale");
  // The kernel works these out in float32.
  hw::Scale toState = lowering.getScale(
      input.scale * filter.scales.front() / held.scale, largestFeature);
  hw::Scale toResult =
      lowering.getScale(held.scale * timing.scale / result.scale, largestSum);
  if (lowering.hasRefused())
    return {};

  OpBuilder &builder = lowering.getBuilder();
  Value variable =
      createCast(builder, op.getLoc(), state, getSignlessType(state));
  Value newest = lowering.conv(
      input.with(lowering.reshape(input.value, {1, 1, batch, depth})),
      lowering.reshape(filter.weights.value, {filters, 1, 1, depth}), {},
      {{0, toState}}, held.getOutput());
  Value history = lowering.reshape(newest, {batch, filters, 1});
  if (memory > 1) {
    Value old = lowering.reshape(
        LoadStateOp::create(builder, op.getLoc(), variable.getType(), variable),
        {batch, filters, memory});
    history =
        lowering.concat({lowering.slice(old, 2, {1, memory}), history}, 2);
    StoreStateOp::create(builder, op.getLoc(),
                         lowering.reshape(history, getShape(state)), variable);
  }

  Output wide = Output::getPlain(32);
  Value products = lowering.binary(
      BinaryKind::Mul, lowering.reshape(history, {batch, units, rank * memory}),
      lowering.constant({1, units, rank * memory}, held.bits, weights), wide);
  Value sums = lowering.reshape(
      lowering.reduceRows(ReduceKind::Sum, products, wide), {batch, units});
  sums = combineInRange(lowering, BinaryKind::Add, sums,
                        lowering.constant({1, units}, 32, biases));
  return lowering.identity(sums, result.getOutput(), toResult);
}

void tfl::populateSVDFPatterns(Patterns &patterns) {
  patterns.add<SVDFOp>(Int8,
                       "Constant, symmetric weights; a symmetric state; sums "
                       "that fit 32 bits. As in the kernel, the fused "
                       "activation has no effect",
                       lowerSVDF);
}
