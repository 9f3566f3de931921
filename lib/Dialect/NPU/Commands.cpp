//===- Commands.cpp - Between ops and the hardware's commands -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Simulator/ProvenGround.h"
#include "NPUOps.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

static ArrayAttr getSpansAttr(MLIRContext *context, ArrayRef<hw::Span> spans) {
  if (spans.empty())
    return nullptr;
  return ArrayAttr::get(
      context, llvm::map_to_vector(spans, [&](hw::Span span) -> Attribute {
        return SpanAttr::get(context, span);
      }));
}

static SmallVector<hw::Span, 2> getSpans(ArrayAttr spans) {
  if (!spans)
    return {};
  return llvm::map_to_vector<2>(spans.getAsRange<SpanAttr>(),
                                [](SpanAttr span) { return span.getValue(); });
}

static OperandScalingAttr getOperandScaling(MLIRContext *context,
                                            const u55::KernelOperation &op) {
  auto [first, shift] = op.operandScale;
  if (op.operandScaling != hw::OperandScaling::Factors)
    return OperandScalingAttr::get(context, op.operandScaling, first, shift);
  if (first == 1 && op.factorB == 1)
    return nullptr;
  return OperandScalingAttr::get(context, op.operandScaling, first, op.factorB);
}

void KernelOp::build(OpBuilder &builder, OperationState &state,
                     const u55::KernelOperation &op) {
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

void npu::setOperandScaling(u55::KernelOperation &op,
                            OperandScalingAttr scaling) {
  op.operandScaling = scaling.getMode();
  op.operandScale.multiplier = scaling.getFirst();
  if (op.operandScaling == hw::OperandScaling::Factors)
    op.factorB = scaling.getSecond();
  else
    op.operandScale.shift = scaling.getSecond();
}

u55::KernelOperation KernelOp::getValue() {
  u55::KernelOperation op;
  op.kind = getKind();
  op.ifm = getIfm().getValue();
  op.ofm = getOfm().getValue();
  if (FeatureMapAttr ifm2 = getIfm2Attr())
    op.ifm2 = ifm2.getValue();
  op.scalar = getScalar();
  op.reversed = getReversed();

  op.window = {getWindow()[0], getWindow()[1],   getStride()[0],
               getStride()[1], getDilation()[0], getDilation()[1]};
  ArrayRef<int64_t> padding = getPadding();
  op.padding = {padding[0], padding[1], padding[2], padding[3]};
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

Operation *npu::createCommand(OpBuilder &builder, Location loc,
                              const u55::Command &command) {
  return std::visit(llvm::makeVisitor(
                        [&](const u55::KernelOperation &op) -> Operation * {
                          return KernelOp::create(builder, loc, op);
                        },
                        [&](const u55::Dma &dma) -> Operation * {
                          return DmaOp::create(
                              builder, loc,
                              builder.getAttr<SpanAttr>(dma.source),
                              builder.getAttr<SpanAttr>(dma.destination));
                        },
                        [&](u55::KernelWait wait) -> Operation * {
                          return KernelWaitOp::create(builder, loc, wait.count);
                        },
                        [&](u55::DmaWait wait) -> Operation * {
                          return DmaWaitOp::create(builder, loc, wait.count);
                        }),
                    command);
}

/// IR can be stored or edited, so it may ask for what the passes never would. A
/// BLOCKDEP can be lowered here, but other arithmetic takes another plan.
static FailureOr<u55::KernelOperation>
getProvenOperation(KernelOp op,
                   const std::optional<u55::KernelOperation> &previous) {
  u55::KernelOperation operation = op.getValue();
  if (llvm::Error error = u55::checkProvenArithmetic(operation))
    return op.emitOpError("is not known to work on an NPU (")
           << llvm::toString(std::move(error))
           << "); give ethosu-compile the model, or its IR from before "
              "--ethosu-to-npu";
  if (previous &&
      llvm::errorToBool(u55::checkProvenOverlap(*previous, operation)))
    operation.blockDependency = 0;
  return operation;
}

FailureOr<std::vector<u55::Command>> npu::getCommands(ProgramOp program) {
  std::vector<u55::Command> commands;
  std::optional<u55::KernelOperation> previous;
  for (Operation &op : *program.getBody()) {
    auto kernel = dyn_cast<KernelOp>(op);
    auto dma = dyn_cast<DmaOp>(op);
    if ((kernel && kernel.getFilterAttr()) ||
        (dma && isa<WeightsAttr>(dma.getSource())))
      return op.emitOpError(
          "has weights that --npu-encode-weights must encode");
    if (kernel) {
      previous = getProvenOperation(kernel, previous);
      if (!previous)
        return failure();
      commands.emplace_back(*previous);
    } else if (dma) {
      commands.emplace_back(u55::Dma{cast<SpanAttr>(dma.getSource()).getValue(),
                                     dma.getDestination().getValue()});
    } else if (auto wait = dyn_cast<KernelWaitOp>(op)) {
      commands.emplace_back(u55::KernelWait{wait.getCount()});
    } else {
      commands.emplace_back(u55::DmaWait{cast<DmaWaitOp>(op).getCount()});
    }
  }
  return commands;
}
