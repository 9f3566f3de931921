//===- CommandQueues.cpp - Commands that may run at once ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CommandQueues.h"

#include "Violation.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::sim;
using llvm::Error;

void CommandQueues::Queue::retire(unsigned remaining) {
  while (commands.size() > remaining)
    commands.pop_front();
}

Error CommandQueues::Queue::checkApart(llvm::StringRef rule,
                                       llvm::ArrayRef<Access> accesses) const {
  for (const Pending &pending : llvm::reverse(commands)) {
    for (const Access &earlier : pending.footprint) {
      for (const Access &access : accesses) {
        if (!access.isWrite() && !earlier.isWrite())
          continue;
        if (std::optional<int64_t> address = access.findCommon(earlier))
          return violation(
              rule,
              "the {0} shares {1} with the {2} of the command at word {3}, "
              "which may be incomplete; a {4} is missing",
              access.getName(), access.describe(*address), earlier.getName(),
              pending.word, waitName);
      }
    }
  }
  return Error::success();
}

Error CommandQueues::checkKernel(const Footprint &footprint) const {
  if (Error error = dmas.checkApart("C1", footprint))
    return error;
  // BLOCKDEP is known to guard only feature maps.
  for (const Access &access : footprint)
    if (access.role == Role::Weights || access.role == Role::Scales)
      if (Error error = kernels.checkApart("C5", access))
        return error;
  return Error::success();
}

void CommandQueues::issueKernel(Footprint footprint, size_t word) {
  kernels.commands.push_back({std::move(footprint), word});
  kernels.retire(kernels.depth);
}

Error CommandQueues::issueDma(Footprint footprint, size_t word) {
  if (Error error = kernels.checkApart("C2", footprint))
    return error;
  if (Error error = dmas.checkApart("C3", footprint))
    return error;
  dmas.commands.push_back({std::move(footprint), word});
  dmas.retire(dmas.depth);
  return Error::success();
}

Error sim::reportOverlap(const Access &output, const Access &input,
                         int64_t address) {
  return violation("C8", "the {0} overlaps the {1} at {2}", output.getName(),
                   input.getName(), input.describe(address));
}

Error sim::checkOverlap(const hw::FeatureMap &ofm, const Footprint &footprint,
                        llvm::function_ref<bool(const Access &)> isInPlace) {
  const Access &output = getAccess(footprint, Role::Ofm);
  hw::Shape stored = ofm.shape;
  if (ofm.layout == hw::Layout::NHCWB16)
    stored.depth = llvm::alignTo(stored.depth, hw::brickDepth);
  if (output.bytes.size() != stored.getNumElements() * ofm.elementBytes)
    return violation("C8", "elements of the OFM overlap each other");

  for (const Access &input : footprint) {
    if (input.isWrite())
      continue;
    std::optional<int64_t> address = output.findCommon(input);
    if (address && !isInPlace(input))
      return reportOverlap(output, input, *address);
  }
  return Error::success();
}
