//===- Tasks.cpp - The kernel operations of a U55, as tasks ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tasks.h"
#include "Backend/U55/Dialect/U55Ops.h"

using namespace ethosu;
using namespace ethosu::u55;

Traffic KernelTask::getTraffic() const {
  Traffic traffic;
  traffic.read(op.ifm);
  if (op.hasIfm2Tensor())
    traffic.read(op.ifm2);
  for (const Span &stream : llvm::concat<const Span>(op.weights, op.scales))
    traffic.readStream(stream);
  traffic.write(op.ofm);

  TableMemory tables = target.getTableMemory();
  if (op.activation == Activation::Table)
    traffic.reads.push_back({shramRegion,
                             tables.offset + op.tableSlot * tables.slotBytes,
                             op.getTableBytes()});
  // Where no banks are reserved for tables, other operations use them too.
  else if (!tables.isReserved)
    traffic.writes.push_back(
        {shramRegion, tables.offset, tables.numSlots * tables.slotBytes});
  return traffic;
}

/// Whether `map` is written transposed or reversed.
static bool isReordered(const FeatureMap &map) {
  bool hasRows = map.shape.height > 1, hasColumns = map.shape.width > 1;
  return map.layout == Layout::NHWC &&
         ((hasRows && map.strideY < 0) || (hasColumns && map.strideX < 0) ||
          (hasRows && hasColumns && map.strideY < map.strideX));
}

unsigned
KernelTask::getSafeBlockDependency(const KernelOperation &previous) const {
  // The accumulators would overwrite a table that is still in use.
  if (!target.getTableMemory().isReserved &&
      previous.activation == Activation::Table &&
      op.activation != Activation::Table)
    return 0;
  if (isReordered(previous.ofm))
    return 0;
  int64_t most = target.getConcurrency().maxBlockDependency;
  bool feedsIfm = mayDepend(previous.ofm, op.ifm);
  bool feedsIfm2 = op.hasIfm2Tensor() && mayDepend(previous.ofm, op.ifm2);
  if (!feedsIfm && !feedsIfm2)
    return most;
  // Arm's compiler relies on the order of jobs only for one whole input.
  const FeatureMap &input = feedsIfm ? op.ifm : op.ifm2;
  if (feedsIfm2 && (feedsIfm || input.shape != op.ofm.shape))
    return 0;
  Jobs jobs = Jobs::get(op.ofm.shape, op.block, input.shape, op.window,
                        op.padding, op.upscale == Upscale::None ? 1 : 2);
  if (isReducing(op.kind))
    jobs.slabDepth = target.getSlabDepth(op);
  return countEarlyJobs(previous.ofm, previous.block, input, jobs, most);
}

unsigned KernelTask::overlap(const Task *previous) {
  return op.blockDependency =
             previous ? getSafeBlockDependency(getOperation(*previous)) : 0;
}

mlir::Operation *KernelTask::createOps(mlir::OpBuilder &builder,
                                       mlir::Location loc) const {
  return npu::KernelOp::create(builder, loc, op);
}
