//===- Hazards.cpp - Commands that may not overlap in time ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"

#include "Backend/Common/Simulator/Blocks.h"
#include "Backend/Common/Simulator/Violation.h"
#include "Backend/U85/Model/Weights.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::Error;

static const Operand &getInput(const KernelOperation &op,
                               const Access &access) {
  return access.role == Role::Ifm ? op.ifm : op.ifm2;
}

//===----------------------------------------------------------------------===//
// BLOCKDEP
//===----------------------------------------------------------------------===//

/// The rows and columns that the resize `op` samples for the outputs in `box`.
static Box getSampledField(const KernelOperation &op, Box box) {
  for (auto [axis, sampling] : llvm::enumerate(op.sampling)) {
    auto getPixel = [&](int64_t output) {
      return llvm::divideFloorSigned(sampling.offset + output * sampling.step,
                                     sampling.divisor);
    };
    int64_t first = std::max<int64_t>(getPixel(box.origin[axis]), 0);
    int64_t end = getPixel(box.origin[axis] + box.size[axis] - 1) + 2;
    box.origin[axis] = first;
    box.size[axis] = std::min(end, op.ifm.shape[axis]) - first;
  }
  return box;
}

/// The part of `input` that the outputs in `box` depend on. For a reducing
/// operation, its depth is left to the caller.
static Box getField(const KernelOperation &op, const Operand &input, Box box) {
  if (isResize(op.kind))
    return getSampledField(op, box);
  if (isWindowed(op.kind) && &input == &op.ifm)
    return getReceptiveField(box, input.shape, op.window, op.padding,
                             op.upscale);
  if (op.kind == OperationKind::MatMul)
    return {{0, box.origin.depth, 0}, {1, box.size.depth, 0}};
  return getBroadcastField(box, input.shape);
}

/// The bytes of `input` that job `index` of `op` reads. A job is one fill of an
/// input buffer: a block, or one slab of the channels that a block reduces.
static ByteSet getJobBytes(const U85Target &target, const KernelOperation &op,
                           const Operand &input, int64_t index) {
  bool hasSlabs = op.kind == OperationKind::MatMul ||
                  (isReducing(op.kind) && &input == &op.ifm);
  int64_t slabDepth = hasSlabs ? getSlabDepth(target, op) : input.shape.depth;
  int64_t numSlabs = ceilDiv(input.shape.depth, slabDepth);
  int64_t block = index / numSlabs, slab = index % numSlabs;
  BlockGrid grid{op.shape, op.block};
  if (block >= grid.size())
    return {};

  Box box = getField(op, input, grid[block]);
  if (hasSlabs) {
    // The blocks of one pixel go up and down the slabs by turns.
    if (block % grid.count(2) % 2)
      slab = numSlabs - 1 - slab;
    box.origin.depth = slab * slabDepth;
    box.size.depth = std::min(slabDepth, input.shape.depth - box.origin.depth);
  }
  return getBytes(input, box);
}

/// Checks the BLOCKDEP of `op` against the chain before its own.
Error HazardTracker::checkSuccession(const KernelOperation &op,
                                     const Footprint &footprint) const {
  const CommandQueues::Pending *first = queues.getLastKernel();
  if (!first || op.blockDependency == 0 || !previous->ofm.isInMemory())
    return Error::success();

  const Access &produced = getAccess(first->footprint, Role::Ofm);
  for (const Access &access : footprint) {
    if (!access.isFeatureMapRead() || !access.findCommon(produced))
      continue;
    auto getBytesOfJob = [&](int64_t job) {
      return getJobBytes(target, op, getInput(op, access), job);
    };
    // Nobody knows in what order a transposed or reversed OFM is written.
    int64_t safe = previous->isReoriented()
                       ? 0
                       : getSafeDependency(op.blockDependency, previous->ofm,
                                           previous->block, getBytesOfJob);
    if (safe < op.blockDependency)
      return reportEarlyRead(access, op.blockDependency, safe, first->word);
  }
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Inside one chain
//===----------------------------------------------------------------------===//

/// Whether each output of `op` is computed from the inputs at its own position.
static bool isPointwise(const KernelOperation &op) {
  return isElementwise(op.kind) ||
         (isPool(op.kind) && op.window == Window() && op.padding.isZero());
}

/// The only overlap that Arm's compiler relies on is that each output of a
/// pointwise chain replaces the one element that it is computed from.
Error HazardTracker::checkInPlace() const {
  const KernelOperation &last = *chain.back().op;
  if (!last.ofm.isInMemory())
    return Error::success();
  bool mayBeInPlace = isPointwise(*chain.front().op) && !last.isReoriented();
  for (const Member &member : chain) {
    Footprint footprint = member.footprint;
    footprint.push_back(getAccess(chain.back().footprint, Role::Ofm));
    auto isInPlace = [&](const Access &access) {
      return mayBeInPlace && access.isFeatureMapRead() &&
             haveSameAddresses(getInput(*member.op, access), last.ofm);
    };
    if (Error error = checkOverlap(last.ofm, footprint, isInPlace))
      return error;
  }
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Issuing
//===----------------------------------------------------------------------===//

Error HazardTracker::issue(const KernelOperation &op, Footprint footprint,
                           size_t word) {
  if (Error error = queues.checkKernel(footprint))
    return error;
  if (Error error = checkSuccession(op, footprint))
    return error;
  chain.push_back({&op, std::move(footprint), word});
  if (op.ofm.isChained())
    return Error::success();

  if (Error error = checkInPlace())
    return error;
  Footprint whole;
  for (Member &member : chain)
    llvm::move(member.footprint, std::back_inserter(whole));
  queues.issueKernel(std::move(whole), chain.front().word);
  chain.clear();
  previous = &op;
  return Error::success();
}

Error HazardTracker::issue(const Dma &dma, Footprint footprint, size_t word) {
  const Access &destination = getAccess(footprint, Role::Destination);
  int64_t numRuns = dma.numPlanes * dma.numRuns;
  if (!dma.destination.isIndexed &&
      destination.bytes.size() / numRuns != dma.length)
    return violation("C8", "runs of the destination overlap each other");
  // A copy onto itself changes nothing, in whatever order its bytes move.
  for (const Access &input : footprint)
    if (!input.isWrite() && dma.source != dma.destination)
      if (std::optional<int64_t> address = destination.findCommon(input))
        return reportOverlap(destination, input, *address);
  return queues.issueDma(std::move(footprint), word);
}
