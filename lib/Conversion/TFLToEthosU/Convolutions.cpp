//===- Convolutions.cpp - Operators with constant weights -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolutions.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/TFL/Tensors.h"
#include "FixedPoint.h"
#include "Patterns.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

//===----------------------------------------------------------------------===//
// Weights, biases and scales
//===----------------------------------------------------------------------===//

Filter tfl::getFilter(Lowering &lowering, Value filter, const Input &input,
                      unsigned axis, bool mustBeConstant) {
  Type element = getTensorType(filter).getElementType();
  if (input.isUnsigned || !getStorageType(element).isSignlessInteger(4))
    lowering.requireTypes(filter, input.isUnsigned ? UInt8 : Int8, "filter");
  Filter result{{lowering.getStorage(filter, "filter"), 0, input.isUnsigned}};
  lowering.require(!mustBeConstant || ConstantView::get(result.weights.value),
                   "its filter is computed at run time; make it a constant");

  if (auto type = dyn_cast<quant::UniformQuantizedType>(element)) {
    result.scales = {float(type.getScale())};
    result.weights.zeroPoint = type.getZeroPoint();
    IntRange range = IntRange::get(8, input.isUnsigned);
    lowering.require(
        range.contains(type.getZeroPoint()),
        "its filter has the zero point {0}; bring it within {1}..{2}",
        type.getZeroPoint(), range.min, range.max);
  } else if (auto type =
                 dyn_cast<quant::UniformQuantizedPerAxisType>(element)) {
    result.scales = SmallVector<float>(type.getScales());
    lowering.require(!input.isUnsigned,
                     "its uint8 filter has a scale for each channel; quantise "
                     "the model to int8");
    lowering.require(
        type.getQuantizedDimension() == int32_t(axis) &&
            std::ssize(result.scales) == getShape(filter)[axis],
        "its filter has scales along axis {0}; quantise it along axis {1}",
        type.getQuantizedDimension(), axis);
  } else {
    lowering.refuse(RefusalKind::NoScale,
                    "its filter has no positive, finite scale; quantise it");
  }
  return result;
}

/// The largest that each channel's sum can be, without its bias.
static SmallVector<int64_t> getExactBounds(const Input &input, Operand weights,
                                           std::array<int64_t, 2> tapSteps) {
  SmallVector<int64_t> bounds(getShape(weights.value)[0]);
  int64_t taps = getNumElements(weights.value) / std::ssize(bounds);
  std::optional<ConstantView> constant = ConstantView::get(weights.value);
  if (!constant) {
    Quantization any{1, weights.zeroPoint, 8, weights.isUnsigned};
    std::ranges::fill(bounds, taps * any.getMagnitude() * input.getMagnitude());
    return bounds;
  }
  std::vector<int16_t> values = constant->read<int16_t>(weights.getFormat());
  int64_t above = input.getRange().max - input.zeroPoint;
  int64_t below = input.zeroPoint - input.getRange().min;
  ArrayRef<int64_t> shape = getShape(weights.value);
  int64_t depth = shape.back(), width = shape.end()[-2];
  int64_t phasesAcross = std::min(tapSteps[1], width);
  for (auto [channel, bound] : llvm::enumerate(bounds)) {
    // The positive and the negative weights of each set of taps that meet.
    std::vector<std::pair<int64_t, int64_t>> phases(taps / depth);
    for (int64_t tap = 0; tap < taps / depth; ++tap) {
      auto &[positive, negative] =
          phases[tap / width % tapSteps[0] * phasesAcross +
                 tap % width % tapSteps[1]];
      for (int64_t weight :
           ArrayRef(values).slice(channel * taps + tap * depth, depth))
        (weight > 0 ? positive : negative) += std::abs(weight);
    }
    for (auto [positive, negative] : phases)
      bound = std::max({bound, positive * above + negative * below,
                        positive * below + negative * above});
  }
  return bounds;
}

static SmallVector<int64_t> getBiases(Lowering &lowering, Value bias,
                                      const Input &input, int64_t depth) {
  if (isa<NoneType>(bias.getType()))
    return SmallVector<int64_t>(depth, 0);
  lowering.requireTypes(bias, input.bits == 8 ? Int32 : Int32 | Int64, "bias");
  SmallVector<int64_t> biases(getNumElements(bias), 0);
  if (lowering.isConstant(bias) || getTypes(bias) == Int64)
    biases = lowering.getIntegers(bias, "bias");
  lowering.requireValid(std::ssize(biases) == depth,
                        "it has {0} biases for {1} channels", biases.size(),
                        depth);
  for (int64_t value : biases)
    lowering.require(llvm::isInt<48>(value),
                     "its bias {0} needs more than 48 bits; give that "
                     "channel's weights a larger scale",
                     value);
  return biases;
}

