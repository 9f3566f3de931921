//===- U85Kernels.cpp - The U85's kernels, for the cascader ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U85Kernels.h"
#include "BlockSearch.h"
#include "Cascader/Search.h"
#include "Orientation.h"
#include "Timing.h"

using namespace ethosu;
using namespace ethosu::u85;
using Kind = Prototype::Kind;

/// The usual bytes of the registers that change for a kernel operation, for one
/// in a chain, which writes many afresh, and for a copy and its wait.
constexpr int64_t kernelCommandBytes = 56, linkCommandBytes = 100,
                  copyCommandBytes = 32;

/// Arm's compiler changes the signedness of bytes by a pool.
static bool needsArmsPool(const KernelOperation &op, const System &system) {
  return !system.allowsExtensions && op.ofm.elementBytes == 1 &&
         op.ifm.elementBytes == 1 && !op.ifm.hasTypeOf(op.ofm);
}

static std::vector<int64_t> getTraits(const Prototype &prototype,
                                      const System &system) {
  std::vector<int64_t> traits{int64_t(prototype.kind),
                              prototype.hasScaleStream};
  for (const KernelOperation &op : prototype.chain) {
    const Window &window = op.window;
    traits.insert(traits.end(),
                  {int64_t(op.kind), window.height, window.width,
                   window.strideY, window.strideX, window.dilationY,
                   window.dilationX, op.sampling[1].divisor,
                   op.sampling[1].step, op.ofm.elementBytes,
                   op.accumulators.bits, needsArmsPool(op, system)});
  }
  return traits;
}

cascader::Kernel U85Kernels::add(const Prototype &prototype) {
  cascader::Kernel kernel{
      .id = unsigned(prototypes.size()),
      .family =
          families.try_emplace(getTraits(prototype, system), families.size())
              .first->second,
      .hasWeights = prototype.hasScaleStream};
  prototypes.push_back(prototype);
  if (prototype.kind == Kind::Gather || prototype.kind == Kind::Scatter) {
    kernel.readsBricks = kernel.hasOtherBricks = false;
    return kernel;
  }

  const KernelOperation &head = prototype.chain.front();
  bool isByChannel = isWindowed(head.kind) && !isReducing(head.kind);
  kernel.worksInPlace =
      isElementwise(head.kind) ||
      (isByChannel && isPool(head.kind) && head.window == Window());
  // Arm's compiler sums int32 over the channels only in NHWC.
  kernel.readsBricks =
      head.kind != OperationKind::ReduceSum || head.ifm.elementBytes < 4;
  kernel.writesSlices =
      head.kind == OperationKind::Conv && !prototype.hasSideInputs;
  kernel.readsSlices =
      isByChannel && head.readsIfm() && !prototype.hasSideInputs;
  return kernel;
}

/// Moves `operand` to `place`, and keeps the meaning of its elements.
static void locate(Operand &operand, FeatureMap place) {
  place.isSigned = operand.isSigned;
  place.zeroPoint = operand.zeroPoint;
  static_cast<FeatureMap &>(operand) = place;
}

/// Turns an addition of zero into the pool that does the same.
static void usePool(KernelOperation &op) {
  op.kind = OperationKind::SumPool;
  op.ifm2 = {};
  if (op.ifm.elementBytes < 4)
    return;
  op.kind = OperationKind::Rescale;
  op.ifm2 = op.ifm;
  op.accumulators.start = Accumulators::Start::Load;
}

/// A kernel operation takes 64 bits as two elements.
static FeatureMap splitLongElements(FeatureMap map) {
  if (map.elementBytes == 8) {
    map.shape.depth *= 2;
    map.strideC = map.elementBytes = 4;
  }
  return map;
}

/// Makes `op` write `output`, whose axes may be in any order.
static void orient(KernelOperation &op, const FeatureMap &output) {
  std::optional<Orientation> orientation = Orientation::get(output);
  assert(orientation && "resolving movement leaves only writable results");
  locate(op.ofm, orientation->stored);
  op.axisOrder = orientation->order;
  op.reversedAxis = orientation->reversedAxis;
}

/// Gives the first operation of a chain all that depends on its stripe and its
/// operands.
static void adaptHead(KernelOperation &head, Kind kind,
                      const cascader::Operands &operands,
                      const System &system) {
  if (isWindowed(head.kind))
    head.padding = operands.padding;
  // The input of a stripe starts at the first pixel that it samples.
  if (auto &[divisor, step, offset] = head.sampling[0]; isResize(head.kind)) {
    offset += operands.origin.height * step;
    offset = offset < 0 ? offset : offset % divisor;
  }
  // Only a pool can write in every order, and it copies int32 twice as fast.
  if (kind != Kind::Chain && !head.ifm.isUInt16() &&
      (head.isReoriented() || needsArmsPool(head, system) ||
       (kind != Kind::Identity && head.ifm.elementBytes == 4)))
    usePool(head);
  // It reads no IFM, but Arm's compiler still points that at the same bytes.
  if (!head.readsIfm()) {
    head.ifm = head.ifm2;
    head.ifm.elementBytes = 1;
  }
}

