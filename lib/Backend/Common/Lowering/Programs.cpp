//===- Programs.cpp - Between npu IR and commands -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Programs.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

void ethosu::createOps(OpBuilder &builder, Location loc,
                       const Command &command) {
  std::visit(llvm::makeVisitor(
                 [&](const std::unique_ptr<Task> &task) {
                   task->createOps(builder, loc);
                 },
                 [&](const Copy &copy) {
                   DmaOp::create(builder, loc,
                                 builder.getAttr<SpanAttr>(copy.source),
                                 builder.getAttr<SpanAttr>(copy.destination));
                 },
                 [&](hw::KernelWait wait) {
                   KernelWaitOp::create(builder, loc, wait.count);
                 },
                 [&](hw::DmaWait wait) {
                   DmaWaitOp::create(builder, loc, wait.count);
                 }),
             command);
}

unsigned ethosu::getNumOps(const Command &command) {
  const auto *task = std::get_if<std::unique_ptr<Task>>(&command);
  return task ? (*task)->getNumOps() : 1;
}

FailureOr<std::vector<Command>> ethosu::readCommands(ProgramOp program,
                                                     const Backend &backend) {
  Block &body = *program.getBody();
  for (Operation &op : body)
    if (getOpenWeights(&op))
      return op.emitOpError(
          "has weights that --npu-encode-weights must encode");

  std::vector<Command> commands;
  const Task *previous = nullptr;
  for (auto op = body.begin(); op != body.end();
       std::advance(op, getNumOps(commands.back()))) {
    if (auto dma = dyn_cast<DmaOp>(*op)) {
      commands.emplace_back(Copy{cast<SpanAttr>(dma.getSource()).getValue(),
                                 dma.getDestination().getValue()});
    } else if (auto wait = dyn_cast<KernelWaitOp>(*op)) {
      commands.emplace_back(hw::KernelWait{wait.getCount()});
    } else if (auto wait = dyn_cast<DmaWaitOp>(*op)) {
      commands.emplace_back(hw::DmaWait{wait.getCount()});
    } else if (std::unique_ptr<Task> task = backend.readTask(&*op, previous)) {
      previous = task.get();
      commands.emplace_back(std::move(task));
    } else {
      return failure();
    }
  }
  if (llvm::Error error = backend.verifyCommands(commands))
    return program.emitOpError(llvm::toString(std::move(error)));
  return commands;
}

LogicalResult ethosu::rewritePrograms(ModuleOp module, ProgramRewrite rewrite) {
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend)
    return failure();
  for (ProgramOp program : module.getOps<ProgramOp>()) {
    FailureOr<std::vector<Command>> commands = readCommands(program, *backend);
    if (failed(commands))
      return failure();
    rewrite(*program.getBody(), std::move(*commands), *backend);
  }
  return success();
}
