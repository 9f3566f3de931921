//===- Resident.cpp - Weights that stay in a faster memory ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What a layer's weights cost depends on the others: a copy that is hidden
// behind earlier layers saves nothing. So the savings come from a profile of
// the commands, which is taken again as the budget fills.
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Machine.h"
#include "Backend/Common/Simulator/Profile.h"
#include "EncodeWeights.h"
#include "EthosU/Hardware/Payload.h"
#include "Programs.h"
#include "Sequence.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

/// The budget is spent in so many parts. More find better choices where copies
/// overlap, but each takes a profile of the whole model.
constexpr int64_t numRounds = 8;

/// The cycles of a command that a faster memory for its weights would save. A
/// copy would be dropped, and an operation would still wait for its other
/// units.
static int64_t getSaving(const sim::CommandProfile &command, bool isCopy,
                         const hw::MemoryMode &mode) {
  const hw::Cost &cost = command.cost;
  int64_t rest = std::max(
      {cost.macCycles, cost.outputCycles, cost.ports[mode.arenaPort].cycles});
  return isCopy
             ? command.cycles
             : std::clamp<int64_t>(cost.ports[mode.constantPort].cycles - rest,
                                   0, command.cycles);
}

/// Adds what each of the filters that `owners` names would save in `program`.
static LogicalResult addSavings(ProgramOp program, const Backend &backend,
                                const DenseMap<Operation *, Filters> &owners,
                                DenseMap<Filters, int64_t> &savings) {
  FailureOr<std::vector<Command>> commands = readCommands(program, backend);
  if (failed(commands))
    return failure();
  std::vector<Operation *> firstOps;
  auto op = program.getBody()->begin();
  for (const Command &command : *commands) {
    firstOps.push_back(&*op);
    std::advance(op, getNumOps(command));
  }
  std::vector<size_t> order = findPrefetchOrder(*commands, backend);
  std::vector<Command> stream;
  stream.reserve(order.size());
  for (size_t index : order)
    stream.push_back(std::move((*commands)[index]));
  stream = synchronize(std::move(stream), backend);
  llvm::Expected<sim::ProfiledStream> profiled = sim::decodeAndProfile(
      backend.encodeCommands(stream), backend.getSystem());
  if (!profiled)
    return program.emitOpError(llvm::toString(profiled.takeError()));

  ArrayRef<sim::CommandProfile> rest = profiled->profile.commands;
  auto index = order.begin();
  for (const Command &command : stream) {
    ArrayRef<sim::CommandProfile> own = rest.take_front(getNumOps(command));
    rest = rest.drop_front(own.size());
    if (std::holds_alternative<hw::KernelWait>(command) ||
        std::holds_alternative<hw::DmaWait>(command))
      continue;
    if (auto owner = owners.find(firstOps[*index++]); owner != owners.end())
      for (const sim::CommandProfile &part : own)
        savings[owner->second] +=
            getSaving(part, std::holds_alternative<Copy>(command),
                      backend.getSystem().mode);
  }
  return success();
}

/// What each of the other filters would save, with `resident` as it is.
static FailureOr<DenseMap<Filters, int64_t>>
getSavings(ModuleOp module, const Backend &backend,
           const DenseSet<Filters> &resident) {
  OwningOpRef<ModuleOp> trial = module.clone();
  DenseMap<Operation *, Filters> owners;
  trial->walk([&](Operation *op) {
    if (WeightsAttr weights = getOpenWeights(op);
        weights && !resident.contains(getFilters(weights)))
      owners[op] = getFilters(weights);
  });
  if (failed(placeWeights(*trial, backend, resident)))
    return failure();
  DenseMap<Filters, int64_t> savings;
  for (ProgramOp program : trial->getOps<ProgramOp>())
    if (failed(addSavings(program, backend, owners, savings)))
      return failure();
  return savings;
}

/// The bytes of each filter's streams, with all their sets of scales.
static llvm::MapVector<Filters, int64_t> getSizes(ModuleOp module,
                                                  const Backend &backend) {
  SetVector<WeightsAttr> all;
  module.walk([&](Operation *op) {
    if (WeightsAttr weights = getOpenWeights(op))
      all.insert(weights);
  });
  std::vector<const EncodedWeights *> encodings = encode(
      all.getArrayRef(), *backend.getSystem().target,
      [&](WeightsAttr weights) { return backend.encodeWeights(weights); });
  DenseMap<Filters, ConstantPool> pools;
  llvm::MapVector<Filters, int64_t> sizes;
  for (auto [weights, encoded] : llvm::zip_equal(all, encodings)) {
    ConstantPool &pool = pools[getFilters(weights)];
    for (ArrayRef<uint8_t> stream : llvm::concat<const std::vector<uint8_t>>(
             encoded->weights, encoded->scales))
      pool.add(stream);
    sizes[getFilters(weights)] =
        llvm::alignTo(pool.getBytes().size(), ConstantPool::alignment);
  }
  return sizes;
}

FailureOr<DenseSet<Filters>>
ethosu::chooseResidentFilters(ModuleOp module, const Backend &backend,
                              int64_t budget) {
  DenseSet<Filters> resident;
  // This also checks the weights, before any is encoded.
  FailureOr<DenseMap<Filters, int64_t>> savings =
      getSavings(module, backend, resident);
  if (failed(savings))
    return failure();
  auto candidates = getSizes(module, backend).takeVector();
  int64_t left = budget / hw::cacheLineBytes * hw::cacheLineBytes;
  int64_t step =
      std::min(left, llvm::sum_of(llvm::make_second_range(candidates))) /
      numRounds;

  while (succeeded(savings)) {
    auto getRate = [&](const auto &candidate) {
      return double(savings->lookup(candidate.first)) / candidate.second;
    };
    llvm::sort(candidates,
               [&](auto &a, auto &b) { return getRate(a) > getRate(b); });
    int64_t taken = 0;
    for (auto [filters, bytes] : candidates) {
      if (taken <= step && taken + bytes <= left && savings->lookup(filters)) {
        resident.insert(filters);
        taken += bytes;
      }
    }
    if (taken == 0)
      return resident;
    left -= taken;
    savings = getSavings(module, backend, resident);
  }
  return failure();
}
