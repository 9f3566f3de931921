//===- Obstacles.cpp - What keeps an op from being native -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Obstacles.h"
#include "Transforms/Decompose/Windows.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using Kind = WindowCall::Kind;

static void checkWindow(ObstacleChecker &check, const WindowCall &call,
                        const hw::Limits &limits) {
  bool divides = call.kind == Kind::Average && call.isPadded();
  for (const WindowAxis &along : call.axes) {
    check.requireAtMost("stride", along.stride,
                        call.isUpscaled() ? 1 : limits.stride);
    check.requireAtMost("dilation", along.dilation, limits.dilation);
    check.require(paddingFits(along, limits), "its padding is too wide");
    if (divides)
      check.requireAtMost("kernel size", along.taps, limits.paddedAveragePool);
  }
  check.require(limits.upscales || !call.isUpscaled(), "it cannot upscale");
  int64_t height = call.axes[0].getSpan();
  check.requireAtMost("kernel height", height,
                      getMaxKernelHeight(call, limits));
  check.requireAtMost("kernel area", height * call.axes[1].getSpan(),
                      getMaxKernelArea(call, limits));
  check.require(weightsFit(call, limits), "its weights are too large");

  int64_t depth = call.getInputDepth();
  if (call.kind == Kind::Conv)
    check.requireAtMost("group count", depth / call.getFilterDepth(), 1);
  else if (call.kind == Kind::Depthwise)
    check.requireAtMost("depth multiplier", call.getOutputDepth() / depth, 1);
  else if (call.kind != Kind::ChannelSum &&
           !(call.kind == Kind::Sum && limits.sumsAnyWindow))
    check.require(haveOneType(call.input, call.output),
                  "a pool cannot change the type of its elements");
  check.require(call.kind != Kind::Sum || !call.isPadded() ||
                    limits.sumsAnyWindow,
                "a sum cannot have padding");
}

static bool isChannelSum(Operation *op) {
  auto pool = dyn_cast<PoolingOp>(op);
  return pool && pool.getKind() == PoolingKind::ChannelSum;
}

bool ethosu::isUnusualInput(ComputeOpInterface op, Operand firstInput) {
  return isChannelSum(op) ||
         (isa<ConvolutionOpInterface>(*op) &&
          firstInput.isUnsigned != op.getOutput().isUnsigned);
}

bool ethosu::isUnusualOutput(ComputeOpInterface op, const Output &output) {
  if (isChannelSum(op) || (!isa<IdentityOp>(op) &&
                           getInput(op).isUnsigned != output.stage.isUnsigned))
    return true;
  // Arm's compiler widens by a table only after the subtraction of a softmax.
  auto binary = dyn_cast<BinaryElementwiseOp>(*op);
  return output.bits > getBits(op->getResult(0)) &&
         !(binary && binary.getKind() == BinaryKind::Sub);
}

ObstacleChecker::ObstacleChecker(Operation *op, const Backend &backend) {
  auto compute = dyn_cast<ComputeOpInterface>(op);
  require(compute ? backend.hasOperation(op)
                  : isa<ConstantOp, ViewOp, AssembleOp, BitcastOp, LoadStateOp,
                        StoreStateOp, CascadeOp, YieldOp>(op),
          "nothing expands it");
  if (!compute || obstacle)
    return;

  Value result = op->getResult(0);
  require(isImage(result), "it needs rank 4 and a batch of 1");
  const hw::Limits &limits = backend.getLimits();
  auto checkExtents = [&](Value value) {
    // A gather is the DMA's work, which has other limits.
    if (!isa<RowGatherOp>(op))
      for (int64_t size : getShape(value))
        requireAtMost("extent", size, limits.extent);
  };
  checkExtents(result);
  for (unsigned i = 0; i < compute.getNumInputs(); ++i) {
    checkExtents(op->getOperand(i));
    require(!hasWideZeroPoint(getInput(compute, i)),
            "a 16-bit input cannot have a zero point");
  }
  if (auto window = dyn_cast<WindowOpInterface>(op))
    checkWindow(*this, WindowCall(window), limits);
}
