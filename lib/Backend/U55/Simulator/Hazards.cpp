//===- Hazards.cpp - Conflicts between and inside commands ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"

#include "Backend/Common/Simulator/Violation.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::Error;

//===----------------------------------------------------------------------===//
// Inside one command
//===----------------------------------------------------------------------===//

static bool haveSameAddresses(const hw::FeatureMap &lhs,
                              const hw::FeatureMap &rhs) {
  if (lhs.shape != rhs.shape || lhs.elementBytes != rhs.elementBytes ||
      lhs.layout != rhs.layout)
    return false;
  // The first and the last channel fix the addresses of those between.
  for (int64_t y = 0; y < lhs.shape.height; ++y)
    for (int64_t x = 0; x < lhs.shape.width; ++x)
      for (int64_t c : {int64_t(0), lhs.shape.depth - 1})
        if (lhs.getAddress(y, x, c) != rhs.getAddress(y, x, c))
          return false;
  return true;
}

/// Whether each output of `op` replaces the one element of `input` that it is
/// computed from, which is the only overlap that Arm's compiler relies on.
static bool runsInPlace(const KernelOperation &op, const Access &input) {
  // An elementwise operation has the default window too.
  return input.isFeatureMapRead() && !hasWeights(op.kind) &&
         op.window == hw::Window() &&
         haveSameAddresses(input.role == Role::Ifm ? op.ifm : op.ifm2, op.ofm);
}

static Error reportOverlap(const Access &output, const Access &input,
                           int64_t address) {
  return violation("C8", "the {0} overlaps the {1} at {2}", output.getName(),
                   input.getName(), input.describe(address));
}

static Error checkOverlap(const KernelOperation &op,
                          const Footprint &footprint) {
  const Access &ofm = getAccess(footprint, Role::Ofm);
  hw::Shape stored = op.ofm.shape;
  if (op.ofm.layout == hw::Layout::NHCWB16)
    stored.depth = llvm::alignTo(stored.depth, brickDepth);
  if (ofm.bytes.size() != stored.getNumElements() * op.ofm.elementBytes)
    return violation("C8", "elements of the OFM overlap each other");

  for (const Access &input : footprint) {
    if (input.isWrite())
      continue;
    std::optional<int64_t> address = ofm.findCommon(input);
    if (address && !runsInPlace(op, input))
      return reportOverlap(ofm, input, *address);
  }
  return Error::success();
}

//===----------------------------------------------------------------------===//
// BLOCKDEP
//===----------------------------------------------------------------------===//

static int64_t countBlocks(const KernelOperation &op, unsigned axis) {
  return llvm::divideCeilSigned(op.ofm.shape[axis], op.block[axis]);
}

static int64_t countBlocks(const KernelOperation &op) {
  return countBlocks(op, 0) * countBlocks(op, 1) * countBlocks(op, 2);
}

/// Blocks are produced depth fastest, then width, then height.
static hw::Box getBlock(const KernelOperation &op, int64_t index) {
  hw::Box box;
  for (unsigned axis : {2, 1, 0}) {
    int64_t count = countBlocks(op, axis);
    box.origin[axis] = index % count * op.block[axis];
    box.size[axis] =
        std::min(op.block[axis], op.ofm.shape[axis] - box.origin[axis]);
    index /= count;
  }
  return box;
}

/// The stored rows and columns of `input` that the outputs in `box` depend on.
static hw::Box getReceptiveField(const KernelOperation &op,
                                 const hw::FeatureMap &input, hw::Box box) {
  if (isElementwise(op.kind)) {
    for (unsigned axis : {0, 1, 2}) {
      if (input.shape[axis] == 1) {
        box.origin[axis] = 0;
        box.size[axis] = 1;
      }
    }
    return box;
  }
  int64_t factor = op.upscale == hw::Upscale::None ? 1 : 2;
  auto widen = [&](unsigned axis, int64_t stride, int64_t kernel, int64_t pad) {
    int64_t begin = box.origin[axis] * stride - pad;
    int64_t end = begin + (box.size[axis] - 1) * stride + kernel;
    box.origin[axis] = std::max<int64_t>(begin, 0) / factor;
    box.size[axis] =
        std::min(llvm::divideCeilSigned(end, factor), input.shape[axis]) -
        box.origin[axis];
  };
  widen(0, op.window.strideY, op.window.getDilatedHeight(), op.padding.top);
  widen(1, op.window.strideX, op.window.getDilatedWidth(), op.padding.left);
  return box;
}

