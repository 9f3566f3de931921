//===- Encoding.cpp - Weights and commands, in a U85's formats ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "Backend/U85/Dialect/U85Ops.h"
#include "Backend/U85/Model/Stream.h"
#include "Backend/U85/Model/Weights.h"
#include "Backend/U85/Simulator/U85Stream.h"
#include "Dialect/NPU/Weights.h"
#include "Tasks.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu::u85;
using ethosu::Copy;
using ethosu::Task;
namespace npu = ethosu::npu;

//===----------------------------------------------------------------------===//
// Weights
//===----------------------------------------------------------------------===//

llvm::Error U85Backend::verifyWeights(npu::WeightsAttr weights) const {
  auto hasDepth = [&](const Shape &microBlock) {
    return microBlock.depth == weights.getMicroBlockDepth();
  };
  unsigned bits = weights.getAccumulatorBits();
  DenseI64ArrayAttr stride = weights.getStride();
  if (llvm::none_of(getTarget(getSystem()).config.microBlocks, hasDepth) ||
      (bits != 32 && bits != 48) || !stride ||
      std::min(stride[0], stride[1]) < 1 ||
      std::max(stride[0], stride[1]) > getLimits().stride)
    return makeError("has weights for another NPU");
  return llvm::Error::success();
}

npu::EncodedWeights U85Backend::encodeWeights(npu::WeightsAttr weights) const {
  ArrayRef<int64_t> shape = weights.getShape(), stride = weights.getStride(),
                    dilation = weights.getDilation();
  KernelOperation op{.kind = weights.getDepthwise() ? OperationKind::Depthwise
                                                    : OperationKind::Conv,
                     .window = {shape[1], shape[2], stride[0], stride[1],
                                dilation[0], dilation[1]},
                     .traversal = weights.getTraversal(),
                     .accumulators = {weights.getAccumulatorBits()}};
  op.shape.depth = shape[0];
  op.ifm.shape.depth = shape[3];
  op.ifm.elementBytes = weights.getIfmBytes();
  op.block.depth = weights.getBlockDepth();
  op.microBlock.depth = weights.getMicroBlockDepth();

  npu::EncodedWeights encoded;
  encoded.scales = {encodeScales(op, npu::readChannelScales(weights))};
  // The standard decoders take any dense weights.
  if (weights.getData())
    encoded.weights = llvm::cantFail(
        u85::encodeWeights(WeightFormat::get(getTarget(getSystem()), op),
                           npu::readWeights(weights)));
  return encoded;
}

//===----------------------------------------------------------------------===//
// Commands
//===----------------------------------------------------------------------===//

std::unique_ptr<Task> U85Backend::readTask(Operation *op, const Task *) const {
  if (auto dma = dyn_cast<DmaOp>(op))
    return std::make_unique<IndexedCopyTask>(dma.getValue());
  Chain chain;
  do {
    chain.push_back(cast<KernelOp>(op).getValue());
    op = op->getNextNode();
  } while (chain.back().ofm.isChained() && isa_and_present<KernelOp>(op));
  return std::make_unique<ChainTask>(getTarget(getSystem()), std::move(chain));
}

static std::vector<Command> flatten(ArrayRef<ethosu::Command> commands) {
  std::vector<Command> own;
  own.reserve(commands.size());
  auto add = llvm::makeVisitor(
      [&](const std::unique_ptr<Task> &task) {
        if (task->isCopy())
          own.emplace_back(static_cast<IndexedCopyTask &>(*task).dma);
        else
          llvm::append_range(own, static_cast<ChainTask &>(*task).chain);
      },
      [&](const Copy &copy) {
        own.emplace_back(Dma::getPlain(copy.source, copy.destination));
      },
      [&](const auto &wait) { own.emplace_back(wait); });
  for (const ethosu::Command &command : commands)
    std::visit(add, command);
  return own;
}

/// IR can be stored or edited, so it may ask for what the passes never would.
llvm::Error
U85Backend::verifyCommands(ArrayRef<ethosu::Command> commands) const {
  CommandList stream{flatten(commands)};
  for (const Command &command : stream.commands) {
    const auto *kernels = std::get_if<KernelWait>(&command);
    const auto *copies = std::get_if<DmaWait>(&command);
    if ((kernels && kernels->count >= U85Target::kernelQueueDepth) ||
        (copies && copies->count >= U85Target::dmaQueueDepth))
      return makeError("has a wait that counts to the depth of its queue");
  }
  llvm::append_range(stream.positions, llvm::seq(stream.commands.size()));
  if (llvm::Error error = checkSequence(getTarget(getSystem()), stream))
    return error;
  return checkProvenGround(stream);
}

std::vector<uint32_t>
U85Backend::encodeCommands(ArrayRef<ethosu::Command> commands) const {
  return u85::encodeCommands(getTarget(getSystem()), flatten(commands));
}

llvm::Expected<std::vector<ethosu::Command>>
U85Backend::decodeCommands(ArrayRef<uint32_t> words) const {
  const U85Target &target = getTarget(getSystem());
  llvm::Expected<CommandList> stream = u85::decodeCommands(target, words);
  if (!stream)
    return stream.takeError();
  Checker check;
  std::vector<ethosu::Command> commands;
  auto add = llvm::makeVisitor(
      [&](const KernelOperation &op) {
        check.require(!op.ifm.hasThreeTiles && !op.ifm2.hasThreeTiles &&
                          !op.ofm.hasThreeTiles,
                      "the npu dialect has no feature maps of three tiles");
        commands.emplace_back(std::make_unique<ChainTask>(target, Chain{op}));
      },
      [&](const Dma &dma) {
        check.require(
            dma.rank == 1 || dma.isIndexed(),
            "the npu dialect has no copies with strides but no indices");
        if (dma.isIndexed())
          commands.emplace_back(std::make_unique<IndexedCopyTask>(dma));
        else
          commands.emplace_back(Copy{
              {dma.source.region, dma.source.offset, dma.length},
              {dma.destination.region, dma.destination.offset, dma.length}});
      },
      [&](const Branch &) {
        check.require(false, "the npu dialect has no branches");
      },
      [&](const auto &wait) { commands.emplace_back(wait); });
  for (const Command &command : stream->commands)
    std::visit(add, command);
  if (check.hasFailed())
    return check.getError();
  return commands;
}
