//===- Products.cpp - BATCH_MATMUL and TRANSPOSE_CONV ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolutions.h"
#include "Dialect/EthosU/LayerOps.h"
#include "FixedPoint.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// An operand of BATCH_MATMUL, with `rank` axes and its adjoint applied.
static Input getMatrices(Lowering &lowering, Input input, size_t rank,
                         bool isAdjoint, StringRef role) {
  SmallVector<int64_t> shape(getShape(input.value));
  lowering.requireValid(shape.size() >= 2, "its {0} has rank {1}", role,
                        shape.size());
  shape.insert(shape.begin(), rank - shape.size(), 1);
  auto order = llvm::to_vector(llvm::seq<int64_t>(rank));
  if (isAdjoint)
    std::swap(order[rank - 1], order[rank - 2]);
  input.value = lowering.transpose(lowering.reshape(input.value, shape), order);
  return input;
}

static Value lowerBatchMatMul(BatchMatMulOp op, Lowering &lowering) {
  Value x = op->getOperand(0), y = op->getOperand(1);
  size_t rank = std::max({getShape(x).size(), getShape(y).size(), size_t(2)});
  // Into int32, the kernel multiplies the stored values, and does not scale.
  bool isRaw = getTypes(x) == Int8 && getTypes(op) == Int32;
  auto read = [&](Value tensor, bool isAdjoint, StringRef role) {
    Input input = isRaw ? Input{{}, lowering.getRaw(tensor, role).value}
                  : getTypes(tensor) == Int8
                      ? Input{lowering.getQuantization(tensor, role),
                              lowering.getStorage(tensor, role)}
                      : lowering.getInput(tensor, role);
    return getMatrices(lowering, input, rank, isAdjoint, role);
  };
  Input lhs = read(x, op.getAdjX(), "first input");
  Input rhs = read(y, op.getAdjY(), "second input");
  ArrayRef<int64_t> left = getShape(lhs.value), right = getShape(rhs.value);
  auto broadcasts = [](int64_t a, int64_t b) {
    return a == b || std::min(a, b) == 1;
  };
  lowering.requireValid(
      left.back() == right[rank - 2] &&
          std::ranges::equal(left.drop_back(2), right.drop_back(2), broadcasts),
      "it cannot multiply {0} by {1}", describeList(left), describeList(right));

  bool isWide = lhs.bits == 16;
  int64_t bound = left.back() * lhs.getMagnitude() * rhs.getMagnitude();
  lowering.require(llvm::isIntN(isWide ? 48 : 32, bound),
                   "a sum of {0} products can overflow {1} bits; split it",
                   left.back(), isWide ? 48 : 32);
  if (isRaw && !lowering.hasRefused())
    return MatMulOp::create(lowering.getBuilder(), op.getLoc(), lhs, rhs,
                            hw::ChannelScale(), Output::getPlain(32));
  double real = double(lhs.scale) * rhs.scale / lowering.getResult(op).scale;
  // The int16 kernel scales in 64 bits, and then keeps 32.
  if (isWide && real * bound >= 0x1p31)
    lowering.tolerateOverflow(
        lhs.bits,
        "it rescales by {0:E2}, which can overflow 32 bits; give "
        "its result a larger scale",
        real);
  hw::Scale scale = lowering.getResultScale(real, isWide ? 0 : bound, lhs.bits);
  Output output = lowering.getOutput(op);
  if (lowering.hasRefused())
    return {};
  if (isWide) {
    scale = reduceTo15Bits(scale);
    output.stage.rounding = hw::Rounding::Natural;
  }
  return MatMulOp::create(lowering.getBuilder(), op.getLoc(), lhs, rhs,
                          hw::ChannelScale{0, scale}, output);
}

/// As in TFLite Micro, the result's own shape counts, and not the first input.
static Value lowerTransposeConv(TransposeConvOp op, Lowering &lowering) {
  if (!lowering.requireRank(op.getInput(), 4, "input") ||
      !lowering.requireRank(op.getWeights(), 4, "filter") ||
      !lowering.requireRank(op, 4, "result"))
    return {};
  Input input = lowering.getInput(op.getInput());
  Filter filter = getFilter(lowering, op.getWeights(), input, 0);
  // The kernels for signed types take weights to be symmetric.
  if (!input.isUnsigned)
    filter.weights.zeroPoint = 0;
  ArrayRef<int64_t> from = getShape(input.value), to = getShape(op);
  ArrayRef<int64_t> taps = getShape(filter.weights.value);
  lowering.requireValid(taps[3] == from[3],
                        "its filter of shape {0} does not suit {1} input "
                        "channels",
                        describeList(taps), from[3]);

  // It crops what a convolution of its result would pad.
  hw::Window window{taps[1], taps[2], op.getStrideH(), op.getStrideW()};
  hw::Padding crop;
  if (op.getPadding() == Padding::Same)
    crop = getWindowOptions(lowering, op, window, Padding::Same).padding;
  Output output = lowering.getOutput(op, op.getFusedActivationFunction());
  std::vector<hw::ChannelScale> channels = getChannelScales(
      lowering, input, filter,
      {.bias = op.getBias(), .tapSteps = {window.strideY, window.strideX}},
      lowering.getResult(op).scale, output);
  return emitWithBias(
      lowering, op.getBias(), channels, output,
      [&](ArrayRef<hw::ChannelScale> scales, const Output &stage) -> Value {
        return TransposeConv2DOp::create(
            lowering.getBuilder(), op.getLoc(), input, filter.weights,
            {from[0], to[1], to[2], taps[0]}, {window.strideY, window.strideX},
            {-crop.top, -crop.left}, scales, stage);
      });
}

void tfl::populateProductPatterns(Patterns &patterns) {
  patterns.add<BatchMatMulOp>(Signed, "Sums that fit 32 bits, or 48 for int16",
                              lowerBatchMatMul);
  patterns.add<TransposeConvOp>(Narrow,
                                "Constant filter; sums that fit 32 bits, or 48 "
                                "with constant int64 biases",
                                lowerTransposeConv, /*dataOperand=*/2);
}