/// A scale near `nearest` that, rounded naturally, gives the same 8-bit results
/// as `round(sum * real)`. Both are monotonic, so it is enough to try the sums
/// around each step.
static hw::Scale matchSingleRounding(Lowering &lowering, double real,
                                     hw::Scale nearest, const Output &output) {
  if (nearest.multiplier == 0)
    return nearest;
  IntRange clamp = output.stage.getClamp(8);
  auto isExact = [&](int64_t multiplier) {
    for (int64_t value = clamp.min; value < clamp.max; ++value) {
      int64_t step = (value - output.stage.zeroPoint + 0.5) / real;
      for (int64_t sum : {step - 1, step, step + 1})
        if (llvm::isInt<32>(sum) &&
            std::llround(sum * real) !=
                (sum * multiplier + (int64_t(1) << nearest.shift >> 1)) >>
                    nearest.shift)
          return false;
    }
    return true;
  };
  for (int64_t nudge : {0, 1, -1})
    if (int64_t multiplier = nearest.multiplier + nudge;
        multiplier <= INT32_MAX && isExact(multiplier))
      return {uint32_t(multiplier), nearest.shift};
  // Before rounding, an unclamped result is off by less than 2^-22.
  lowering.tolerate(1,
                    "no 31-bit multiplier rounds as LiteRT's uint8 kernel "
                    "does for {0:E6}; quantise the model to int8",
                    real);
  return nearest;
}

std::vector<hw::ChannelScale>
tfl::getChannelScales(Lowering &lowering, const Input &input,
                      const Filter &filter, const Accumulation &accumulation,
                      float resultScale, Output &output) {
  const auto &[bias, biasType, roundsOnce, tapSteps] = accumulation;
  int64_t depth = getShape(filter.weights.value)[0];
  SmallVector<int64_t> biases = getBiases(lowering, bias, input, depth);
  if (lowering.hasRefused())
    return {{}};
  bool isWide = input.bits == 16 &&
                (isa<NoneType>(bias.getType()) ? biasType != "INT32"
                                               : getTypes(bias) == Int64);
  if (isWide || roundsOnce || lowering.isFolded)
    output.stage.rounding = hw::Rounding::Natural;

  // The weights are read only if their number leaves room for doubt.
  int64_t taps = getNumElements(filter.weights.value) / depth;
  int64_t roughBound = taps * 255 * input.getMagnitude();
  SmallVector<int64_t> bounds;
  std::vector<hw::ChannelScale> channels;
  for (auto [channel, value] : llvm::enumerate(biases)) {
    float scale = filter.scales[channel % filter.scales.size()];
    double real = double(input.scale) * scale / resultScale;
    if (bounds.empty() &&
        (real >= 0.5 || !llvm::isInt<32>(roughBound + std::abs(value))))
      bounds = getExactBounds(input, filter.weights, tapSteps);
    int64_t sum = bounds.empty() ? roughBound : bounds[channel];
    int64_t total = sum + std::abs(value);
    constexpr const char *overflow =
        "the sum of channel {0} can reach {1}, which overflows {2} bits; {3}";
    unsigned sumBits = isWide ? 48 : 32;
    StringRef advice = input.bits == 16 && !isWide
                           ? "use int64 biases"
                           : "give its weights a larger scale";
    lowering.require(llvm::isIntN(sumBits, sum), overflow, channel, total,
                     sumBits, advice);
    // The NPU adds the bias in more bits than the reference does.
    if (!isWide && !llvm::isInt<32>(total))
      lowering.tolerateOverflow(output.bits, overflow, channel, total, sumBits,
                                advice);
    hw::Scale multiplier =
        lowering.getResultScale(real, real < 1 ? 0 : total, output.bits);
    if (isWide)
      multiplier = reduceTo15Bits(multiplier);
    else if (roundsOnce && !lowering.hasRefused())
      multiplier = channel == 0
                       ? matchSingleRounding(lowering, real, multiplier, output)
                       : channels.front().scale;
    channels.push_back({value, multiplier});
  }
  return channels;
}

