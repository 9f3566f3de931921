//===- Selection.cpp - From native ops to the kernels of a U85 ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Selection.h"
#include "Backend/U85/Model/BlockRules.h"
#include "Backend/U85/Simulator/Kernels.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/NPU/Weights.h"
#include "Forms.h"
#include "Operations.h"
#include "Tasks.h"

using namespace mlir;
using namespace ethosu;
using u85::KernelOperation;
using u85::OperationKind;
using u85::Prototype;
using u85::U85Selector;
using Selection = KernelSelector::Selection;

static bool commutes(OperationKind kind) {
  using enum OperationKind;
  return llvm::is_contained({Mul, Add, Min, Max, Equal, NotEqual, And, Or, Xor},
                            kind);
}

/// A stripe has to be cut where a rolling buffer wraps in IFM2, so that had
/// better be the operand which cannot be one.
static void orderOperands(u85::SelectedOperation &selected, Value chained) {
  auto mayWrap = [&](OpOperand *input) {
    return input && input->get() != chained && !ConstantView::get(input->get());
  };
  auto &[kernel, inputs] = selected;
  if (!commutes(kernel.kind) || mayWrap(inputs[0]) || !mayWrap(inputs[1]))
    return;
  std::swap(inputs[0], inputs[1]);
  std::swap(kernel.ifm, kernel.ifm2);
  std::swap(kernel.ifmScale, kernel.ifm2Scale);
}

/// Appends the operation of `op` to the chain. `chained` is the result of the
/// op before it, if there is one.
static void addToChain(Prototype &prototype, Selection &selection,
                       ComputeOpInterface op, Value chained) {
  u85::SelectedOperation selected = u85::selectOperation(op);
  orderOperands(selected, chained);
  KernelOperation &kernel = selected.operation;
  for (auto [input, operand] : llvm::zip_equal(
           selected.inputs, std::array{&kernel.ifm, &kernel.ifm2})) {
    if (!input)
      continue;
    if (input->get() == chained) {
      u85::Operand &source = prototype.chain.back().ofm;
      source.storage = operand->storage = u85::Storage::Chained;
      source.buffer = operand->buffer = prototype.chain.size() - 1;
      kernel.accumulators.bits = prototype.chain.front().accumulators.bits;
    } else if (u85::isScalar(*input)) {
      operand->storage = u85::Storage::None;
      kernel.scalar =
          *ConstantView::get(input->get())->getSplat(!operand->isSigned);
    } else {
      selection.inputs.push_back(input);
      prototype.hasSideInputs |= chained && !ConstantView::get(input->get());
    }
  }
  prototype.chain.push_back(std::move(kernel));
}

/// Of the settings that give the same results, takes those of Arm's compiler.
static void preferArmsSpelling(u85::KernelOperation &kernel) {
  using u85::OperationKind, u85::RoundingMode;
  // A scale with a short shift rounds only once, whatever its headroom.
  constexpr uint32_t usualHeadroom = 20;
  for (u85::RoundedScale *input : {&kernel.ifmScale, &kernel.ifm2Scale})
    if (kernel.ifm.elementBytes == 1 && !kernel.ifm.isSigned &&
        hw::Scale(*input) != hw::Scale() &&
        input->shift <= 31 - usualHeadroom && input->headroom <= usualHeadroom)
      *input = {*input, RoundingMode::Double, usualHeadroom};
  if (kernel.kind == OperationKind::Add &&
      kernel.table == u85::TableKind::Int8ToInt32 &&
      kernel.ifm2.storage == u85::Storage::None &&
      kernel.scalar == kernel.ifm2.zeroPoint)
    kernel.kind = OperationKind::Sub;
  u85::RoundedScale &scale = kernel.ofmScale;
  if (scale.rounding != RoundingMode::Natural)
    return;
  // The two ways to round differ only for a shift of over 31.
  if (u85::isElementwise(kernel.kind) && kernel.kind != OperationKind::Shr &&
      scale.shift <= 31)
    scale.rounding = RoundingMode::Double;
  // A nearest neighbour has no fraction to round.
  if (kernel.kind == OperationKind::ResizeNearest && scale.shift == 16)
    scale.rounding = RoundingMode::Symmetric;
}

