//===- Hazards.cpp - Conflicts between and inside commands ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"

#include "Backend/Common/Simulator/Blocks.h"
#include "Backend/Common/Simulator/Violation.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::Error;

/// Whether each output of `op` replaces the one element of `input` that it is
/// computed from, which is the only overlap that Arm's compiler relies on.
static bool runsInPlace(const KernelOperation &op, const Access &input) {
  // An elementwise operation has the default window too.
  return input.isFeatureMapRead() && !hasWeights(op.kind) &&
         op.window == hw::Window() &&
         haveSameAddresses(input.role == Role::Ifm ? op.ifm : op.ifm2, op.ofm);
}

/// The bytes of `input` that job `index` of `op` reads. A job is one fill of an
/// input buffer: a block, or one slab of the channels that a block reduces.
static ByteSet getJobBytes(const U55Target &target, const KernelOperation &op,
                           const hw::FeatureMap &input, int64_t index) {
  bool hasSlabs = isReducing(op.kind);
  int64_t slab = hasSlabs ? target.getSlabDepth(op) : input.shape.depth;
  int64_t numSlabs = llvm::divideCeilSigned(input.shape.depth, slab);
  BlockGrid grid{op.ofm.shape, op.block};
  if (index / numSlabs >= grid.size())
    return {};
  hw::Box box = grid[index / numSlabs];
  box = isElementwise(op.kind) ? getBroadcastField(box, input.shape)
                               : getReceptiveField(box, input.shape, op.window,
                                                   op.padding, op.upscale);
  if (hasSlabs) {
    box.origin.depth = index % numSlabs * slab;
    box.size.depth = std::min(slab, input.shape.depth - box.origin.depth);
  }
  return getBytes(input, box);
}

/// Checks the BLOCKDEP of `op`, which follows an incomplete operation.
Error HazardTracker::checkSuccession(const KernelOperation &op,
                                     const Footprint &footprint) const {
  const CommandQueues::Pending *first = queues.getLastKernel();
  if (!first || op.blockDependency == 0)
    return Error::success();
  if (!target.getTableMemory().isReserved &&
      previous->activation == hw::Activation::Table &&
      op.activation != hw::Activation::Table)
    return violation("C6",
                     "BLOCKDEP is {0}, so the accumulators may overwrite the "
                     "table of the command at word {1}; only 0 is safe",
                     op.blockDependency, first->word);

  const Access &produced = getAccess(first->footprint, Role::Ofm);
  for (const Access &access : footprint) {
    if (!access.isFeatureMapRead() || !access.findCommon(produced))
      continue;
    const hw::FeatureMap &input = access.role == Role::Ifm ? op.ifm : op.ifm2;
    int64_t safe = getSafeDependency(
        op.blockDependency, previous->ofm, previous->block,
        [&](int64_t job) { return getJobBytes(target, op, input, job); });
    if (safe < op.blockDependency)
      return reportEarlyRead(access, op.blockDependency, safe, first->word);
  }
  return Error::success();
}

Error HazardTracker::issue(const KernelOperation &op, Footprint footprint,
                           size_t word) {
  if (Error error = checkOverlap(op.ofm, footprint, [&](const Access &input) {
        return runsInPlace(op, input);
      }))
    return error;
  if (Error error = queues.checkKernel(footprint))
    return error;
  if (Error error = checkSuccession(op, footprint))
    return error;
  queues.issueKernel(std::move(footprint), word);
  previous = &op;
  return Error::success();
}

Error HazardTracker::issue(const Dma &dma, Footprint footprint, size_t word) {
  const Access &source = getAccess(footprint, Role::Source);
  const Access &destination = getAccess(footprint, Role::Destination);
  // A copy onto itself changes nothing, in whatever order its bytes move.
  if (std::optional<int64_t> address = destination.findCommon(source);
      address && dma.source.offset != dma.destination.offset)
    return reportOverlap(destination, source, *address);
  return queues.issueDma(std::move(footprint), word);
}
