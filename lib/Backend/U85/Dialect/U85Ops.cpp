//===- U85Ops.cpp - Between the ops and the commands of a U85 -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U85Ops.h"
#include "Backend/U85/Model/Verify.h"

using namespace mlir;
using namespace ethosu::u85;
using Start = Accumulators::Start;
namespace npu = ethosu::npu;

RoundedScaleAttr ethosu::u85::getScaleAttr(MLIRContext *context,
                                           const RoundedScale &scale) {
  return RoundedScaleAttr::get(context, scale.multiplier, scale.shift,
                               scale.rounding, scale.headroom);
}

static OperandAttr getOperandAttr(MLIRContext *context,
                                  const Operand &operand) {
  FeatureMap map = operand;
  if (!operand.isInMemory())
    map = {.shape = map.shape,
           .elementBytes = map.elementBytes,
           .isSigned = map.isSigned,
           .zeroPoint = map.zeroPoint,
           .region = operand.buffer,
           .width0 = map.shape.width,
           .height0 = map.shape.height};
  return OperandAttr::get(context, npu::FeatureMapAttr::get(context, map),
                          operand.storage);
}

static Operand readOperand(OperandAttr attr) {
  Operand operand{attr.getMap().getValue(), attr.getStorage()};
  if (operand.isChained())
    operand.buffer = std::exchange(operand.region, 0);
  return operand;
}

static LogicalResult report(Operation *op, llvm::Error error) {
  if (error)
    return op->emitOpError(llvm::toString(std::move(error)));
  return success();
}

//===----------------------------------------------------------------------===//
// Kernel operations
//===----------------------------------------------------------------------===//

void KernelOp::build(OpBuilder &builder, OperationState &state,
                     const KernelOperation &op) {
  MLIRContext *context = builder.getContext();
  Properties &attrs = state.getOrAddProperties<Properties>();
  attrs.kind = OperationKindAttr::get(context, op.kind);
  attrs.ifm = getOperandAttr(context, op.ifm);
  attrs.ifm2 = op.readsIfm2() ? getOperandAttr(context, op.ifm2) : nullptr;
  attrs.scalar = builder.getSI32IntegerAttr(op.scalar);
  attrs.ofm = getOperandAttr(context, op.ofm);
  attrs.order =
      builder.getDenseI64ArrayAttr(llvm::to_vector_of<int64_t>(op.axisOrder));
  attrs.reversed =
      op.reversedAxis ? builder.getI32IntegerAttr(*op.reversedAxis) : nullptr;

  const Window &window = op.window;
  auto [top, left, bottom, right] = op.padding;
  attrs.window = builder.getDenseI64ArrayAttr({window.height, window.width});
  attrs.stride = builder.getDenseI64ArrayAttr({window.strideY, window.strideX});
  attrs.dilation =
      builder.getDenseI64ArrayAttr({window.dilationY, window.dilationX});
  attrs.padding = builder.getDenseI64ArrayAttr({top, left, bottom, right});
  attrs.upscale = UpscaleAttr::get(context, op.upscale);
  if (auto [y, x] = op.sampling; isResize(op.kind))
    attrs.sampling = builder.getDenseI64ArrayAttr(
        {y.divisor, y.step, y.offset, x.divisor, x.step, x.offset});

  attrs.traversal = npu::TraversalAttr::get(context, op.traversal);
  attrs.weights = npu::getSpansAttr(context, op.weights);
  attrs.fast = op.hasFastWeights ? builder.getUnitAttr() : nullptr;
  attrs.sparse = op.hasSparseWeights ? builder.getUnitAttr() : nullptr;
  attrs.scales = op.scales ? npu::SpanAttr::get(context, *op.scales) : nullptr;
  attrs.ifm_scale = u85::getScaleAttr(context, op.ifmScale);
  attrs.ifm2_scale = u85::getScaleAttr(context, op.ifm2Scale);
  attrs.scale = u85::getScaleAttr(context, op.ofmScale);

  auto [bits, start, areWithheld] = op.accumulators;
  attrs.accumulators = AccumulatorsAttr::get(
      context, bits, start == Start::Keep, start == Start::Load, areWithheld);
  auto getLimit = [&](int32_t limit) {
    return op.isClamped ? std::optional(limit) : std::nullopt;
  };
  attrs.activation =
      ActivationAttr::get(context, getLimit(op.activationMin),
                          getLimit(op.activationMax), op.table, op.tableSlot);
  attrs.block = BlockAttr::get(context, op.block, op.microBlock);
  attrs.blockdep = builder.getI32IntegerAttr(op.blockDependency);
}

KernelOperation KernelOp::getValue() {
  KernelOperation op{.kind = getKind(), .ifm = readOperand(getIfm())};
  if (OperandAttr ifm2 = getIfm2Attr())
    op.ifm2 = readOperand(ifm2);
  op.scalar = getScalar();
  op.ofm = readOperand(getOfm());
  for (auto [place, axis] : llvm::enumerate(getOrder())) {
    op.axisOrder[place] = axis;
    op.shape[axis] = op.ofm.shape[place];
  }
  op.reversedAxis = getReversed();

  op.window = npu::getWindow(*this);
  op.padding = npu::getPadding(*this);
  op.upscale = getUpscale();
  if (DenseI64ArrayAttr all = getSamplingAttr())
    op.sampling = {{{all[0], all[1], all[2]}, {all[3], all[4], all[5]}}};

  op.traversal = getTraversal();
  op.weights = npu::getSpans(getWeightsAttr());
  op.hasFastWeights = getFast();
  op.hasSparseWeights = getSparse();
  if (npu::SpanAttr scales = getScalesAttr())
    op.scales = scales.getValue();
  op.ifmScale = getIfmScale();
  op.ifm2Scale = getIfm2Scale();
  op.ofmScale = getScale();

  AccumulatorsAttr sums = getAccumulators();
  op.accumulators = {sums.getBits(),
                     sums.getKept()     ? Start::Keep
                     : sums.getLoaded() ? Start::Load
                                        : Start::Reset,
                     sums.getWithheld()};
  ActivationAttr activation = getActivation();
  op.isClamped = activation.getMin().has_value();
  op.activationMin = activation.getMin().value_or(0);
  op.activationMax = activation.getMax().value_or(0);
  op.table = activation.getTable();
  op.tableSlot = activation.getSlot();
  op.block = getBlock().getShape();
  op.microBlock = getBlock().getMicroBlock();
  op.blockDependency = getBlockdep();
  return op;
}

