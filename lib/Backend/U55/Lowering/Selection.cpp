//===- Selection.cpp - The kernel operation for a compute op --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Selection.h"
#include "Backend/U55/Dialect/U55Ops.h"
#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/RowOps.h"
#include "Dialect/NPU/Weights.h"
#include "ProvenForms.h"
#include "Tasks.h"
#include "Transforms/Utils/WindowCall.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;
using Kind = OperationKind;
using Selection = KernelSelector::Selection;

static void setInput(hw::FeatureMap &map, ComputeOpInterface op,
                     unsigned input) {
  InputAttr format = op.getInputFormat(input);
  map.elementBytes = getBits(op->getOperand(input)) / 8;
  map.isSigned = !format.getIsUnsigned();
  map.zeroPoint = format.getZeroPoint();
}

static void setOutput(KernelOperation &kernel, const OutputStage &stage,
                      unsigned bits) {
  kernel.ofm.elementBytes = bits / 8;
  kernel.ofm.isSigned = !stage.isUnsigned;
  kernel.ofm.zeroPoint = stage.zeroPoint;
  kernel.rounding = stage.rounding;
  kernel.activation = stage.activation;
  kernel.int8TableIndex = stage.table && bits == 32;
  // A 32-bit result is not clamped, and the registers have only 16 bits.
  IntRange clamp = stage.getClamp(stage.table ? bits : std::min(bits, 16u));
  kernel.activationMin = clamp.min;
  kernel.activationMax = clamp.max;
}

static void setPooling(Prototype &prototype, PoolingOp op) {
  KernelOperation &kernel = prototype.operation;
  kernel.kind = op.getKind() == PoolingKind::Max          ? Kind::MaxPool
                : op.getKind() == PoolingKind::ChannelSum ? Kind::ReduceSum
                                                          : Kind::AveragePool;
  kernel.ofmScale = op.getScale();
  if (op.getKind() == PoolingKind::Average) {
    kernel.rounding = hw::Rounding::Natural;
    prototype.unpaddedScale =
        getAwayScale(kernel.window.height * kernel.window.width);
  }
}

static Kind getKind(BinaryKind kind) {
  return *symbolizeOperationKind(stringifyBinaryKind(kind));
}
static Kind getKind(UnaryKind kind) {
  return *symbolizeOperationKind(stringifyUnaryKind(kind));
}

static void setBinary(KernelOperation &kernel, Selection &selection,
                      BinaryElementwiseOp op) {
  kernel.kind = getKind(op.getKind());
  if (llvm::is_contained({Kind::Add, Kind::Sub, Kind::Mul}, kernel.kind))
    kernel.ofmScale = op.getScale();
  if (OperandScalingAttr scaling = op.getOperandScalingAttr())
    setOperandScaling(kernel, scaling);

  // Only IFM2 can broadcast.
  kernel.reversed = getShape(op.getLhs()) != getShape(op.getOfm());
  unsigned second = !kernel.reversed;
  // Nothing shows which factor a reversed operand gets, but an addition can
  // swap its factors instead.
  if (kernel.reversed && kernel.kind == Kind::Add && hasUnequalFactors(op)) {
    kernel.reversed = false;
    std::swap(kernel.operandScale.multiplier, kernel.factorB);
  }
  selection.inputs = {&op->getOpOperand(1 - second)};
  setInput(kernel.ifm, op, 1 - second);
  setInput(kernel.ifm2, op, second);
  if (auto constant = ConstantView::get(op.getOperand(second));
      constant && kernel.ifm2.elementBytes < 4)
    kernel.scalar = constant->getSplat(!kernel.ifm2.isSigned);
  if (!kernel.scalar)
    selection.inputs.push_back(&op->getOpOperand(second));
}

static void setIdentity(KernelOperation &kernel, Selection &selection,
                        IdentityOp op) {
  kernel.kind = Kind::AveragePool;
  kernel.ofmScale = op.getScale();
  // A pool takes at most 16 bits, and a copy does not care what they mean.
  if (unsigned bits = getBits(op.getIfm()); bits > 16 && op.isCopy()) {
    selection.lanes = bits / 16;
    kernel.ifm.elementBytes = kernel.ofm.elementBytes = 2;
  }
}

