//===- U55Ops.cpp - The kernel operations of a U55 ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Ops.h"
#include "Backend/U55/Model/U55Target.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;
using namespace ethosu::u55;

#define GET_OP_CLASSES
#include "Backend/U55/Dialect/U55Ops.cpp.inc"

static OperandScalingAttr getOperandScaling(MLIRContext *context,
                                            const KernelOperation &op) {
  auto [first, shift] = op.operandScale;
  if (op.operandScaling != hw::OperandScaling::Factors)
    return OperandScalingAttr::get(context, op.operandScaling, first, shift);
  if (first == 1 && op.factorB == 1)
    return nullptr;
  return OperandScalingAttr::get(context, op.operandScaling, first, op.factorB);
}

void KernelOp::build(OpBuilder &builder, OperationState &state,
                     const KernelOperation &op) {
  MLIRContext *context = builder.getContext();
  Properties &attrs = state.getOrAddProperties<Properties>();
  attrs.kind = OperationKindAttr::get(context, op.kind);
  attrs.ifm = FeatureMapAttr::get(context, op.ifm);
  attrs.ofm = FeatureMapAttr::get(context, op.ofm);
  if (op.scalar) {
    attrs.scalar = builder.getSI32IntegerAttr(*op.scalar);
    attrs.ifm2 =
        FeatureMapAttr::get(context, {.shape = {1, 1, 1},
                                      .elementBytes = op.ifm2.elementBytes,
                                      .isSigned = op.ifm2.isSigned,
                                      .zeroPoint = op.ifm2.zeroPoint,
                                      .width0 = 1,
                                      .height0 = 1});
  } else if (op.hasIfm2Tensor()) {
    attrs.ifm2 = FeatureMapAttr::get(context, op.ifm2);
  }
  attrs.reversed = op.reversed ? builder.getUnitAttr() : nullptr;

  const hw::Window &window = op.window;
  const hw::Padding &padding = op.padding;
  attrs.window = builder.getDenseI64ArrayAttr({window.height, window.width});
  attrs.stride = builder.getDenseI64ArrayAttr({window.strideY, window.strideX});
  attrs.dilation =
      builder.getDenseI64ArrayAttr({window.dilationY, window.dilationX});
  attrs.padding = builder.getDenseI64ArrayAttr(
      {padding.top, padding.left, padding.bottom, padding.right});
  attrs.upscale = UpscaleAttr::get(context, op.upscale);
  attrs.traversal = TraversalAttr::get(context, op.traversal);
  attrs.weights = getSpansAttr(context, op.weights);
  attrs.scales = getSpansAttr(context, op.scales);

  attrs.operand_scaling = ::getOperandScaling(context, op);
  attrs.operand_rounding = RoundingAttr::get(context, op.operandRounding);
  attrs.scale = op.ofmScale ? ScaleAttr::get(context, *op.ofmScale) : nullptr;
  attrs.rounding = RoundingAttr::get(context, op.rounding);
  attrs.activation = ActivationAttr::get(
      context, op.activationMin, op.activationMax, op.activation, op.tableSlot);
  attrs.block =
      BlockAttr::get(context, op.block, op.shram.inputEnd, op.shram.input2Start,
                     op.shram.accumulatorStart, op.shram.accumulator);
  attrs.blockdep = builder.getI32IntegerAttr(op.blockDependency);
}

void u55::setOperandScaling(KernelOperation &op, OperandScalingAttr scaling) {
  op.operandScaling = scaling.getMode();
  op.operandScale.multiplier = scaling.getFirst();
  if (op.operandScaling == hw::OperandScaling::Factors)
    op.factorB = scaling.getSecond();
  else
    op.operandScale.shift = scaling.getSecond();
}

KernelOperation KernelOp::getValue() {
  KernelOperation op;
  op.kind = getKind();
  op.ifm = getIfm().getValue();
  op.ofm = getOfm().getValue();
  if (FeatureMapAttr ifm2 = getIfm2Attr())
    op.ifm2 = ifm2.getValue();
  op.scalar = getScalar();
  op.reversed = getReversed();

  op.window = npu::getWindow(*this);
  op.padding = npu::getPadding(*this);
  op.upscale = getUpscale();
  op.traversal = getTraversal();
  op.weights = getSpans(getWeightsAttr());
  op.scales = getSpans(getScalesAttr());

  if (OperandScalingAttr scaling = getOperandScalingAttr())
    setOperandScaling(op, scaling);
  op.operandRounding = getOperandRounding();
  op.ofmScale = getScale();
  op.rounding = getRounding();
  ActivationAttr activation = getActivation();
  op.activation = activation.getFunction();
  op.activationMin = activation.getMin();
  op.activationMax = activation.getMax();
  op.tableSlot = activation.getSlot();
  op.int8TableIndex =
      op.activation == hw::Activation::Table && op.ofm.elementBytes == 4;

  BlockAttr block = getBlock();
  op.block = block.getShape();
  op.shram = {block.getInputEnd(), block.getInput2Start(),
              block.getAccumulatorStart(), block.getAccumulator()};
  op.blockDependency = getBlockdep();
  return op;
}

void KernelOp::setStreams(ArrayRef<hw::Span> weights,
                          ArrayRef<hw::Span> scales) {
  removeFilterAttr();
  removeStagedAttr();
  setWeightsAttr(getSpansAttr(getContext(), weights));
  setScalesAttr(getSpansAttr(getContext(), scales));
}

static bool isFilterFor(WeightsAttr filter, const WeightFormat &format) {
  const hw::Window &window = format.window;
  return filter.getShape().asArrayRef() ==
             ArrayRef({format.outputDepth, window.height, window.width,
                       format.inputDepth}) &&
         filter.getDilation().asArrayRef() ==
             ArrayRef({window.dilationY, window.dilationX}) &&
         filter.getDepthwise() == format.depthwise &&
         filter.getIfmBytes() == format.ifmBytes &&
         filter.getBlockDepth() ==
             std::min(format.blockDepth, format.outputDepth) &&
         filter.getTraversal() == format.traversal;
}

LogicalResult KernelOp::verifyOn(const hw::Target &target) {
  const auto *own = dyn_cast<U55Target>(&target);
  if (!own)
    return emitOpError("cannot run on ") << target.getName();
  if (isBinary(getKind()) != bool(getIfm2Attr()))
    return emitOpError("has 'ifm2' if and only if it is binary");
  KernelOperation operation = getValue();
  if (WeightsAttr filter = getFilterAttr()) {
    if (getWeightsAttr())
      return emitOpError("cannot have both a filter and weight streams");
    if (!hasWeights(getKind()) ||
        !isFilterFor(filter, getWeightFormat(operation)))
      return emitOpError(
          "has a filter for another kind, shape, block or traversal");
    // The target verifies the rest once the streams are known.
    return success();
  }
  if (getStagedAttr())
    return emitOpError("has no filter that could be staged");
  if (llvm::Error error = own->verify(operation))
    return emitOpError(llvm::toString(std::move(error)));
  return success();
}
