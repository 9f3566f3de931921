//===- Convolutions.cpp - Convolutions, MATMUL and RESIZE -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

using Channels = ArrayRef<hw::ChannelScale>;

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

using Convolver = function_ref<Value(Channels, const Output &)>;

/// A bias of 48 bits can be computed at run time only if it can be stored.
template <typename Op>
static bool requireBias(Op op, Lowering &lowering) {
  if (lowering.requireTypes(op.getBias(), Int32 | Int48, "bias") &&
      lowering.requireTypes(op, Int32 | Int48, "result") &&
      std::max(getStorageBits(op), getStorageBits(op.getBias())) > 32 &&
      !lowering.storesInt48())
    lowering.getIntegers(op.getBias(), "bias");
  return !lowering.hasRefused();
}

/// The sums that `convolve` makes, with the bias of `op`.
template <typename Op>
static Value addBias(Op op, Lowering &lowering, Convolver convolve) {
  Output output = lowering.getOutput();
  Value bias = lowering.getConverted(op.getBias());
  std::optional<Column> values = evaluateConstant(bias);
  if (!values) {
    Value sums = convolve(hw::ChannelScale(), output);
    bias = lowering.cast(bias, output.bits);
    return output.bits == 64
               ? addLong(lowering, sums, bias)
               : combineInRange(lowering, BinaryKind::Add, sums, bias);
  }

  std::vector<hw::ChannelScale> channels;
  for (int64_t value : *values)
    channels.push_back({value});
  return convolve(channels, output);
}

/// Checks the weights and the bias. Returns the weights, permuted and reshaped
/// to OHWI; or else null.
template <typename Op>
static Operand getWeights(Op op, Lowering &lowering,
                          ArrayRef<int64_t> permutation,
                          ArrayRef<int64_t> shape) {
  lowering.requireTypes(op.getWeight(), Int4 | Narrow, "weight");
  Operand weights = lowering.getOperand(op.getWeight(), op.getWeightZp());
  if (!requireBias(op, lowering))
    return Value();
  Value moved =
      lowering.reshape(lowering.transpose(weights.value, permutation), shape);
  return weights.with(foldToConstant(lowering, moved));
}

/// The window of the last two spatial axes.
template <typename Op>
static WindowOptions getOptions(Op op) {
  ArrayRef<int64_t> stride = op.getStride().take_back(2),
                    dilation = op.getDilation().take_back(2),
                    pad = op.getPad().take_back(4);
  return {{1, 1, stride[0], stride[1], dilation[0], dilation[1]},
          {pad[0], pad[2], pad[1], pad[3]}};
}

namespace {
/// How windows slide along one axis of a tensor.
struct Slide {
  int64_t before, after, stride, dilation, taps, outputs;
};
} // namespace

/// Where windows skip most of a padded axis, keeps only what they read: all the
/// positions of the first tap, then those of the second, and so on. `slide`
/// then describes the result.
static void dropUnread(Emitter &emit, Operand &input, unsigned axis,
                       Slide &slide) {
  SmallVector<int64_t> shape(getShape(input.value));
  int64_t size = shape[axis];
  if (slide.before + slide.after <= 2 * (size + slide.taps * slide.outputs))
    return;
  SmallVector<Value> pieces;
  for (int64_t tap = 0; tap < slide.taps; ++tap) {
    int64_t start = tap * slide.dilation - slide.before;
    auto countBelow = [&](int64_t position) {
      return std::clamp<int64_t>(
          llvm::divideCeilSigned(position - start, slide.stride), 0,
          slide.outputs);
    };
    hw::Range real{countBelow(0), countBelow(size)};
    if (real.empty()) {
      shape[axis] = slide.outputs;
      pieces.push_back(
          emit.constant(shape, getBits(input.value), input.zeroPoint));
      continue;
    }
    auto along = [&](int64_t value, int64_t elsewhere = 0) {
      SmallVector<int64_t> values(shape.size(), elsewhere);
      values[axis] = value;
      return values;
    };
    shape[axis] = real.size();
    Value read =
        emit.slice(input.value, along(start + real.begin * slide.stride), shape,
                   along(slide.stride, 1));
    pieces.push_back(emit.pad(read, along(real.begin),
                              along(slide.outputs - real.end),
                              input.zeroPoint));
  }
  input.value = emit.concat(pieces, axis);
  slide = {0, 0, 1, slide.outputs, slide.taps, slide.outputs};
}