void KernelOp::setStreams(ArrayRef<Span> weights, ArrayRef<Span> scales) {
  removeFilterAttr();
  removeStagedAttr();
  setWeightsAttr(npu::getSpansAttr(getContext(), weights));
  setScalesAttr(npu::SpanAttr::get(getContext(), scales.front()));
}

static bool isFilterFor(npu::WeightsAttr filter, const KernelOperation &op) {
  const Window &window = op.window;
  if (filter.getShape()[0] != op.shape.depth ||
      filter.getMicroBlockDepth() != op.microBlock.depth ||
      filter.getAccumulatorBits() != op.accumulators.bits ||
      bool(filter.getData()) != hasWeightStream(op.kind))
    return false;
  bool isDepthwise = op.kind == OperationKind::Depthwise;
  return !filter.getData() ||
         (filter.getShape().asArrayRef().drop_front() ==
              ArrayRef({window.height, window.width,
                        isDepthwise ? 1 : op.ifm.shape.depth}) &&
          filter.getDilation().asArrayRef() ==
              ArrayRef({window.dilationY, window.dilationX}) &&
          filter.getStride() &&
          filter.getStride().asArrayRef() ==
              ArrayRef({window.strideY, window.strideX}) &&
          filter.getDepthwise() == isDepthwise &&
          filter.getIfmBytes() == op.ifm.elementBytes &&
          filter.getBlockDepth() == std::min(op.block.depth, op.shape.depth) &&
          filter.getTraversal() == op.traversal && !op.hasFastWeights &&
          !op.hasSparseWeights);
}

LogicalResult KernelOp::verifyOn(const Target &target) {
  const auto *u85 = dyn_cast<U85Target>(&target);
  if (!u85)
    return emitOpError("cannot run on ") << target.getName();
  if (!std::ranges::is_permutation(getOrder(), naturalOrder))
    return emitOpError("needs an order of the axes 0, 1 and 2");
  if (getActivation().getMin().has_value() !=
      getActivation().getMax().has_value())
    return emitOpError("needs both 'min' and 'max', or neither");
  KernelOperation op = getValue();
  if (op.readsIfm2() != bool(getIfm2Attr()))
    return emitOpError("has 'ifm2' if and only if it reads it");
  if (npu::WeightsAttr filter = getFilterAttr()) {
    if (getWeightsAttr() || getScalesAttr())
      return emitOpError("cannot have both a filter and streams");
    // The target verifies the rest once the streams are known.
    if (!isFilterFor(filter, op))
      return emitOpError(
          "has a filter for another kind, shape, block or traversal");
    return success();
  }
  if (getStagedAttr())
    return emitOpError("has no filter that could be staged");
  size_t numStreams = !hasWeightStream(op.kind) ? 0
                      : op.hasFastWeights       ? 1
                                                : u85->config.decoders;
  if (op.weights.size() != numStreams)
    return emitOpError("needs ") << numStreams << " streams of weights";
  return report(*this, u85::verify(*u85, op));
}

//===----------------------------------------------------------------------===//
// Indexed copies
//===----------------------------------------------------------------------===//

void DmaOp::build(OpBuilder &builder, OperationState &state, const Dma &dma) {
  auto getSide = [&](const Dma::Side &side) {
    return builder.getAttr<SideAttr>(side.region, side.offset, side.runStride,
                                     side.planeStride, side.isIndexed);
  };
  int64_t sizes[] = {dma.numPlanes, dma.numRuns, dma.length};
  auto [region, offset, largest, planeGap] = dma.indices;
  build(builder, state, ArrayRef(sizes).take_back(dma.rank),
        getSide(dma.source), getSide(dma.destination),
        builder.getAttr<IndicesAttr>(region, offset, largest, planeGap));
}

Dma DmaOp::getValue() {
  auto readSide = [](SideAttr side) {
    return Dma::Side{side.getRegion(), side.getOffset(), side.getRunStride(),
                     side.getPlaneStride(), side.getIndexed()};
  };
  SmallVector<int64_t, 3> sizes(3 - getSizes().size(), 1);
  llvm::append_range(sizes, getSizes());
  IndicesAttr indices = getIndices();
  return {readSide(getSource()),
          readSide(getDestination()),
          sizes[2],
          unsigned(getSizes().size()),
          sizes[1],
          sizes[0],
          {indices.getRegion(), indices.getOffset(), indices.getLargest(),
           indices.getPlaneGap()}};
}

LogicalResult DmaOp::verifyOn(const Target &target) {
  if (!isa<U85Target>(target))
    return emitOpError("cannot run on ") << target.getName();
  if (getSizes().empty() || getSizes().size() > 3)
    return emitOpError("needs one, two or three sizes");
  Dma dma = getValue();
  if (!dma.isIndexed())
    return emitOpError("needs a side that is indexed");
  return report(*this, u85::verify(dma));
}
