//===- Tasks.cpp - The chains and indexed copies of a U85 -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tasks.h"
#include "Backend/U85/Dialect/U85Ops.h"
#include "Backend/U85/Model/Timing.h"
#include "Backend/U85/Model/Weights.h"

using namespace ethosu::u85;
using ethosu::Jobs;
using ethosu::Traffic;

//===----------------------------------------------------------------------===//
// Chains
//===----------------------------------------------------------------------===//

Traffic ChainTask::getTraffic() const {
  Traffic traffic;
  for (const KernelOperation &op : chain) {
    for (const Operand *input : op.getInputs())
      if (input->isInMemory())
        traffic.read(*input);
    for (const Span &stream : op.weights)
      traffic.readStream(stream);
    if (op.scales)
      traffic.readStream(*op.scales);
    if (op.table != TableKind::None)
      traffic.reads.push_back(op.getTableSpan());
    if (op.ofm.isInMemory())
      traffic.write(op.ofm);
  }
  return traffic;
}

Cost ChainTask::estimateCost(const System &system) const {
  return u85::estimateCost(llvm::to_vector<4>(llvm::make_pointer_range(chain)),
                           system);
}

/// How `op` goes through `input`, if Arm's compiler relies on that order.
static std::optional<Jobs> getJobs(const U85Target &target,
                                   const KernelOperation &op,
                                   const Operand &input) {
  if (isResize(op.kind)) {
    Jobs jobs = Jobs::get(op.shape, op.block, input.shape);
    for (auto [axis, sampling] : llvm::enumerate(op.sampling))
      jobs.propagator[axis] = {input.shape[axis], sampling.step,
                               sampling.divisor + 1, sampling.offset,
                               sampling.divisor};
    return jobs;
  }
  if (isWindowed(op.kind) && &input == &op.ifm) {
    Jobs jobs = Jobs::get(op.shape, op.block, input.shape, op.window,
                          op.padding, op.upscale == Upscale::None ? 1 : 2);
    jobs.slabDepth = isReducing(op.kind) ? getSlabDepth(target, op) : 0;
    jobs.turnsBack = true;
    return jobs;
  }
  if (op.kind == OperationKind::MatMul || input.shape != op.shape)
    return std::nullopt;
  return Jobs::get(op.shape, op.block, input.shape);
}

unsigned ChainTask::overlap(const Task *previous) {
  const KernelOperation *writer =
      previous ? &static_cast<const ChainTask *>(previous)->chain.back()
               : nullptr;
  // Nobody knows in what order a transposed or reversed OFM is written.
  int64_t safe =
      writer && !writer->isReoriented() ? U85Target::maxBlockDependency : 0;
  for (const KernelOperation &op : chain) {
    for (const Operand *input : op.getInputs()) {
      if (safe == 0 || !input->isInMemory() || !writer->ofm.isInMemory() ||
          !mayDepend(writer->ofm, *input))
        continue;
      std::optional<Jobs> jobs = getJobs(target, op, *input);
      safe =
          jobs ? countEarlyJobs(writer->ofm, writer->block, *input, *jobs, safe)
               : 0;
    }
  }
  for (KernelOperation &op : chain)
    op.blockDependency = safe;
  return safe;
}

mlir::Operation *ChainTask::createOps(mlir::OpBuilder &builder,
                                      mlir::Location loc) const {
  mlir::Operation *first = KernelOp::create(builder, loc, chain.front());
  for (const KernelOperation &link : llvm::drop_begin(chain))
    KernelOp::create(builder, loc, link);
  return first;
}

//===----------------------------------------------------------------------===//
// Indexed copies
//===----------------------------------------------------------------------===//

Traffic IndexedCopyTask::getTraffic() const {
  // An indexed side may touch any run that an index can name.
  auto getHull = [&](const Dma::Side &side, int64_t length) {
    int64_t across = (side.isIndexed ? dma.indices.largest : dma.numRuns - 1) *
                     side.runStride;
    int64_t down = (dma.numPlanes - 1) * side.planeStride;
    return Span{side.region,
                side.offset + std::min<int64_t>(across, 0) +
                    std::min<int64_t>(down, 0),
                std::abs(across) + std::abs(down) + length};
  };
  return {{getHull(dma.source, dma.length),
           getHull(dma.getIndexSide(), sizeof(int32_t))},
          {getHull(dma.destination, dma.length)}};
}

Cost IndexedCopyTask::estimateCost(const System &system) const {
  return u85::estimateCost(dma, system);
}

mlir::Operation *IndexedCopyTask::createOps(mlir::OpBuilder &builder,
                                            mlir::Location loc) const {
  return DmaOp::create(builder, loc, dma);
}