/// A row for each window, which holds its pixels in the order of `filter`.
static Value unfoldWindows(Emitter &emit, Operand input,
                           ArrayRef<int64_t> filter,
                           const WindowOptions &options,
                           ArrayRef<int64_t> result) {
  auto [window, padding, upscale] = options;
  Slide y{padding.top,      padding.bottom, window.strideY,
          window.dilationY, filter[1],      result.end()[-3]};
  Slide x{padding.left,     padding.right, window.strideX,
          window.dilationX, filter[2],     result.end()[-2]};
  dropUnread(emit, input, 1, y);
  dropUnread(emit, input, 2, x);
  Value padded = emit.pad(input.value, {0, y.before, x.before, 0},
                          {0, y.after, x.after, 0}, input.zeroPoint);
  ArrayRef<int64_t> shape = getShape(padded);
  int64_t pixel = shape[3], row = shape[2] * pixel;
  IndexMap map(0, {shape[0], y.outputs, x.outputs, y.taps, x.taps, pixel},
               {shape[1] * row, y.stride * row, x.stride * pixel,
                y.dilation * row, x.dilation * pixel, 1});
  return emit.view(
      padded,
      {llvm::product_of(result.drop_back()), filter[1] * filter[2] * pixel},
      map);
}

static bool isConstant(Operand weights) {
  return weights.value && ConstantView::get(weights.value);
}

/// The convolution of `op` as a product of matrices, which may both be
/// computed.
template <typename Op>
static Value multiplyWindows(Op op, Lowering &lowering, Operand input,
                             Operand weights, const WindowOptions &options) {
  return addBias(op, lowering, [&](Channels channels, const Output &output) {
    ArrayRef<int64_t> filter = getShape(weights.value);
    Value windows =
        unfoldWindows(lowering, input, filter, options, getShape(op));
    Value rows = lowering.reshape(
        weights.value, {filter[0], getNumElements(weights.value) / filter[0]});
    Value product = MatMulOp::create(
        lowering.getBuilder(), op.getLoc(), input.with(windows),
        weights.with(lowering.transpose(rows, {1, 0})), channels, output);
    return lowering.reshape(product, getShape(op));
  });
}

/// Convolves images that are all of the result, in any shape.
template <typename Op>
static Value convolveImages(Op op, Lowering &lowering, Operand input,
                            Operand weights) {
  if (lowering.hasRefused())
    return {};
  if (!isConstant(weights))
    return multiplyWindows(op, lowering, input, weights, getOptions(op));
  return addBias(op, lowering, [&](Channels channels, const Output &output) {
    return lowering.reshape(
        lowering.conv(input, weights, getOptions(op), channels, output),
        getShape(op));
  });
}

static Value lowerConv2D(tosa::Conv2DOp op, Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput(), op.getInputZp());
  Operand weights =
      getWeights(op, lowering, {0, 1, 2, 3}, getShape(op.getWeight()));
  return convolveImages(op, lowering, input, weights);
}

/// `op` as the products of each tap with computed weights, and their sums.
static Value sumTaps(tosa::DepthwiseConv2DOp op, Lowering &lowering,
                     Operand input, Operand weights) {
  return addBias(op, lowering, [&](Channels channels, const Output &output) {
    ArrayRef<int64_t> shape = getShape(op), filter = getShape(weights.value);
    int64_t rows = llvm::product_of(shape.drop_back()),
            taps = filter[0] * filter[1];
    Value windows = unfoldWindows(lowering, input, {1, filter[0], filter[1]},
                                  getOptions(op), shape);
    Value lhs = widen(lowering, input.with(lowering.reshape(
                                    windows, {rows, taps, filter[2], 1})));
    Value rhs =
        widen(lowering, weights.with(lowering.reshape(
                            weights.value, {1, taps, filter[2], filter[3]})));
    Value sums = lowering.reduce(
        ReduceKind::Sum, combine(lowering, BinaryKind::Mul, lhs, rhs),
        {rows, 1, filter[2], filter[3]}, Output::getPlain(32));
    return lowering.rescale(lowering.reshape(sums, shape), channels, output);
  });
}

