//===- Executor.cpp - Runs the commands of a stream -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Executor.h"

#include "Backend/Common/Simulator/Violation.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::ArrayRef;
using llvm::Error;

struct Executor::State {
  AddressSpace memory;
  /// The table memory, and after it the result that is not in a region.
  std::vector<uint8_t> onChip;
  std::vector<int64_t> accumulators;
  /// What a conditional branch tests: the low bit of the last result, if that
  /// was a single element.
  std::optional<bool> flag;

  size_t next = 0;
  int64_t numIterations = 0;
  /// Those of the command at hand, if they are kept.
  llvm::MutableArrayRef<uint32_t> histories;
};

//===----------------------------------------------------------------------===//
// Kernel operations
//===----------------------------------------------------------------------===//

/// The NPU passes a chain's results on block by block. Here each is whole, and
/// one buffer serves them all, since a kernel reads before it writes.
static void placeOnChip(Operand &operand) {
  operand.region = tableRegion;
  operand.bases[0] = U85Target::tableMemoryBytes;
  operand.width0 = operand.shape.width;
  operand.height0 = operand.shape.height;
  operand.strideX = operand.shape.depth * operand.elementBytes;
  operand.strideY = operand.shape.width * operand.strideX;
}

Error Executor::decodeStreams(Invocation &invocation) {
  const KernelOperation &op = invocation.op;
  if (op.scales)
    if (Error error = decodeScales(op, invocation.memory[*op.scales])
                          .moveInto(invocation.channelScales))
      return error;
  if (!hasWeightStream(op.kind))
    return Error::success();

  decltype(filters)::key_type key{WeightFormat::get(target, op), {}};
  llvm::SmallVector<ArrayRef<uint8_t>, 4> streams;
  for (const Span &span : op.weights)
    key.second.push_back(
        llvm::xxh3_64bits(streams.emplace_back(invocation.memory[span])));
  auto found = filters.find(key);
  if (found == filters.end()) {
    auto weights = decodeWeights(key.first, streams);
    if (!weights)
      return weights.takeError();
    found =
        filters
            .try_emplace(key, *weights, op.shape.depth, key.first.isDepthwise)
            .first;
  }
  invocation.filter = &found->second;
  return Error::success();
}

Error Executor::execute(KernelOperation op, State &state) {
  for (Operand *input : {&op.ifm, &op.ifm2})
    if (input->isChained())
      placeOnChip(*input);
  if (!op.ofm.isInMemory()) {
    placeOnChip(op.ofm);
    size_t end = op.ofm.bases[0] + op.ofm.shape.height * op.ofm.strideY;
    state.onChip.resize(std::max(state.onChip.size(), end));
    state.memory[tableRegion] = state.onChip.data();
  }

  const AddressSpace &memory = state.memory;
  Invocation invocation{op, memory, state.accumulators};
  if (Error error = decodeStreams(invocation))
    return violation("weights", "{0}", llvm::toString(std::move(error)));
  if (op.table >= TableKind::Tanh && !op.accumulators.areWithheld &&
      !memory[op.getTableSpan()].equals(getBuiltInTable(op.table)))
    return violation("unproven", "tanh and sigmoid are known only with the "
                                 "table of TFLite's int16 kernels");

  auto *kernel = isWindowed(op.kind) ? runWindowed
                 : isResize(op.kind) ? runResize
                                     : runElementwise;
  if (Error error = kernel(invocation))
    return error;

  state.flag.reset();
  if (op.accumulators.areWithheld)
    return Error::success();
  spoilUnusedLanes(memory, op.ofm);
  if (op.shape.getNumElements() == 1)
    state.flag = memory[op.ofm.region][op.ofm.getAddress(0, 0, 0)] & 1;
  if (!state.histories.empty())
    addToHistories(memory, op.ofm, state.histories);
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Other commands
//===----------------------------------------------------------------------===//

Error Executor::execute(const Dma &dma, State &state) {
  for (int64_t plane = 0; plane < dma.numPlanes; ++plane) {
    auto locate = [&](const Dma::Side &side, int64_t run) {
      return state.memory[side.region] + side.getAddress(plane, run);
    };
    for (int64_t run = 0; run < dma.numRuns; ++run) {
      int32_t index = 0;
      if (dma.isIndexed())
        index =
            llvm::support::endian::read32le(locate(dma.getIndexSide(), run));
      if (index < 0 || index > dma.indices.largest)
        continue;
      std::memmove(
          locate(dma.destination, dma.destination.isIndexed ? index : run),
          locate(dma.source, dma.source.isIndexed ? index : run), dma.length);
    }
  }
  return Error::success();
}

Error Executor::execute(Branch branch, State &state) {
  if (branch.isConditional && !state.flag)
    return violation("branch", "the flag is undefined, since the last result "
                               "was not a single element");
  if (branch.isConditional && !*state.flag)
    return Error::success();
  if (branch.target < state.next && ++state.numIterations > mostIterations)
    return violation("branch",
                     "the stream has looped {0} times, and may never end",
                     mostIterations);
  state.next = branch.target;
  return Error::success();
}

//===----------------------------------------------------------------------===//
// The stream
//===----------------------------------------------------------------------===//

/// Where the histories of each command start, and where the last ones end.
static std::vector<size_t> getHistoryOffsets(const CommandList &stream) {
  std::vector<size_t> offsets = {0};
  for (const Command &command : stream.commands) {
    const auto *op = std::get_if<KernelOperation>(&command);
    bool hasResult = op && !op->accumulators.areWithheld;
    offsets.push_back(offsets.back() +
                      (hasResult ? op->shape.getNumElements() : 0));
  }
  return offsets;
}

Error Executor::run(ArrayRef<Region> regions,
                    llvm::MutableArrayRef<uint32_t> histories) {
  State state;
  state.onChip.resize(U85Target::tableMemoryBytes);
  state.memory[tableRegion] = state.onChip.data();
  for (auto [index, region] : llvm::enumerate(regions))
    state.memory[index] = region.data.data();

  std::vector<size_t> offsets = getHistoryOffsets(stream);
  while (state.next < stream.commands.size()) {
    size_t index = state.next++;
    if (!histories.empty())
      state.histories =
          histories.slice(offsets[index], offsets[index + 1] - offsets[index]);
    auto executeCommand = [&](const auto &command) {
      return execute(command, state);
    };
    if (Error error = std::visit(executeCommand, stream.commands[index]))
      return blame(stream, index, std::move(error));
  }
  return Error::success();
}