static void setStreams(Prototype &prototype, Selection &selection,
                       EncodedConv2DOp op) {
  Streams streams;
  for (auto [index, length] : llvm::enumerate(op.getLengths()))
    (index % 2 ? streams.weights : streams.scales)
        .push_back({.length = length});
  streams.pack({});
  prototype.operation.kind = op.getDepthwise() ? Kind::Depthwise : Kind::Conv;
  prototype.operation.weights = streams.weights;
  prototype.operation.scales = streams.scales;
  prototype.readsStreams = true;
  selection.inputs.push_back(&op.getStreamsMutable());
}

/// Of the settings that give the same results, takes those of Arm's compiler.
static void preferArmsSpelling(KernelOperation &kernel) {
  // The two ways to round differ only for a shift of over 31.
  if (u55::isElementwise(kernel.kind) && kernel.kind != Kind::Shr &&
      kernel.rounding == hw::Rounding::Natural &&
      kernel.ofmScale.value_or(hw::Scale()).shift <= 31)
    kernel.rounding = hw::Rounding::TFL;
}

Selection U55Selector::select(ArrayRef<ComputeOpInterface> chain) {
  ComputeOpInterface op = chain.front();
  Prototype prototype;
  Selection selection{.inputs = {&op->getOpOperand(0)}};
  KernelOperation &kernel = prototype.operation;
  setInput(kernel.ifm, op, 0);
  setOutput(kernel, op.getOutput(), getBits(op->getResult(0)));
  if (auto windowed = dyn_cast<WindowOpInterface>(*op)) {
    kernel.window = windowed.getWindow();
    kernel.upscale = windowed.getUpscale();
  }
  TypeSwitch<Operation *>(op)
      .Case([&](Conv2DOp) { kernel.kind = Kind::Conv; })
      .Case([&](DepthwiseConv2DOp) { kernel.kind = Kind::Depthwise; })
      .Case(
          [&](EncodedConv2DOp conv) { setStreams(prototype, selection, conv); })
      .Case([&](PoolingOp pool) { setPooling(prototype, pool); })
      .Case([&](BinaryElementwiseOp binary) {
        setBinary(kernel, selection, binary);
      })
      .Case([&](IdentityOp identity) {
        setIdentity(kernel, selection, identity);
      })
      .Case([&](UnaryElementwiseOp unary) {
        kernel.kind = getKind(unary.getKind());
        if (kernel.kind != Kind::Clz)
          kernel.ofmScale = unary.getScale();
      });
  if (!backend.allowsExtensions())
    preferArmsSpelling(kernel);
  selection.kernel = add(prototype);
  SmallVector<std::vector<uint8_t>, 1> tables;
  if (DenseIntElementsAttr table = op.getOutput().table)
    tables.push_back(getTableBytes(table));
  remember(op, tables);
  return selection;
}

npu::WeightsAttr
U55Selector::getWeights(const cascader::WeightSlice &slice) const {
  return npu::getWeights(
      cast<ScaledOpInterface>(*getOp(slice.kernel)), slice.channels,
      {slice.configuration.block.depth, slice.configuration.traversal});
}

Streams U55Selector::splitStreams(const cascader::WeightSlice &slice,
                                  cascader::EncodedSize size) const {
  int64_t cores =
      std::min<int64_t>(target.getNumCores(), slice.channels.size());
  Streams streams;
  for (int64_t core = 0; core < target.getNumCores(); ++core) {
    auto getShare = [&](int64_t bytes) {
      return Span{.length = core < cores ? roundUp(bytes / cores,
                                                   U55Target::streamAlignment)
                                         : 0};
    };
    streams.weights.push_back(getShare(size.weights));
    streams.scales.push_back(getShare(size.scales));
  }
  return streams;
}

llvm::Expected<SmallVector<std::unique_ptr<Task>, 1>>
U55Selector::createTasks(const Stripe &stripe) const {
  KernelOperation op = getOperation(stripe.kernel, stripe.operands);
  op.block = stripe.configuration.block;
  op.traversal = stripe.configuration.traversal;
  TableMemory memory = target.getTableMemory();
  for (const Span &table : stripe.tables)
    op.tableSlot = (table.offset - memory.offset) / memory.slotBytes;
  if (llvm::Error error = target.layOutShram(op).moveInto(op.shram))
    return error;
  SmallVector<std::unique_ptr<Task>, 1> tasks;
  tasks.push_back(std::make_unique<KernelTask>(target, std::move(op)));
  return tasks;
}