static Value lowerDepthwise(tosa::DepthwiseConv2DOp op, Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput(), op.getInputZp());
  ArrayRef<int64_t> shape = getShape(op.getWeight());
  Operand weights = getWeights(op, lowering, {0, 1, 2, 3}, shape);
  if (!isConstant(weights)) {
    // The products of so many taps add up to at most 32 bits.
    constexpr int64_t mostWideTaps = 256;
    if (!lowering.require(
            getBits(input.value) == 8 ||
                (lowering.storesInt48() && shape[0] * shape[1] <= mostWideTaps),
            "its weights are computed at run time; make them a "
            "constant, or its input int8"))
      return {};
    return sumTaps(op, lowering, input, weights);
  }
  weights = getWeights(op, lowering, {2, 3, 0, 1},
                       {shape[2] * shape[3], shape[0], shape[1], 1});
  return addBias(op, lowering, [&](Channels channels, const Output &output) {
    return lowering.depthwise(input, weights, getOptions(op), channels, output);
  });
}

/// Each output plane is an image whose channels are those of the input planes
/// that it reads, side by side.
static Value lowerConv3D(tosa::Conv3DOp op, Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput(), op.getInputZp());
  ArrayRef<int64_t> filter = getShape(op.getWeight()), result = getShape(op);
  int64_t taps = filter[1], depth = getShape(input.value)[4];
  Operand weights =
      getWeights(op, lowering, {0, 2, 3, 1, 4},
                 {filter[0], filter[2], filter[3], taps * filter[4]});
  if (lowering.hasRefused())
    return {};
  Slide z{op.getPad()[0],      op.getPad()[1], op.getStride()[0],
          op.getDilation()[0], taps,           result[1]};
  dropUnread(lowering, input, 1, z);
  Value padded = lowering.pad(input.value, {0, z.before, 0, 0, 0},
                              {0, z.after, 0, 0, 0}, input.zeroPoint);
  ArrayRef<int64_t> shape = getShape(padded);
  int64_t pixels = shape[2] * shape[3], plane = pixels * depth;
  IndexMap map(
      0, {shape[0], result[1], pixels, taps, depth},
      {shape[1] * plane, z.stride * plane, depth, z.dilation * plane, 1});
  input.value = lowering.view(
      padded, {shape[0] * result[1], shape[2], shape[3], taps * depth}, map);
  return convolveImages(op, lowering, input, weights);
}

/// A transposed convolution is a plain one, by the filter turned half a turn,
/// of the input spread out by the strides.
static Value transposeByProduct(tosa::TransposeConv2DOp op, Lowering &lowering,
                                Operand input, Operand weights) {
  ArrayRef<int64_t> from = getShape(input.value), to = getShape(op),
                    filter = getShape(weights.value), stride = op.getStride();
  int64_t height = from[1] * stride[0], width = from[2] * stride[1];
  if (!lowering.require(!limits::checkShape({from[0], height, width, from[3]}),
                        "its weights are computed at run time, and its strides "
                        "are large; make the weights a constant"))
    return {};
  Value pixels = lowering.reshape(input.value,
                                  {from[0] * from[1], 1, from[2], 1, from[3]});
  pixels =
      lowering.pad(pixels, {0, 0, 0, 0, 0},
                   {0, stride[0] - 1, 0, stride[1] - 1, 0}, input.zeroPoint);
  input.value = lowering.reshape(pixels, {from[0], height, width, from[3]});

  int64_t taps = filter[1] * filter[2], depth = filter[3];
  weights.value =
      lowering.view(weights.value, filter,
                    IndexMap((taps - 1) * depth, {filter[0], taps, depth},
                             {taps * depth, -depth, 1}));
  int64_t top = filter[1] - 1 + op.getOutPad()[0],
          left = filter[2] - 1 + op.getOutPad()[2];
  hw::Padding padding{
      top, left, std::max<int64_t>(to[1] + filter[1] - 1 - top - height, 0),
      std::max<int64_t>(to[2] + filter[2] - 1 - left - width, 0)};
  return multiplyWindows(op, lowering, input, weights, {{}, padding});
}

