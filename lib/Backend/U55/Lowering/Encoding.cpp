//===- Encoding.cpp - Weights and commands, in a U55's formats ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Dialect/U55Ops.h"
#include "Backend/U55/Simulator/ProvenGround.h"
#include "Dialect/NPU/Weights.h"
#include "Tasks.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;

llvm::Error U55Backend::verifyWeights(npu::WeightsAttr weights) const {
  if (!weights.getData() || weights.getMicroBlockDepth())
    return llvm::createStringError("has weights for another NPU");
  return llvm::Error::success();
}

npu::EncodedWeights U55Backend::encodeWeights(npu::WeightsAttr weights) const {
  ArrayRef<int64_t> shape = weights.getShape(),
                    dilation = weights.getDilation();
  WeightFormat format{weights.getDepthwise(),
                      shape[0],
                      shape[3],
                      {shape[1], shape[2], 1, 1, dilation[0], dilation[1]},
                      weights.getIfmBytes(),
                      weights.getBlockDepth(),
                      weights.getTraversal()};
  const U55Target &target = getTarget(getSystem());
  return {target.encodeWeights(format, npu::readWeights(weights)),
          target.encodeScales(npu::readChannelScales(weights))};
}

/// IR can be stored or edited, so it may ask for what the passes never would. A
/// BLOCKDEP can be lowered here, but other arithmetic takes another plan.
std::unique_ptr<Task> U55Backend::readTask(Operation *op,
                                           const Task *previous) const {
  KernelOperation operation = cast<npu::KernelOp>(op).getValue();
  if (llvm::Error error = checkProvenArithmetic(operation)) {
    op->emitOpError("is not known to work on an NPU (")
        << llvm::toString(std::move(error))
        << "); give ethosu-compile the model, or its IR from before "
           "--ethosu-to-npu";
    return nullptr;
  }
  if (previous && llvm::errorToBool(checkProvenOverlap(
                      KernelTask::getOperation(*previous), operation)))
    operation.blockDependency = 0;
  return std::make_unique<KernelTask>(getTarget(getSystem()),
                                      std::move(operation));
}

/// Each command of a U55 stands by itself.
llvm::Error U55Backend::verifyCommands(ArrayRef<ethosu::Command>) const {
  return llvm::Error::success();
}

std::vector<uint32_t>
U55Backend::encodeCommands(ArrayRef<ethosu::Command> commands) const {
  std::vector<u55::Command> own;
  own.reserve(commands.size());
  auto add = llvm::makeVisitor(
      [&](const std::unique_ptr<Task> &task) {
        own.emplace_back(KernelTask::getOperation(*task));
      },
      [&](const Copy &copy) {
        own.emplace_back(Dma{copy.source, copy.destination});
      },
      [&](const auto &wait) { own.emplace_back(wait); });
  for (const ethosu::Command &command : commands)
    std::visit(add, command);
  return getTarget(getSystem()).encodeCommands(own);
}

llvm::Expected<std::vector<ethosu::Command>>
U55Backend::decodeCommands(ArrayRef<uint32_t> words) const {
  const U55Target &target = getTarget(getSystem());
  llvm::Expected<CommandList> stream = target.decodeCommands(words);
  if (!stream)
    return stream.takeError();
  std::vector<ethosu::Command> commands;
  auto add = llvm::makeVisitor(
      [&](const KernelOperation &op) {
        commands.emplace_back(std::make_unique<KernelTask>(target, op));
      },
      [&](const Dma &dma) {
        commands.emplace_back(Copy{dma.source, dma.destination});
      },
      [&](const auto &wait) { commands.emplace_back(wait); });
  for (const u55::Command &command : stream->commands)
    std::visit(add, command);
  return commands;
}
