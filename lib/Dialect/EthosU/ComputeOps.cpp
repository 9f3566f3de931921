//===- ComputeOps.cpp - Operations of the NPU's kinds ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ComputeOps.h"
#include "ChannelScales.h"
#include "Channels.h"

using namespace mlir;
using namespace ethosu;
using hw::AxisPropagator;

#define GET_OP_CLASSES
#include "Dialect/EthosU/ComputeOps.cpp.inc"

void EthosUDialect::registerComputeOps() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/EthosU/ComputeOps.cpp.inc"
      >();
}

static LogicalResult verifyComputeOp(ComputeOpInterface op) {
  for (unsigned i = 0; i < op.getNumInputs(); ++i)
    if (failed(verifyInput(op, op->getOperand(i), op.getInputFormat(i))))
      return failure();
  return verifyOutput(op, op.getOutput());
}

//===----------------------------------------------------------------------===//
// Window ops
//===----------------------------------------------------------------------===//

static hw::Propagator getWindowPropagator(WindowOpInterface op,
                                          bool readsAllChannels) {
  ArrayRef<int64_t> shape = getShape(op->getOperand(0));
  ArrayRef<int64_t> padding = op.getPadding();
  hw::Window window = op.getWindow();
  int64_t upscale = op.getUpscale() == hw::Upscale::None ? 1 : 2;
  AxisPropagator depth = AxisPropagator::getWhole(shape[3]);
  if (!readsAllChannels) {
    depth = AxisPropagator::getIdentity(shape[3]);
    depth.upscale = getShape(op->getResult(0))[3] / shape[3];
  }
  return {AxisPropagator::getIdentity(shape[0]),
          {shape[1], window.strideY, window.getDilatedHeight(), -padding[0],
           upscale},
          {shape[2], window.strideX, window.getDilatedWidth(), -padding[1],
           upscale},
          depth};
}

static LogicalResult verifyWindowOp(WindowOpInterface op, int64_t depth) {
  SmallVector<int64_t> expected(getShape(op->getOperand(0)));
  hw::Propagator propagator = getWindowPropagator(op, true);
  ArrayRef<int64_t> padding = op.getPadding();
  for (unsigned axis : {1, 2}) {
    const AxisPropagator &along = propagator[axis];
    int64_t padded =
        along.size * along.upscale + padding[axis - 1] + padding[axis + 1];
    if (padded < along.extent)
      return op.emitOpError() << "has a window of " << along.extent
                              << " over a padded input of " << padded;
    expected[axis] = (padded - along.extent) / along.stride + 1;
  }
  expected[3] = depth;
  if (getShape(op->getResult(0)) != ArrayRef(expected))
    return op.emitOpError() << "must have the result type "
                            << getTensorType(op->getResult(0)).clone(expected);
  return verifyComputeOp(op);
}

static LogicalResult verifyRankFour(Operation *op) {
  for (Value operand : op->getOperands())
    if (getShape(operand).size() != 4)
      return op->emitOpError()
             << "needs operands of rank 4, unlike " << operand.getType();
  return success();
}

template <typename Op>
static hw::Window getConvolutionWindow(Op op) {
  ArrayRef<int64_t> shape = getShape(op.getWeights());
  return {shape[1],
          shape[2],
          op.getStride()[0],
          op.getStride()[1],
          op.getDilation()[0],
          op.getDilation()[1]};
}

template <typename Op>
static LogicalResult verifyConvolution(Op op) {
  return success(succeeded(verifyFilter(op)) &&
                 succeeded(verifyWindowOp(op, getShape(op.getWeights())[0])));
}

hw::Window Conv2DOp::getWindow() { return getConvolutionWindow(*this); }

hw::Propagator Conv2DOp::getPropagator(unsigned) {
  return getWindowPropagator(*this, /*readsAllChannels=*/true);
}

std::vector<hw::ChannelScale> Conv2DOp::getChannelScales() {
  return readChannelScales(*this);
}

void Conv2DOp::setChannelScales(ArrayRef<hw::ChannelScale> channels) {
  writeChannelScales(*this, channels);
}

LogicalResult Conv2DOp::verify() {
  if (failed(verifyRankFour(*this)))
    return failure();
  ArrayRef<int64_t> weights = getShape(getWeights());
  int64_t depth = getShape(getIfm())[3];
  if (depth % weights[3] != 0 || weights[0] % (depth / weights[3]) != 0)
    return emitOpError() << "cannot share " << depth << " input channels among "
                         << weights[0] << " filters of depth " << weights[3];
  return verifyConvolution(*this);
}

hw::Window DepthwiseConv2DOp::getWindow() {
  return getConvolutionWindow(*this);
}

