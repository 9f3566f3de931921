//===- U55Kernels.cpp - The U55's operations, for the cascader ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Kernels.h"
#include "Cascader/Search.h"

using namespace ethosu;
using namespace ethosu::u55;

/// The usual bytes of the registers that change for a kernel operation, and for
/// a copy and its wait.
constexpr int64_t kernelCommandBytes = 48, copyCommandBytes = 32;

static std::optional<int64_t> getRowGranule(const KernelOperation &op) {
  if (op.upscale == Upscale::None)
    return 1;
  // The NPU starts to upscale on an even row, and a taller window would not.
  return op.window.height == 1 ? std::optional(2) : std::nullopt;
}

cascader::Kernel U55Kernels::add(const Prototype &prototype) {
  const KernelOperation &op = prototype.operation;
  Traits traits{op.kind,
                op.window,
                op.upscale,
                op.operandScaling,
                op.activation,
                op.scalar.has_value(),
                op.ofmScale.has_value(),
                prototype.readsStreams};
  prototypes.push_back(prototype);
  return {.id = unsigned(prototypes.size() - 1),
          .family = families.try_emplace(traits, families.size()).first->second,
          .hasWeights = hasWeights(op.kind) && !prototype.readsStreams,
          .rowGranule = getRowGranule(op),
          .worksInPlace = !hasWeights(op.kind) && !isReducing(op.kind) &&
                          op.window == Window() && op.upscale == Upscale::None,
          // Arm's compilers sum over channels only in NHWC.
          .readsBricks = op.kind != OperationKind::ReduceSum,
          .writesSlices =
              op.kind == OperationKind::Conv && !prototype.readsStreams,
          .readsSlices = !isReducing(op.kind) && !isElementwise(op.kind) &&
                         !prototype.readsStreams};
}

/// Moves `map` to `place`, and keeps the meaning of its elements.
static void locate(FeatureMap &map, FeatureMap place) {
  place.isSigned = map.isSigned;
  place.zeroPoint = map.zeroPoint;
  map = place;
}

KernelOperation
U55Kernels::getOperation(cascader::KernelId kernel,
                         const cascader::Operands &operands) const {
  auto [op, unpaddedScale, readsStreams] = prototypes[kernel];
  locate(op.ofm, operands.output);
  locate(op.ifm, operands.inputs.front());
  if (op.hasIfm2Tensor())
    locate(op.ifm2, operands.inputs[1]);
  if (readsStreams)
    for (Span &stream : llvm::concat<Span>(op.weights, op.scales))
      stream = {operands.inputs[1].region,
                operands.inputs[1].bases[0] + stream.offset, stream.length};
  op.padding = operands.padding;
  if (unpaddedScale && op.padding.isZero())
    op.ofmScale = unpaddedScale;
  return op;
}

KernelOperation U55Kernels::getOperation(const cascader::Workload &work) const {
  KernelOperation op = getOperation(work.kernel, work.operands);
  if (!hasWeights(op.kind) || prototypes[work.kernel].readsStreams)
    return op;
  // The cores are taken to share the streams evenly.
  int64_t cores = target.getNumCores();
  auto getSpan = [&](int64_t bytes) {
    return Span{work.weightRegion, 0,
                roundUp(bytes / cores, U55Target::streamAlignment)};
  };
  op.weights.assign(cores, getSpan(work.weights.weights));
  op.scales.assign(cores, getSpan(work.weights.scales));
  return op;
}

cascader::Configuration
U55Kernels::choose(const cascader::Workload &work) const {
  KernelOperation op = getOperation(work);
  BlockChoice choice =
      prototypes[work.kernel].readsStreams
          ? target.chooseBlockOfDepth(op, encodedBlockDepth, system)
          : target.chooseBlock(op, system);
  return {choice.block, choice.traversal};
}

cascader::Load
U55Kernels::estimate(const cascader::Workload &work,
                     const cascader::Configuration &configuration) const {
  KernelOperation op = getOperation(work);
  op.block = configuration.block;
  op.traversal = configuration.traversal;
  Cost cost = target.estimateCost(op, system);
  int64_t flashCycles = target.estimateFetch(kernelCommandBytes, system).cycles;
  if (system.mode.constantPort != system.mode.cachePort)
    flashCycles += cost.ports[system.mode.constantPort].cycles;
  return {std::max(cost.cycles, flashCycles), flashCycles};
}

int64_t U55Kernels::estimateCopy(int64_t bytes) const {
  Dma copy{{constantRegion, 0, bytes},
           {cascader::getSramRegion(system), 0, bytes}};
  return target.estimateFetch(copyCommandBytes, system).cycles +
         target.estimateCycles(copy, system);
}
