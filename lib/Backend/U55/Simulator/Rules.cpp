//===- Rules.cpp - What a command stream must obey ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Stream.h"

#include "Backend/Common/Simulator/RegionTracker.h"
#include "Disassembler.h"
#include "Hazards.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::Error;

namespace {

/// Checks the commands of one stream in order.
class StreamChecker {
public:
  StreamChecker(const U55Target &target, llvm::ArrayRef<RegionState> states)
      : target(target), hazards(target),
        memory(states, target.getShramBytes()) {}

  Error check(const KernelOperation &op, size_t word);
  Error check(const Dma &dma, size_t word);
  Error check(const auto &wait, size_t word) {
    hazards.wait(wait);
    return Error::success();
  }

  StreamEffects takeEffects() { return memory.takeEffects(); }

private:
  const U55Target &target;
  HazardTracker hazards;
  RegionTracker memory;
};

} // namespace

Error StreamChecker::check(const KernelOperation &op, size_t word) {
  if (Error error = target.verifyMeaning(op))
    return error;
  for (const hw::FeatureMap *map : {&op.ifm, &op.ifm2, &op.ofm})
    if (map != &op.ifm2 || op.hasIfm2Tensor())
      if (Error error = memory.checkSize(*map))
        return error;
  Footprint footprint = getFootprint(target, op);
  if (Error error = memory.checkBounds(footprint))
    return error;

  for (const Access &access : footprint) {
    if (access.role == Role::Ofm)
      memory.write(access, getBytes(op.ofm, {{}, op.ofm.shape}));
    else if (access.isWrite())
      memory.write(access, {});
    else if (Error error = memory.read(access))
      return error;
  }
  return hazards.issue(op, std::move(footprint), word);
}

Error StreamChecker::check(const Dma &dma, size_t word) {
  if (Error error = target.verify(dma))
    return error;
  Footprint footprint = getFootprint(dma);
  if (Error error = memory.checkBounds(footprint))
    return error;

  if (Error error = memory.copy(getAccess(footprint, Role::Source),
                                getAccess(footprint, Role::Destination)))
    return error;
  return hazards.issue(dma, std::move(footprint), word);
}

llvm::Expected<StreamEffects>
u55::checkRules(const U55Target &target, const CommandList &stream,
                llvm::ArrayRef<RegionState> regions) {
  StreamChecker checker(target, regions);
  for (size_t index = 0; index < stream.commands.size(); ++index) {
    auto check = [&](const auto &command) {
      return checker.check(command, stream.positions[index]);
    };
    if (Error error = std::visit(check, stream.commands[index]))
      return blame(stream, index, std::move(error));
  }
  return checker.takeEffects();
}
