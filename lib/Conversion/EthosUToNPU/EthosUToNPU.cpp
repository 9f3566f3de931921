//===- EthosUToNPU.cpp - Expand cascades into commands --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Conversion/Passes.h"
#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/EthosU/Deployment.h"
#include "EthosU/Dialect/NPU/Weights.h"
#include "EthosU/Hardware/Payload.h"
#include "EthosU/Transforms/Network.h"
#include "TableSlots.h"

namespace ethosu {
#define GEN_PASS_DEF_ETHOSUTONPU
#include "EthosU/Conversion/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

/// A 16-bit table is stored as a base and a slope for each interval.
static std::vector<uint8_t> getTableBytes(DenseIntElementsAttr table) {
  unsigned bits = table.getType().getElementTypeBitWidth();
  SmallVector<int64_t> entries;
  for (const APInt &entry : table)
    entries.push_back(entry.getSExtValue());
  std::vector<uint8_t> bytes;
  auto append = [&](int64_t value) {
    for (unsigned bit = 0; bit < bits; bit += 8)
      bytes.push_back(value >> bit);
  };
  for (size_t i = 0; i < entries.size() - (bits == 16); ++i) {
    append(entries[i]);
    if (bits == 16)
      append(entries[i + 1] - entries[i]);
  }
  return bytes;
}

namespace {
/// Writes the commands of one program.
class Expander {
public:
  Expander(const Network &network, const Plan &plan, const hw::Target &target,
           npu::ConstantPool &pool, Block *body)
      : network(network), plan(plan), target(target), pool(pool),
        builder(OpBuilder::atBlockEnd(body)), tables(target.getTableMemory()) {}

  LogicalResult expand(Run cascade);

private:
  LogicalResult emitSlice(const Step &step, Range channels);
  npu::SpanAttr stage(const Step &step, npu::WeightsAttr weights);
  void loadTable(Operation *source, hw::KernelOperation &op);