Value tfl::emitWithBias(
    Lowering &lowering, Value bias, ArrayRef<hw::ChannelScale> channels,
    const Output &output,
    function_ref<Value(ArrayRef<hw::ChannelScale>, const Output &)> sum) {
  if (lowering.hasRefused())
    return {};
  if (isa<NoneType>(bias.getType()) || lowering.isConstant(bias))
    return sum(channels, output);
  Value biases =
      lowering.reshape(lowering.getStorage(bias, "bias"), std::ssize(channels));
  if (lowering.hasRefused())
    return {};
  Value sums = sum(hw::ChannelScale(), Output::getPlain(32));
  return lowering.rescale(combine(lowering, BinaryKind::Add, sums, biases),
                          channels, output);
}

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

WindowOptions tfl::getWindowOptions(Lowering &lowering, Value input,
                                    hw::Window window, Padding padding) {
  auto pad = [&](int64_t size, int64_t extent, int64_t stride) -> int64_t {
    if (padding == Padding::Same)
      return std::max<int64_t>((size - 1) / stride * stride + extent - size, 0);
    lowering.requireValid(extent <= size,
                          "its window of {0} exceeds its input of {1}", extent,
                          size);
    return 0;
  };
  ArrayRef<int64_t> shape = getShape(input);
  int64_t rows = pad(shape[1], window.getDilatedHeight(), window.strideY);
  int64_t columns = pad(shape[2], window.getDilatedWidth(), window.strideX);
  return {window,
          {rows / 2, columns / 2, rows - rows / 2, columns - columns / 2}};
}

template <typename Op>
static hw::Window getWindow(Op op) {
  ArrayRef<int64_t> filter = getShape(op.getFilter());
  return {filter[1],
          filter[2],
          op.getStrideH(),
          op.getStrideW(),
          op.getDilationHFactor(),
          op.getDilationWFactor()};
}

/// Applies the arithmetic of `op` to `source`, through the given window.
template <typename Op>
static Value convolve(Op op, Lowering &lowering, Value source,
                      const WindowOptions &options) {
  constexpr bool isDepthwise = std::is_same_v<Op, tfl::DepthwiseConv2DOp>;
  Input input = lowering.getInput(source);
  Filter filter =
      getFilter(lowering, op.getFilter(), input, isDepthwise ? 3 : 0);
  // The kernels for signed types take weights to be symmetric.
  if (!input.isUnsigned)
    filter.weights.zeroPoint = 0;
  ArrayRef<int64_t> shape = getShape(filter.weights.value);
  int64_t depth = getShape(input.value)[3];
  if (!lowering.requireValid(
          isDepthwise
              ? shape[0] == 1 && shape[3] % depth == 0
              : depth % shape[3] == 0 && shape[0] % (depth / shape[3]) == 0,
          "its filter of shape {0} does not suit {1} input channels",
          describeList(shape), depth))
    return {};

  Accumulation accumulation{op.getBias()};
  if constexpr (isDepthwise) {
    filter.weights.value =
        lowering.transpose(filter.weights.value, {3, 1, 2, 0});
    // The int16 kernel reads any bias as int64.
    if (input.bits == 16 && !isa<NoneType>(op.getBias().getType()))
      lowering.requireTypes(op.getBias(), Int64, "bias");
  } else {
    accumulation.biasType = op.getQuantizedBiasType();
  }
  Output output = lowering.getOutput(op, op.getFusedActivationFunction());
  std::vector<hw::ChannelScale> channels =
      getChannelScales(lowering, input, filter, accumulation,
                       lowering.getResult(op).scale, output);
  return emitWithBias(
      lowering, op.getBias(), channels, output,
      [&](ArrayRef<hw::ChannelScale> scales, const Output &stage) {
        return isDepthwise ? lowering.depthwise(input, filter.weights, options,
                                                scales, stage)
                           : lowering.conv(input, filter.weights, options,
                                           scales, stage);
      });
}

template <typename Op>
static Value lowerConvolution(Op op, Lowering &lowering) {
  if (!lowering.requireRank(op.getInput(), 4, "input") ||
      !lowering.requireRank(op.getFilter(), 4, "filter"))
    return {};
  return convolve(op, lowering, op.getInput(),
                  getWindowOptions(lowering, op.getInput(), getWindow(op),
                                   op.getPadding()));
}

