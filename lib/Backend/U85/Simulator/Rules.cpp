//===- Rules.cpp - The static rules of an Ethos-U85 -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Violation.h"
#include "Footprint.h"
#include "Hazards.h"
#include "U85Stream.h"

#include <map>

using namespace ethosu;
using namespace ethosu::u85;
using llvm::Error;

namespace {
/// Checks the commands of one stream against its memory, on every path that
/// the branches allow.
class StreamChecker {
public:
  StreamChecker(const U85Target &target, const CommandList &stream,
                llvm::ArrayRef<RegionState> states)
      : stream(stream), hazards(target),
        memory(std::in_place, states, U85Target::tableMemoryBytes) {}

  llvm::Expected<StreamEffects> run();

private:
  Error check(const KernelOperation &op, size_t word);
  Error check(const Dma &dma, size_t word);
  Error check(Branch branch, size_t word);
  Error check(auto wait, size_t word) {
    hazards.wait(wait);
    return Error::success();
  }
  /// Notes that `memory` can be the state at the branch target `command`, and
  /// returns whether that tells anything new.
  bool arriveAt(size_t command);

  const CommandList &stream;
  HazardTracker hazards;
  /// Absent while no path leads to the command at hand.
  std::optional<RegionTracker> memory;
  /// For each target of a branch, what holds on all the paths that lead there.
  std::map<size_t, RegionTracker> memoryAtTargets;
  size_t next = 0;
};
} // namespace

Error StreamChecker::check(const KernelOperation &op, size_t word) {
  llvm::Expected<Footprint> footprint = getFootprint(op, *memory);
  if (!footprint)
    return footprint.takeError();
  for (const Access &access : *footprint) {
    if (access.isWrite())
      memory->write(access, getBytes(op.ofm, {{}, op.ofm.shape}));
    else if (Error error = memory->read(access))
      return error;
  }
  return hazards.issue(op, std::move(*footprint), word);
}

Error StreamChecker::check(const Dma &dma, size_t word) {
  llvm::Expected<Footprint> footprint = getFootprint(dma, *memory);
  if (!footprint)
    return footprint.takeError();
  const Access &destination = footprint->back();
  if (dma.isContiguous()) {
    if (Error error = memory->copy(footprint->front(), destination))
      return error;
  } else {
    for (const Access &access : llvm::drop_end(*footprint))
      if (Error error = memory->read(access))
        return error;
    if (dma.destination.isIndexed)
      memory->writeSome(destination);
    else
      memory->write(destination, destination.bytes);
  }
  return hazards.issue(dma, std::move(*footprint), word);
}

bool StreamChecker::arriveAt(size_t command) {
  auto [entry, isFirst] = memoryAtTargets.try_emplace(command, *memory);
  return isFirst || entry->second.merge(*memory);
}

Error StreamChecker::check(Branch branch, size_t word) {
  // Since a branch finds both queues empty, only the path that falls through to
  // a target brings incomplete commands there. So hazards need no merging.
  if (!hazards.isIdle())
    return violation("branch", "commands may be incomplete; KERNEL_WAIT 0 and "
                               "DMA_WAIT 0 must come first");
  // A loop is checked again until its state settles, which it does because
  // merging only ever takes values away from a byte that has been modified.
  if (arriveAt(branch.target) && branch.target < next) {
    next = branch.target;
    memory.reset();
  } else if (!branch.isConditional) {
    memory.reset();
  }
  return Error::success();
}

llvm::Expected<StreamEffects> StreamChecker::run() {
  std::vector<bool> isTarget = findBranchTargets(stream.commands);
  while (true) {
    size_t index = next++;
    if (memory && isTarget[index])
      arriveAt(index);
    if (auto found = memoryAtTargets.find(index);
        found != memoryAtTargets.end())
      memory = found->second;
    if (index == stream.commands.size())
      break;
    if (!memory)
      continue;
    auto checkCommand = [&](const auto &command) {
      return check(command, stream.positions[index]);
    };
    if (Error error = std::visit(checkCommand, stream.commands[index]))
      return blame(stream, index, std::move(error));
  }
  if (!memory)
    return violation("branch", "no path reaches STOP");
  return memory->takeEffects();
}

llvm::Expected<StreamEffects>
u85::checkRules(const U85Target &target, const CommandList &stream,
                llvm::ArrayRef<RegionState> regions) {
  if (Error error = checkSequence(target, stream))
    return error;
  return StreamChecker(target, stream, regions).run();
}