Selection U85Selector::select(ArrayRef<ComputeOpInterface> chain) {
  ComputeOpInterface head = chain.front();
  Prototype prototype;
  Selection selection;
  SmallVector<std::vector<uint8_t>, 1> tables;
  Value chained;
  for (ComputeOpInterface op :
       isa<RowGatherOp>(head) ? chain.drop_front() : chain) {
    addToChain(prototype, selection, op,
               std::exchange(chained, op->getResult(0)));
    if (!backend.allowsExtensions())
      preferArmsSpelling(prototype.chain.back());
    auto lookup = dyn_cast<LookupOp>(*op);
    if (DenseIntElementsAttr table =
            lookup ? lookup.getTable() : op.getOutput().table)
      tables.push_back(getTableBytes(table));
    else if (TableKind kind = prototype.chain.back().table;
             kind != TableKind::None)
      tables.push_back(getBuiltInTable(kind));
  }

  if (isa<RowGatherOp, RowScatterOp>(head)) {
    prototype.kind = isa<RowGatherOp>(head) ? Prototype::Kind::Gather
                                            : Prototype::Kind::Scatter;
    selection.inputs =
        llvm::to_vector<3>(llvm::make_pointer_range(head->getOpOperands()));
  } else if (auto identity = dyn_cast<IdentityOp>(*head);
             identity && chain.size() == 1) {
    prototype.kind =
        identity.isCopy() ? Prototype::Kind::Copy : Prototype::Kind::Identity;
    // A copy does not care what the bits mean.
    if (KernelOperation &copy = prototype.chain.front();
        getBits(identity) == 64) {
      selection.lanes = 2;
      copy.ifm.elementBytes = copy.ifm2.elementBytes = copy.ofm.elementBytes =
          4;
    }
  }
  prototype.hasScaleStream = isa<ConvolutionOpInterface, RescaleOp>(*head);
  selection.kernel = add(prototype);
  remember(head, tables);
  return selection;
}

npu::WeightsAttr
U85Selector::getWeights(const cascader::WeightSlice &slice) const {
  auto [block, traversal, microBlock] = slice.configuration;
  return npu::getWeights(
      cast<ScaledOpInterface>(*getOp(slice.kernel)), slice.channels,
      {block.depth, traversal, microBlock.depth,
       getPrototype(slice.kernel).chain.front().accumulators.bits});
}

Streams U85Selector::splitStreams(const cascader::WeightSlice &slice,
                                  cascader::EncodedSize size) const {
  auto getSpan = [](int64_t bytes) {
    return Span{.length = roundUp(std::max<int64_t>(bytes, 1),
                                  U85Target::streamAlignment)};
  };
  Streams streams;
  streams.scales = {getSpan(std::max(
      size.scales, slice.channels.size() * U85Target::scaleRecordBytes))};
  if (hasWeightStream(getPrototype(slice.kernel).chain.front().kind))
    streams.weights.assign(target.config.decoders,
                           getSpan(size.weights / target.config.decoders));
  return streams;
}

int64_t U85Selector::countRowsAtOnce(cascader::KernelId kernel,
                                     const cascader::Operands &operands) const {
  const Prototype &prototype = getPrototype(kernel);
  int64_t rows = operands.output.shape.height;
  auto stopAtWrap = [&](const FeatureMap &map) {
    if (map.height0 < map.shape.height)
      rows = std::min(rows, map.height0);
  };
  // A copy has no tiles.
  if (prototype.kind == Prototype::Kind::Gather ||
      prototype.kind == Prototype::Kind::Scatter) {
    llvm::for_each(operands.inputs, stopAtWrap);
    stopAtWrap(operands.output);
    return std::min(rows, Dma::mostRuns);
  }
  // Arm's compiler gives a product one row, and IFM2 one tile.
  if (prototype.chain.front().kind == OperationKind::MatMul)
    return 1;
  if (llvm::any_of(operands.inputs, [](const FeatureMap &map) {
        return map.height0 < map.shape.height;
      }))
    for (const KernelOperation &op : getChain(kernel, operands))
      if (op.readsIfm2() && op.ifm2.isInMemory())
        stopAtWrap(op.ifm2);
  return rows;
}

llvm::Expected<SmallVector<std::unique_ptr<Task>, 1>>
U85Selector::createTasks(const Stripe &stripe) const {
  SmallVector<std::unique_ptr<Task>, 1> tasks;
  if (Chain chain = getChain(stripe.kernel, stripe.operands); !chain.empty()) {
    configure(chain, stripe.configuration);
    const Span *table = stripe.tables.begin();
    for (KernelOperation &op : chain) {
      if (llvm::Error error = checkBlock(target, op))
        return error;
      if (op.table != TableKind::None)
        op.tableSlot = table++->offset / op.getTableSpan().length;
    }
    tasks.push_back(std::make_unique<ChainTask>(target, std::move(chain)));
  }
  if (std::optional<Dma> dma = getIndexedCopy(stripe.kernel, stripe.operands))
    tasks.push_back(std::make_unique<IndexedCopyTask>(*dma));
  return tasks;
}
