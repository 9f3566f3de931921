//===- U55Stream.cpp - The simulator of the U55 and the U65 ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Stream.h"
#include "Disassembler.h"
#include "Executor.h"
#include "ProvenGround.h"

using namespace ethosu;
using namespace ethosu::u55;

static CommandSummary::Operation summarizeOperation(const KernelOperation &op) {
  CommandSummary::Operation summary{{op.ifm}, op.ofm, op.weights, op.scales};
  if (op.hasIfm2Tensor())
    summary.inputs.push_back(op.ifm2);
  // Every column of blocks reads the weights anew. A stream that has not been
  // checked may have a block without elements.
  if (op.block.height > 0 && op.block.width > 0)
    summary.weightReadings = ceilDiv(op.ofm.shape.height, op.block.height) *
                             ceilDiv(op.ofm.shape.width, op.block.width);
  if (hasWeights(op.kind))
    summary.macs = llvm::SaturatingMultiply<uint64_t>(
        op.ofm.shape.getNumElements(),
        op.window.height * op.window.width *
            (isReducing(op.kind) ? op.ifm.shape.depth : 1));
  return summary;
}

namespace {
class U55Stream final : public DecodedStream {
public:
  U55Stream(const U55Target &target, CommandList stream)
      : target(target), stream(std::move(stream)) {}

  const Target &getTarget() const override { return target; }
  size_t getNumCommands() const override { return stream.commands.size(); }
  CommandSummary summarize(size_t index) const override;
  void disassemble(llvm::raw_ostream &os) const override {
    u55::disassemble(stream, os);
  }
  llvm::Expected<StreamEffects>
  check(llvm::ArrayRef<RegionState> regions) const override {
    return checkRules(target, stream, regions);
  }
  llvm::Error checkProvenGround() const override {
    return u55::checkProvenGround(target, stream);
  }
  std::vector<std::string> findExtensions(size_t index) const override {
    return u55::findExtensions(target, stream, index);
  }
  llvm::Expected<Profile> profile(const System &system) const override {
    return u55::profile(stream, system);
  }
  std::unique_ptr<Machine> createMachine() const override {
    return std::make_unique<Executor>(target, stream);
  }

private:
  const U55Target &target;
  CommandList stream;
};
} // namespace

CommandSummary U55Stream::summarize(size_t index) const {
  const Command &command = stream.commands[index];
  CommandSummary summary{getMnemonic(command), stream.positions[index]};
  if (const auto *op = std::get_if<KernelOperation>(&command))
    summary.operation = summarizeOperation(*op);
  if (const auto *dma = std::get_if<Dma>(&command)) {
    summary.copy = {dma->source};
    if (dma->destination.region != shramRegion)
      summary.copy->destination = dma->destination;
  }
  return summary;
}

llvm::Expected<std::unique_ptr<DecodedStream>>
u55::decode(const U55Target &target, llvm::ArrayRef<uint32_t> words) {
  llvm::Expected<CommandList> stream = target.decodeCommands(words);
  if (!stream)
    return stream.takeError();
  return std::make_unique<U55Stream>(target, std::move(*stream));
}

llvm::Error u55::blame(const CommandList &stream, size_t index,
                       llvm::Error cause) {
  return llvm::make_error<CommandError>(getMnemonic(stream.commands[index]),
                                        stream.positions[index], index,
                                        std::move(cause));
}
