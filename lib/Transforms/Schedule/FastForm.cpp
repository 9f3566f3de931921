//===- FastForm.cpp - Forms that fill the MAC array better ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FastForm.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;

/// A rewrite must be expected to save this many cycles, since a further form
/// takes as long to plan as the first.
constexpr int64_t leastSaving = 1500;

//===----------------------------------------------------------------------===//
// Swapped axes
//===----------------------------------------------------------------------===//

/// The least cycles that `op` would save if its rows were its columns. A
/// micro-block that is partly filled takes as long as a full one.
static int64_t getSwapSaving(WindowOpInterface op, const Backend &backend) {
  hw::Shape unit = backend.getLimits().microBlock;
  hw::Shape shape = getFeatureMapShape(op->getResult(0));
  auto countBlocks = [&](int64_t height, int64_t width) {
    return llvm::divideCeilSigned(height, unit.height) *
           llvm::divideCeilSigned(width, unit.width) *
           llvm::divideCeilSigned(shape.depth, unit.depth);
  };
  WindowCall call(op);
  return (countBlocks(shape.height, shape.width) -
          countBlocks(shape.width, shape.height)) *
         backend.estimateMicroBlock(call.getNumTaps(), call.getFilterDepth(),
                                    getBits(call.input.value));
}

static Value swap(Emitter &emit, Value image) {
  return emit.transpose(image, {0, 2, 1, 3});
}

/// A pool of a whole image does not care which axis is which. So the layers
/// that lead to it may swap theirs, for the price of one transpose.
static Value swapAxes(PoolingOp pool, Emitter &emit, const Backend &backend) {
  ArrayRef<int64_t> shape = getShape(pool);
  if (shape[1] * shape[2] != 1)
    return {};
  SmallVector<WindowOpInterface> chain{pool};
  size_t bestLength = 0;
  int64_t saving = 0, best = leastSaving;
  for (Value input = pool.getIfm(); input.hasOneUse();) {
    auto producer = input.getDefiningOp<WindowOpInterface>();
    if (!producer)
      break;
    chain.push_back(producer);
    saving += getSwapSaving(producer, backend);
    input = producer->getOperand(0);
    // A copy takes about as long as a pointwise convolution of its pixels.
    hw::Shape copied = getFeatureMapShape(input),
              unit = backend.getLimits().microBlock;
    int64_t price = backend.estimateMicroBlock(1, 1, getBits(input));
    for (unsigned axis = 0; axis < 3; ++axis)
      price *= llvm::divideCeilSigned(copied[axis], unit[axis]);
    if (saving - price > best)
      std::tie(best, bestLength) = std::pair(saving - price, chain.size());
  }
  chain.truncate(bestLength);
  if (chain.empty())
    return {};

  Value value = swap(emit, chain.back()->getOperand(0));
  for (WindowOpInterface op : llvm::reverse(chain)) {
    WindowCall call(op);
    call.input.value = value;
    std::swap(call.axes[0], call.axes[1]);
    if (call.hasWeights())
      call.weights.value = swap(emit, call.weights.value);
    Emitter atLayer(emit.getBuilder(), op.getLoc());
    value = call.emit(atLayer);
  }
  return value;
}

//===----------------------------------------------------------------------===//
// Narrow dense layers
//===----------------------------------------------------------------------===//

/// The weights of a dense layer with few outputs are padded with zeros, which
/// take flash, and time to fetch. This has the idle lanes take the second half
/// of the input, as a second pixel, and adds the two halves' sums.
static Value foldDense(Conv2DOp op, Emitter &emit, const Backend &backend) {
  WindowCall call(op);
  const hw::Limits &limits = backend.getLimits();
  int64_t depth = call.getInputDepth(), outputs = call.getOutputDepth();
  // A zero takes about two bits, so about a cycle for each input is saved.
  if (!call.isPointwise() || getNumElements(op) != outputs ||
      2 * outputs > limits.microBlock.depth || depth < leastSaving ||
      depth % (2 * limits.brickDepth) != 0 || getBits(op.getIfm()) != 8 ||
      getBits(op) == 32 ||
      call.output.stage.activation != hw::Activation::None ||
      !llvm::all_of(
          call.channels,
          [](const hw::ChannelScale &channel) {
            return llvm::isInt<32>(channel.bias);
          }))
    return {};

  // Filter `half * outputs + n` has one half of the weights of output `n`.
  Value sums = emit.conv(
      call.input.with(emit.reshape(call.input.value, {1, 1, 2, depth / 2})),
      call.weights.with(
          emit.reshape(emit.transpose(emit.reshape(call.weights.value,
                                                   {outputs, 2, depth / 2}),
                                      {1, 0, 2}),
                       {2 * outputs, 1, 1, depth / 2})),
      {}, hw::ChannelScale(), Output::getPlain(32));
  auto getHalf = [&](int64_t half) {
    return emit.slice(sums, {0, 0, half, half * outputs}, {1, 1, 1, outputs});
  };
  return decompose::emitRescale(
      emit, combine(emit, BinaryKind::Add, getHalf(0), getHalf(1)),
      call.channels, call.output);
}

bool ethosu::fillMacArray(Block &body, const Backend &backend) {
  bool changed = false;
  for (auto op : llvm::to_vector(body.getOps<WindowOpInterface>())) {
    OpBuilder builder(op);
    Emitter emit(builder, op.getLoc());
    Value replacement;
    if (auto pool = dyn_cast<PoolingOp>(*op))
      replacement = swapAxes(pool, emit, backend);
    else if (auto convolution = dyn_cast<Conv2DOp>(*op))
      replacement = foldDense(convolution, emit, backend);
    if (replacement)
      op->getResult(0).replaceAllUsesWith(replacement);
    changed |= bool(replacement);
  }
  return changed;
}