/// A convolution between SPACE_TO_BATCH_ND and its inverse is a dilated one.
template <typename Op>
static Value lowerDilation(BatchToSpaceNdOp gather, Lowering &lowering) {
  auto op = gather.getInput().getDefiningOp<Op>();
  auto deal =
      op ? op.getInput().template getDefiningOp<SpaceToBatchNdOp>() : nullptr;
  if (!deal || !op->hasOneUse() || !lowering.isLowered(op) ||
      !lowering.isLowered(deal))
    return lowering.refuse("it does not end a dilated convolution");
  hw::Window window = getWindow(op);
  SmallVector<int64_t> block =
      lowering.getIntegers(deal.getBlockShape(), "block");
  SmallVector<int64_t> pads =
      lowering.getIntegers(deal.getPaddings(), "padding");
  SmallVector<int64_t> crops = lowering.getIntegers(gather.getCrops(), "crop");
  auto isCovered = [](int64_t crop, int64_t pad) {
    return 0 <= crop && crop <= pad;
  };
  if (op.getPadding() != Padding::Valid || block.size() != 2 ||
      window != hw::Window{window.height, window.width} ||
      block != lowering.getIntegers(gather.getBlockShape(), "block") ||
      !std::ranges::equal(crops, pads, isCovered) ||
      getTensorType(deal).getElementType() !=
          getTensorType(deal.getInput()).getElementType())
    return lowering.refuse("its convolution is not a plain dilation");

  window.dilationY = block[0];
  window.dilationX = block[1];
  hw::Padding padding{pads[0] - crops[0], pads[2] - crops[2],
                      pads[1] - crops[1], pads[3] - crops[3]};
  ArrayRef<int64_t> shape = getShape(deal.getInput());
  if (shape[1] + padding.top + padding.bottom < window.getDilatedHeight() ||
      shape[2] + padding.left + padding.right < window.getDilatedWidth())
    return lowering.refuse("it crops everything");
  return convolve(op, lowering, deal.getInput(), {window, padding});
}

static Value lowerFullyConnected(FullyConnectedOp op, Lowering &lowering) {
  lowering.require(op.getWeightsFormat() == "DEFAULT",
                   "its weights have the format {0}; export them as DEFAULT",
                   op.getWeightsFormat());
  if (!lowering.requireRank(op.getFilter(), 2, "filter"))
    return {};
  Input input = lowering.getInput(op.getInput());
  Filter filter =
      getFilter(lowering, op.getFilter(), input, 0, /*mustBeConstant=*/false);
  ArrayRef<int64_t> shape = getShape(filter.weights.value);
  int64_t rows = getNumElements(input.value) / shape[1];
  if (!lowering.requireValid(rows * shape[1] == getNumElements(input.value) &&
                                 rows * shape[0] == getNumElements(op),
                             "its filter of shape {0} cannot turn {1} into {2}",
                             describeList(shape),
                             describeList(getShape(op.getInput())),
                             describeList(getShape(op))))
    return {};

  input.value = lowering.reshape(input.value, {1, 1, rows, shape[1]});
  filter.weights.value =
      lowering.reshape(filter.weights.value, {shape[0], 1, 1, shape[1]});
  Output output = lowering.getOutput(op, op.getFusedActivationFunction());
  std::vector<hw::ChannelScale> channels = getChannelScales(
      lowering, input, filter,
      {op.getBias(), op.getQuantizedBiasType(), input.isUnsigned},
      lowering.getResult(op).scale, output);
  auto sum = [&](ArrayRef<hw::ChannelScale> scales,
                 const Output &stage) -> Value {
    Operand weights = filter.weights;
    if (ConstantView::get(weights.value))
      return lowering.conv(input, weights, {}, scales, stage);
    weights.value = lowering.transpose(weights.value, {1, 2, 3, 0});
    return MatMulOp::create(lowering.getBuilder(), op.getLoc(), input, weights,
                            scales, stage);
  };
  Value result = emitWithBias(lowering, op.getBias(), channels, output, sum);
  return result ? lowering.reshape(result, getShape(op)) : result;
}

void tfl::populateConvolutionPatterns(Patterns &patterns) {
  const Constraints constraints =
      "Constant filter; sums that fit 32 bits, unless the biases are constant "
      "int64";
  patterns.add<tfl::Conv2DOp>(Narrow, constraints,
                              lowerConvolution<tfl::Conv2DOp>);
  patterns.add<tfl::DepthwiseConv2DOp>(
      Narrow, constraints, lowerConvolution<tfl::DepthwiseConv2DOp>);
  patterns.add<FullyConnectedOp>(
      Narrow, "Sums that fit 32 bits, unless the biases are constant int64",
      lowerFullyConnected);
  patterns.add<BatchToSpaceNdOp>(
      Narrow, "After SPACE_TO_BATCH_ND and CONV_2D, it becomes dilation",
      lowerDilation<tfl::Conv2DOp>);
  patterns.add<BatchToSpaceNdOp>(
      Narrow,
      "After SPACE_TO_BATCH_ND and DEPTHWISE_CONV_2D, it becomes dilation",
      lowerDilation<tfl::DepthwiseConv2DOp>);
}