  const Network &network;
  const Plan &plan;
  const hw::Target &target;
  npu::ConstantPool &pool;
  OpBuilder builder;
  TableSlots tables;
  DenseMap<Attribute, hw::Span> tableSpans;
  /// By part and first channel.
  DenseMap<std::pair<unsigned, int64_t>, npu::WeightsAttr> slices;
  /// The slices that the current cascade has streamed.
  size_t numStreamed = 0;
  DenseSet<unsigned> stagedParts;
};
} // namespace

npu::SpanAttr Expander::stage(const Step &step, npu::WeightsAttr weights) {
  const std::optional<Staging> &staging = plan.schedules[step.part].staging;
  if (!staging)
    return nullptr;
  size_t turn = staging->streamed ? numStreamed++ : 0;
  auto buffer = builder.getAttr<npu::SpanAttr>(
      staging->region, staging->addresses[turn % staging->addresses.size()],
      staging->bytes);
  if (staging->streamed || stagedParts.insert(step.part).second)
    npu::DmaOp::create(builder, network.ops[step.part]->getLoc(), weights,
                       buffer);
  return buffer;
}

void Expander::loadTable(Operation *source, hw::KernelOperation &op) {
  DenseIntElementsAttr table =
      cast<ComputeOpInterface>(source).getOutput().table;
  if (!table)
    return tables.skip();
  auto [entry, isNew] = tableSpans.try_emplace(table);
  if (isNew)
    entry->second = pool.add(getTableBytes(table));
  if (std::optional<hw::Dma> load = tables.use(entry->second, op))
    npu::createCommand(builder, source->getLoc(), *load);
}

LogicalResult Expander::emitSlice(const Step &step, Range channels) {
  const Part &part = network.graph.parts[step.part];
  const Schedule &schedule = plan.schedules[step.part];
  Operation *source = network.ops[step.part];
  hw::KernelOperation op =
      getOperation(network.graph, part,
                   {{step.rows.begin, 0, channels.begin},
                    {step.rows.size(), schedule.stripe.width, channels.size()}},
                   plan.buffers);
  op.block = schedule.block;
  op.traversal = schedule.traversal;

  npu::WeightsAttr weights;
  npu::SpanAttr staged;
  if (part.hasWeights()) {
    npu::WeightsAttr &known = slices[{step.part, channels.begin}];
    if (!known)
      known = npu::getWeights(cast<ConvolutionOpInterface>(source), channels,
                              op.block.depth, op.traversal);
    weights = known;
    staged = stage(step, weights);
  }
  loadTable(source, op);
  llvm::Expected<hw::ShramLayout> shram = target.layOutShram(op);
  if (!shram)
    return source->emitOpError("cannot have its block: ")
           << llvm::toString(shram.takeError());
  op.shram = *shram;

  auto kernel = npu::KernelOp::create(builder, source->getLoc(), op);
  kernel.setFilterAttr(weights);
  kernel.setStagedAttr(staged);
  return success();
}

LogicalResult Expander::expand(Run cascade) {
  numStreamed = 0;
  std::vector<Step> steps = traceCascade(network.graph, plan, cascade);
  for (ArrayRef<Step> rest = steps; !rest.empty();) {
    ArrayRef<Step> together = rest.take_front(1 + rest.front().handsOnSlices);
    rest = rest.drop_front(together.size());
    int64_t depth = network.graph.parts[together.front().part].getShape().depth;
    int64_t slice = plan.schedules[together.front().part].stripe.depth;
    for (int64_t first = 0; first < depth; first += slice)
      for (const Step &step : together)
        if (failed(emitSlice(step, {first, std::min(first + slice, depth)})))
          return failure();
  }
  return success();
}

/// The plan as `program` sees it, if region 1 ends at `arenaBytes`.
static Plan separateEdges(Plan plan, const Network::Call &call,
                          npu::ProgramOp program, int64_t arenaBytes) {
  auto move = [&](ArrayRef<unsigned> tensors, ArrayRef<int64_t> offsets,
                  unsigned region) {
    for (auto [tensor, offset] : llvm::zip_equal(tensors, offsets))
      if (offset >= arenaBytes)
        plan.buffers[tensor] = {region,
                                offset - getSeparateBase(offsets, arenaBytes)};
  };
  move(call.inputs, program.getInputs(), hw::inputRegion);
  move(call.outputs, program.getOutputs(), hw::outputRegion);
  return plan;
}

static LogicalResult lowerCall(const Network &network, const Plan &plan,
                               Network::Call call, const hw::Target &target,
                               npu::ConstantPool &pool) {
  auto getOffsets = [&](ArrayRef<unsigned> tensors) {
    return llvm::map_to_vector(
        tensors, [&](unsigned tensor) { return plan.buffers[tensor].address; });
  };
  OpBuilder builder(call.callee);
  auto program = npu::ProgramOp::create(
      builder, call.callee.getLoc(), call.callee.getName(),
      getOffsets(call.inputs), getOffsets(call.outputs));
  std::optional<Plan> separate;
  if (auto end = program->getParentOp()->getAttrOfType<IntegerAttr>(
          separateIoAttrName))
    separate = separateEdges(plan, call, program, end.getInt());
  Expander expander(network, separate ? *separate : plan, target, pool,
                    &program.getRegion().emplaceBlock());
  for (Run cascade : plan.cascades)
    if (cascade.begin >= call.parts.begin && cascade.end <= call.parts.end &&
        network.graph.parts[cascade.begin].operation &&
        failed(expander.expand(cascade)))
      return failure();

  builder.setInsertionPoint(call.op);
  auto invoke =
      npu::InvokeOp::create(builder, call.op.getLoc(), call.op.getResultTypes(),
                            call.op.getCalleeAttr(), call.op.getOperands());
  invoke->setDiscardableAttrs(call.op->getDiscardableAttrDictionary());
  call.op.replaceAllUsesWith(invoke);
  call.op.erase();
  call.callee.erase();
  return success();
}

static LogicalResult lower(ModuleOp module) {
  FailureOr<hw::System> system = getSystem(module);
  if (failed(system))
    return failure();
  if (!module.getOps<npu::RegionsOp>().empty())
    return emitError(module.getLoc(), "the module is already compiled");
  Network::Runs cascades = Network::dissolveCascades(module);
  FailureOr<std::vector<Network>> networks = Network::getAll(module);
  if (failed(networks))
    return failure();

  npu::ConstantPool pool;
  int64_t arenaBytes = 0, fastBytes = 0;
  for (const Network &network : *networks) {
    FailureOr<Plan> plan = network.readPlan(cascades);
    if (failed(plan))
      return failure();
    arenaBytes =
        std::max(arenaBytes, plan->getBytes(network.graph, hw::arenaRegion));
    fastBytes =
        std::max(fastBytes, plan->getBytes(network.graph, hw::fastRegion));
    for (const auto &[tensor, constant] : network.constants)
      plan->buffers[tensor].address = pool.add(constant.readBytes()).offset;
    for (const Network::Call &call : network.calls)
      if (failed(lowerCall(network, *plan, call, *system->target, pool)))
        return failure();
  }
  if (fastBytes && !system->mode.hasFastRegion())
    return emitError(module.getLoc()) << "the plan uses region 2, which "
                                      << system->mode.name << " does not have";
  if (auto end = module->getAttrOfType<IntegerAttr>(separateIoAttrName))
    arenaBytes = end.getInt();
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  npu::RegionsOp::create(builder, module.getLoc(), arenaBytes, fastBytes,
                         pool.getAttr(module.getContext()));
  return success();
}

namespace {
struct EthosUToNPU : ethosu::impl::EthosUToNPUBase<EthosUToNPU> {
  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }
};
} // namespace