hw::Propagator DepthwiseConv2DOp::getPropagator(unsigned) {
  return getWindowPropagator(*this, /*readsAllChannels=*/false);
}

std::vector<hw::ChannelScale> DepthwiseConv2DOp::getChannelScales() {
  return readChannelScales(*this);
}

void DepthwiseConv2DOp::setChannelScales(ArrayRef<hw::ChannelScale> channels) {
  writeChannelScales(*this, channels);
}

LogicalResult DepthwiseConv2DOp::verify() {
  if (failed(verifyRankFour(*this)))
    return failure();
  ArrayRef<int64_t> weights = getShape(getWeights());
  int64_t depth = getShape(getIfm())[3];
  if (weights[3] != 1 || weights[0] % depth != 0)
    return emitOpError() << "needs weights of shape OxHxWx1, with O a multiple "
                         << "of " << depth;
  return verifyConvolution(*this);
}

std::vector<hw::ChannelScale>
ethosu::getChannelScales(ConvolutionOpInterface op, hw::Range channels) {
  if (auto dense = dyn_cast<Conv2DOp>(*op))
    return readChannelScales(dense, channels);
  return readChannelScales(cast<DepthwiseConv2DOp>(*op), channels);
}

hw::Window PoolingOp::getWindow() {
  return {getKernel()[0], getKernel()[1], getStride()[0], getStride()[1]};
}

hw::Propagator PoolingOp::getPropagator(unsigned) {
  return getWindowPropagator(*this, getKind() == PoolingKind::ChannelSum);
}

LogicalResult PoolingOp::verify() {
  if (failed(verifyRankFour(*this)))
    return failure();
  bool isChannelSum = getKind() == PoolingKind::ChannelSum;
  if (isChannelSum) {
    if (getWindow() != hw::Window() || llvm::sum_of(getPadding()) != 0 ||
        getUpscale() != hw::Upscale::None)
      return emitOpError("takes no window for 'channel_sum'");
  } else if (getBits(getIfm()) == 32) {
    return emitOpError("takes a 32-bit input only for 'channel_sum'");
  } else if (getKind() != PoolingKind::Sum) {
    if (getScale() != hw::Scale())
      return emitOpError("takes a scale only for a sum");
    for (auto [side, padding] : llvm::enumerate(getPadding()))
      if (padding >= getKernel()[side % 2])
        return emitOpError("has a window that lies wholly in the padding");
  }
  int64_t depth = isChannelSum ? 1 : getShape(getIfm())[3];
  return success(succeeded(verifyScale(*this, getScale())) &&
                 succeeded(verifyWindowOp(*this, depth)));
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

static LogicalResult verifyBinaryArithmetic(BinaryElementwiseOp op) {
  BinaryKind kind = op.getKind();
  bool isSum = kind == BinaryKind::Add || kind == BinaryKind::Sub;
  if (op.getOperandScaling() && (!isSum || getBits(op.getLhs()) == 32))
    return op.emitOpError(
        "scales operands only to add or subtract narrow ones");
  if (!isSum && kind != BinaryKind::Mul && op.getScale() != hw::Scale())
    return op.emitOpError()
           << "takes no scale for '" << stringifyBinaryKind(kind) << "'";
  return success();
}

LogicalResult BinaryElementwiseOp::verify() {
  for (auto [lhs, rhs, result] : llvm::zip_equal(
           getShape(getLhs()), getShape(getRhs()), getShape(getOfm())))
    if (result != std::max(lhs, rhs) || (lhs != rhs && std::min(lhs, rhs) != 1))
      return emitOpError() << "cannot broadcast " << lhs << " and " << rhs
                           << " to " << result;
  return success(succeeded(verifyInputPair(*this, getInput(), getRhsInput())) &&
                 succeeded(verifyBinaryArithmetic(*this)) &&
                 succeeded(verifyComputeOp(*this)));
}

LogicalResult UnaryElementwiseOp::verify() {
  if (getKind() == UnaryKind::Clz && getScale() != hw::Scale())
    return emitOpError("takes no scale for 'clz'");
  return verifyComputeOp(*this);
}

bool IdentityOp::isCopy() {
  hw::Scale scale = getScale();
  OutputStage output = getOutput();
  return getIfm().getType() == getType() &&
         scale.multiplier == uint64_t(1) << scale.shift &&
         output == OutputStage{getInput().getZeroPoint(),
                               getInput().getIsUnsigned(), output.rounding};
}

LogicalResult IdentityOp::verify() {
  if (std::max(getBits(getIfm()), getBits(getOfm())) == 64 && !isCopy())
    return emitOpError("can only copy 64-bit elements");
  return success(succeeded(verifyScale(*this, getScale())) &&
                 succeeded(verifyComputeOp(*this)));
}
