//===- U85Stream.cpp - A decoded stream for an Ethos-U85 ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U85Stream.h"

#include "Backend/U85/Model/Stream.h"
#include "Executor.h"

using namespace ethosu;
using namespace ethosu::u85;

static CommandSummary::Operation summarizeOperation(const KernelOperation &op) {
  CommandSummary::Operation summary;
  for (const Operand *input : op.getInputs())
    if (input->isInMemory())
      summary.inputs.push_back(*input);
  if (!op.accumulators.areWithheld)
    summary.output = op.ofm;
  summary.storesOutput = op.ofm.isInMemory();
  summary.weights.assign(op.weights);
  if (op.scales)
    summary.scales = {*op.scales};
  // Every column of blocks reads the weights anew.
  summary.weightReadings = ceilDiv(op.shape.height, op.block.height) *
                           ceilDiv(op.shape.width, op.block.width);
  if (isWindowed(op.kind) && !isPool(op.kind))
    summary.macs = llvm::SaturatingMultiply<uint64_t>(
        op.shape.getNumElements(),
        op.window.height * op.window.width *
            (isReducing(op.kind) ? op.ifm.shape.depth : 1));
  return summary;
}

static CommandSummary::Copy summarizeCopy(const Dma &dma) {
  int64_t length =
      std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(
                             dma.length, dma.numRuns * dma.numPlanes),
                         INT64_MAX);
  CommandSummary::Copy copy{{dma.source.region, dma.source.offset, length}};
  if (dma.destination.region != tableRegion)
    copy.destination = {dma.destination.region, dma.destination.offset, length};
  return copy;
}

namespace {
class U85Stream final : public DecodedStream {
public:
  U85Stream(const U85Target &target, CommandList stream)
      : target(target), stream(std::move(stream)) {}

  const Target &getTarget() const override { return target; }
  size_t getNumCommands() const override { return stream.commands.size(); }
  CommandSummary summarize(size_t index) const override;
  void disassemble(llvm::raw_ostream &os) const override {
    u85::disassemble(stream, os);
  }

  llvm::Expected<StreamEffects>
  check(llvm::ArrayRef<RegionState> regions) const override {
    return checkRules(target, stream, regions);
  }
  llvm::Error checkProvenGround() const override {
    return u85::checkProvenGround(stream);
  }

  std::vector<std::string> findExtensions(size_t index) const override {
    return u85::findExtensions(stream, index);
  }
  llvm::Expected<Profile> profile(const System &system) const override {
    return u85::profile(stream, system);
  }
  std::unique_ptr<Machine> createMachine() const override {
    return std::make_unique<Executor>(target, stream);
  }

private:
  const U85Target &target;
  CommandList stream;
};
} // namespace

CommandSummary U85Stream::summarize(size_t index) const {
  const Command &command = stream.commands[index];
  CommandSummary summary{getMnemonic(command), stream.positions[index]};
  if (const auto *op = std::get_if<KernelOperation>(&command))
    summary.operation = summarizeOperation(*op);
  if (const auto *dma = std::get_if<Dma>(&command))
    summary.copy = summarizeCopy(*dma);
  return summary;
}

llvm::Expected<std::unique_ptr<DecodedStream>>
u85::decode(const U85Target &target, llvm::ArrayRef<uint32_t> words) {
  llvm::Expected<CommandList> stream = decodeCommands(target, words);
  if (!stream)
    return stream.takeError();
  return std::make_unique<U85Stream>(target, std::move(*stream));
}

llvm::Error u85::blame(const CommandList &stream, size_t index,
                       llvm::Error cause) {
  return llvm::make_error<CommandError>(getMnemonic(stream.commands[index]),
                                        stream.positions[index], index,
                                        std::move(cause));
}