static Value lowerTransposeConv(tosa::TransposeConv2DOp op,
                                Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput(), op.getInputZp());
  Operand weights =
      getWeights(op, lowering, {0, 1, 2, 3}, getShape(op.getWeight()));
  if (lowering.hasRefused())
    return {};
  if (!isConstant(weights))
    return transposeByProduct(op, lowering, input, weights);
  ArrayRef<int64_t> shape = getShape(op), stride = op.getStride();
  std::array offset{op.getOutPad()[0], op.getOutPad()[2]};
  return addBias(
      op, lowering, [&](Channels channels, const Output &output) -> Value {
        return TransposeConv2DOp::create(lowering.getBuilder(), op.getLoc(),
                                         input, weights, shape, stride,
                                         ArrayRef(offset), channels, output);
      });
}

//===----------------------------------------------------------------------===//
// MATMUL and RESIZE
//===----------------------------------------------------------------------===//

static Value lowerMatMul(tosa::MatMulOp op, Lowering &lowering) {
  lowering.requireTypes(op.getB(), Signed, "second input");
  if (!lowering.requireTypes(op, Int32 | Int48, "result"))
    return {};
  Operand lhs = lowering.getOperand(op.getA(), op.getAZp());
  Operand rhs = lowering.getOperand(op.getB(), op.getBZp());
  if (lowering.hasRefused())
    return {};
  return MatMulOp::create(lowering.getBuilder(), op.getLoc(), lhs, rhs,
                          Channels(hw::ChannelScale()), lowering.getOutput());
}

static Value lowerResize(tosa::ResizeOp op, Lowering &lowering) {
  Operand input = lowering.getOperand(op.getInput());
  SmallVector<int64_t> scale = lowering.getList(op.getScale(), 4, "scale");
  SmallVector<int64_t> offset = lowering.getList(op.getOffset(), 2, "offset");
  if (!lowering.requireValid(*llvm::min_element(scale) > 0, "its scale is {0}",
                             describeList(scale)))
    return {};
  auto sample = [&](unsigned axis) {
    return Sampling::get(getShape(op)[axis + 1], scale[2 * axis + 1],
                         offset[axis], scale[2 * axis]);
  };
  Sampling rows = sample(0), columns = sample(1);
  if (op.getMode() == tosa::ResizeMode::BILINEAR) {
    if (!lowering.requireTypes(op, Int32 | Int48, "result"))
      return {};
  } else {
    for (Sampling *axis : {&rows, &columns}) {
      int64_t unit = std::exchange(axis->unit, 1);
      for (int64_t &position : axis->positions)
        position = llvm::divideFloorSigned(2 * position + unit, 2 * unit);
    }
  }
  return ResizeOp::create(lowering.getBuilder(), op.getLoc(), input, rows,
                          columns, std::optional(hw::Scale()),
                          lowering.getOutput());
}

void fromtosa::populateConvolutionPatterns(Patterns &patterns) {
  const Constraints filter = {
      "Constant zero points",
      "int48 sums have a constant bias and go to a RESCALE"};
  patterns.add<tosa::Conv2DOp>(Narrow, filter, lowerConv2D);
  patterns.add<tosa::Conv3DOp>(Narrow, filter, lowerConv3D);
  patterns.add<tosa::DepthwiseConv2DOp>(
      Narrow,
      {"As CONV2D; for int16, constant weights or at most 256 taps",
       "As CONV2D; for int16, constant weights"},
      lowerDepthwise);
  patterns.add<tosa::TransposeConv2DOp>(Narrow, {"As CONV2D", "As CONV2D"},
                                        lowerTransposeConv);
  patterns.add<tosa::MatMulOp>(
      Signed, {"Constant zero points", "int48 sums go to a RESCALE"},
      lowerMatMul);
  patterns.add<tosa::ResizeOp>(Signed, {"", "int48 results go to a RESCALE"},
                               lowerResize);
}
