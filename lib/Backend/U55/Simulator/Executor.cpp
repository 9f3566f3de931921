//===- Executor.cpp - Runs commands one at a time -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Executor.h"

#include "Backend/Common/Simulator/Violation.h"
#include "Footprint.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::ArrayRef;
using llvm::Error;

static auto getStreams(ArrayRef<hw::Span> spans, const AddressSpace &memory) {
  return llvm::map_to_vector<2>(spans, [&](const hw::Span &span) {
    return ArrayRef<uint8_t>(memory[span]);
  });
}

llvm::Expected<const Filter &> Executor::getFilter(const KernelOperation &op,
                                                   const AddressSpace &memory) {
  auto streams = getStreams(op.weights, memory);
  decltype(filters)::key_type key{getWeightFormat(op), {}};
  for (ArrayRef<uint8_t> stream : streams)
    key.second.push_back(llvm::xxh3_64bits(stream));
  if (auto found = filters.find(key); found != filters.end())
    return found->second;

  auto weights = target.decodeWeights(key.first, streams);
  if (!weights)
    return violation("weights", "{0}", llvm::toString(weights.takeError()));
  Filter filter(*weights, key.first.outputDepth, key.first.depthwise);
  if (int64_t limit = target.getLimits().weightSum; filter.largestSum > limit)
    return violation("accumulator",
                     "the absolute weights of a channel add up to {0}, and "
                     "the limit is {1}",
                     filter.largestSum, limit);
  return filters.emplace(std::move(key), std::move(filter)).first->second;
}

Error Executor::runKernel(const KernelOperation &op,
                          const AddressSpace &memory) {
  Invocation invocation{op, memory};
  if (hasWeights(op.kind)) {
    llvm::Expected<const Filter &> filter = getFilter(op, memory);
    if (!filter)
      return filter.takeError();
    invocation.filter = &*filter;
  }
  if (!op.scales.empty())
    if (Error error =
            target
                .decodeScales(op.ofm.shape.depth, getStreams(op.scales, memory))
                .moveInto(invocation.channelScales))
      return violation("weights", "{0}", llvm::toString(std::move(error)));
  if (op.activation == hw::Activation::Table)
    invocation.table = memory[getTableSpan(target, op)];

  if (Error error = isElementwise(op.kind) ? runElementwise(invocation)
                                           : runWindowed(invocation))
    return error;
  spoilUnusedLanes(memory, op.ofm);
  return Error::success();
}

Error Executor::execute(const Command &command, const AddressSpace &memory) {
  if (const auto *op = std::get_if<KernelOperation>(&command))
    return runKernel(*op, memory);
  if (const auto *dma = std::get_if<Dma>(&command))
    std::memmove(memory[dma->destination].data(), memory[dma->source].data(),
                 dma->source.length);
  return Error::success();
}

Error Executor::run(llvm::ArrayRef<Region> regions,
                    llvm::MutableArrayRef<uint32_t> histories) {
  std::vector<uint8_t> shram(target.getShramBytes());
  AddressSpace memory;
  memory[shramRegion] = shram.data();
  for (auto [index, region] : llvm::enumerate(regions))
    memory[index] = region.data.data();

  for (auto [index, command] : llvm::enumerate(stream.commands)) {
    if (Error error = execute(command, memory))
      return blame(stream, index, std::move(error));
    if (const auto *op = std::get_if<KernelOperation>(&command);
        op && !histories.empty()) {
      addToHistories(memory, op->ofm, histories);
      histories = histories.drop_front(op->ofm.shape.getNumElements());
    }
  }
  return Error::success();
}