/// The bytes of `input` that job `index` of `op` reads. A job is one fill of an
/// input buffer: a block, or one slab of the channels that a block reduces.
static ByteSet getJobBytes(const U55Target &target, const KernelOperation &op,
                           const hw::FeatureMap &input, int64_t index) {
  bool hasSlabs = isReducing(op.kind);
  int64_t slab = hasSlabs ? target.getSlabDepth(op) : input.shape.depth;
  int64_t numSlabs = llvm::divideCeilSigned(input.shape.depth, slab);
  if (index / numSlabs >= countBlocks(op))
    return {};
  hw::Box box = getReceptiveField(op, input, getBlock(op, index / numSlabs));
  if (hasSlabs) {
    box.origin.depth = index % numSlabs * slab;
    box.size.depth = std::min(slab, input.shape.depth - box.origin.depth);
  }
  return getBytes(input, box);
}

/// The largest BLOCKDEP, up to the one that it has, with which `consumer` reads
/// nothing of `input` before `producer` has written it.
static int64_t getSafeDependency(const U55Target &target,
                                 const KernelOperation &producer,
                                 const KernelOperation &consumer,
                                 const hw::FeatureMap &input) {
  int64_t safe = consumer.blockDependency;
  int64_t numBlocks = countBlocks(producer);
  for (int64_t job = 0; job < safe; ++job) {
    ByteSet read = getJobBytes(target, consumer, input, job);
    for (int64_t back = 0; back < numBlocks && job + back < safe; ++back) {
      hw::Box block = getBlock(producer, numBlocks - 1 - back);
      if (read.findCommon(getClobberedBytes(producer.ofm, block)))
        safe = job + back;
    }
  }
  return safe;
}

//===----------------------------------------------------------------------===//
// HazardTracker
//===----------------------------------------------------------------------===//

void HazardTracker::retire(Queue &queue, unsigned remaining) {
  while (queue.size() > remaining)
    queue.pop_front();
}

/// Fails if one of `accesses` conflicts with a command in `queue`.
Error HazardTracker::checkApart(llvm::StringRef rule,
                                llvm::ArrayRef<Access> accesses,
                                const Queue &queue) const {
  for (const Pending &pending : llvm::reverse(queue)) {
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
              pending.word, pending.op ? "KERNEL_WAIT" : "DMA_WAIT");
      }
    }
  }
  return Error::success();
}

/// Checks the BLOCKDEP of a kernel operation that follows an incomplete one.
Error HazardTracker::checkSuccession(const Pending &first,
                                     const Pending &second) const {
  const KernelOperation &op = *second.op;
  if (op.blockDependency == 0)
    return Error::success();

  if (!target.getTableMemory().isReserved &&
      first.op->activation == hw::Activation::Table &&
      op.activation != hw::Activation::Table)
    return violation("C6",
                     "BLOCKDEP is {0}, so the accumulators may overwrite the "
                     "table of the command at word {1}; only 0 is safe",
                     op.blockDependency, first.word);

  const Access &produced = getAccess(first.footprint, Role::Ofm);
  for (const Access &access : second.footprint) {
    if (!access.isFeatureMapRead() || !access.findCommon(produced))
      continue;
    int64_t safe = getSafeDependency(
        target, *first.op, op, access.role == Role::Ifm ? op.ifm : op.ifm2);
    if (safe < op.blockDependency)
      return violation("C4",
                       "BLOCKDEP is {0}, so the {1} may be read before the "
                       "command at word {2} writes it; at most {3} is safe",
                       op.blockDependency, access.getName(), first.word, safe);
  }
  return Error::success();
}

Error HazardTracker::issue(const KernelOperation &op, Footprint footprint,
                           size_t word) {
  if (Error error = checkOverlap(op, footprint))
    return error;
  if (Error error = checkApart("C1", footprint, dmas))
    return error;
  // BLOCKDEP is known to guard only feature maps.
  for (const Access &access : footprint)
    if (access.role == Role::Weights || access.role == Role::Scales)
      if (Error error = checkApart("C5", access, kernels))
        return error;

  Pending issued{&op, std::move(footprint), word};
  if (!kernels.empty())
    if (Error error = checkSuccession(kernels.back(), issued))
      return error;
  kernels.push_back(std::move(issued));
  retire(kernels, target.getConcurrency().kernelOperations);
  return Error::success();
}

Error HazardTracker::issue(const Dma &dma, Footprint footprint, size_t word) {
  const Access &source = getAccess(footprint, Role::Source);
  const Access &destination = getAccess(footprint, Role::Destination);
  // A copy onto itself changes nothing, in whatever order its bytes move.
  if (std::optional<int64_t> address = destination.findCommon(source);
      address && dma.source.offset != dma.destination.offset)
    return reportOverlap(destination, source, *address);
  if (Error error = checkApart("C2", footprint, kernels))
    return error;
  if (Error error = checkApart("C3", footprint, dmas))
    return error;
  dmas.push_back({nullptr, std::move(footprint), word});
  retire(dmas, target.getConcurrency().dmas);
  return Error::success();
}