Chain U85Kernels::getChain(cascader::KernelId kernel,
                           const cascader::Operands &operands) const {
  const Prototype &prototype = prototypes[kernel];
  Chain chain = prototype.chain;
  if (chain.empty())
    return chain;
  auto adapt = [&](const FeatureMap &map) {
    return prototype.kind == Kind::Scatter ? splitLongElements(map) : map;
  };

  FeatureMap output = adapt(operands.output);
  const FeatureMap *next = operands.inputs.begin();
  for (KernelOperation &op : chain) {
    op.shape = op.ofm.shape = output.shape;
    for (auto [input, isRead] :
         {std::pair(&op.ifm, op.readsIfm()), {&op.ifm2, op.readsIfm2()}}) {
      if (isRead && input->isInMemory())
        locate(*input, adapt(*next++));
      else if (isRead)
        input->shape = input->isChained() ? op.shape : Shape{1, 1, 1};
    }
  }
  orient(chain.back(), output);
  adaptHead(chain.front(), prototype.kind, operands, system);
  return chain;
}

std::optional<Dma>
U85Kernels::getIndexedCopy(cascader::KernelId kernel,
                           const cascader::Operands &operands) const {
  Kind kind = prototypes[kernel].kind;
  if (kind != Kind::Gather && kind != Kind::Scatter)
    return std::nullopt;
  // A row is a plane, and a pixel a run.
  bool gathers = kind == Kind::Gather;
  const FeatureMap &source = operands.inputs[gathers ? 0 : 2],
                   &indices = operands.inputs[1], &output = operands.output;
  int64_t numPlanes = output.shape.height, numRuns = indices.shape.depth;
  auto getSide = [](const FeatureMap &map, bool isIndexed) {
    return Dma::Side{map.region, map.bases[0], map.strideX, map.strideY,
                     isIndexed};
  };
  return Dma{getSide(source, gathers),
             getSide(output, !gathers),
             output.shape.depth * output.elementBytes,
             numPlanes > 1 ? 3u : 2u,
             numRuns,
             numPlanes,
             {indices.region, indices.bases[0],
              (gathers ? source : output).shape.width - 1,
              indices.strideY - numRuns * indices.elementBytes}};
}

void U85Kernels::configure(Chain &chain,
                           const cascader::Configuration &configuration) {
  for (KernelOperation &op : chain) {
    op.block = configuration.block;
    op.microBlock = configuration.microBlock;
    if (op.kind == OperationKind::Conv)
      op.traversal = configuration.traversal;
  }
}

Chain U85Kernels::getTypicalChain(const cascader::Workload &work) const {
  Chain chain = getChain(work.kernel, work.operands);
  if (!chain.empty() && chain.front().kind == OperationKind::MatMul)
    for (KernelOperation &op : chain)
      op.shape.height = op.ifm.shape.height = op.ifm2.shape.height =
          op.ofm.shape.height = 1;
  if (!prototypes[work.kernel].hasScaleStream)
    return chain;
  auto getSpan = [&](int64_t bytes) {
    return Span{work.weightRegion, 0,
                roundUp(bytes, U85Target::streamAlignment)};
  };
  KernelOperation &head = chain.front();
  head.scales = getSpan(work.weights.scales);
  head.scales->region = work.scaleRegion.value_or(work.weightRegion);
  // The decoders are taken to share the weights evenly.
  if (hasWeightStream(head.kind))
    head.weights.assign(target.config.decoders,
                        getSpan(work.weights.weights / target.config.decoders));
  return chain;
}

cascader::Configuration
U85Kernels::choose(const cascader::Workload &work) const {
  Chain chain = getTypicalChain(work);
  // A copy has no blocks.
  if (chain.empty())
    return {work.operands.output.shape};
  chooseBlock(chain, system);
  const KernelOperation &head = chain.front();
  return {head.block, head.traversal, head.microBlock};
}

cascader::Load
U85Kernels::estimate(const cascader::Workload &work,
                     const cascader::Configuration &configuration) const {
  cascader::Load load;
  auto add = [&](const Cost &cost, int64_t commandBytes, int64_t count) {
    int64_t flashCycles = estimateFetch(commandBytes, system).cycles;
    if (system.mode.constantPort != system.mode.cachePort)
      flashCycles += cost.ports[system.mode.constantPort].cycles;
    load.cycles += count * std::max(cost.cycles, flashCycles);
    load.flashCycles += count * flashCycles;
  };
  if (Chain chain = getTypicalChain(work); !chain.empty()) {
    configure(chain, configuration);
    add(estimateCost(llvm::to_vector_of<const KernelOperation *, 4>(
                         llvm::make_pointer_range(chain)),
                     system),
        chain.size() == 1 ? kernelCommandBytes
                          : linkCommandBytes * chain.size(),
        work.operands.output.shape.height / chain.front().shape.height);
  }
  if (std::optional<Dma> dma = getIndexedCopy(work.kernel, work.operands))
    add(estimateCost(*dma, system), 2 * copyCommandBytes, 1);
  return load;
}

int64_t U85Kernels::estimateCopy(int64_t bytes) const {
  Dma copy = Dma::getPlain({constantRegion, 0, bytes},
                           {cascader::getSramRegion(system), 0, bytes});
  return estimateFetch(copyCommandBytes, system).cycles +
         estimateCost(copy, system).cycles;
}

bool U85Kernels::readsScalesSlowly() const {
  return isScaleChannelSlow(system);
}
