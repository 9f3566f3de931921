//===- EthosUToNPU.cpp - Expand cascades into commands --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/Weights.h"
#include "EthosU/Hardware/Payload.h"
#include "Expansion.h"
#include "Passes.h"
#include "Programs.h"
#include "Transforms/Schedule/Network.h"

namespace ethosu {
#define GEN_PASS_DEF_ETHOSUTONPU
#include "Backend/Common/Lowering/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

/// Writes the commands of one program at the end of `body`.
static LogicalResult emitCommands(const Network &network, const Plan &plan,
                                  Range parts, const KernelSelector &selector,
                                  npu::ConstantPool &pool, Block *body) {
  auto builder = OpBuilder::atBlockEnd(body);
  // By part and first channel.
  DenseMap<std::pair<unsigned, int64_t>, npu::WeightsAttr> slices;
  for (const Issue &issue :
       expand(network.graph, plan, parts, selector,
              [&](auto table) { return pool.add(table); })) {
    Operation *source = network.ops[issue.part];
    auto tasks = selector.createTasks(issue);
    if (!tasks)
      return source->emitOpError("cannot have its block: ")
             << llvm::toString(tasks.takeError());

    npu::WeightsAttr &weights = slices[{issue.part, issue.channels.begin}];
    if (!weights && network.graph.parts[issue.part].hasWeights()) {
      weights = selector.getWeights(issue.getSlice());
      if (issue.stagesScalesOnly)
        weights = npu::stageScalesOnly(weights);
    }
    npu::SpanAttr staged;
    if (issue.staged)
      staged = npu::SpanAttr::get(builder.getContext(), *issue.staged);

    if (issue.copiesWeights)
      npu::DmaOp::create(builder, source->getLoc(), weights, staged);
    for (const Copy &load : issue.tableLoads)
      createOps(builder, source->getLoc(), load);
    for (const std::unique_ptr<Task> &task : *tasks) {
      Operation *created = task->createOps(builder, source->getLoc());
      if (!weights)
        continue;
      cast<npu::KernelOpInterface>(created).setFilterAttr(weights);
      cast<npu::KernelOpInterface>(created).setStagedAttr(staged);
    }
  }
  return success();
}

using Buffers = SmallVector<std::pair<unsigned, Buffer>>;

/// Changes `plan` to how `program` sees it, if region 1 ends at `arenaBytes`.
/// Returns the buffers that it replaces, in that order.
static Buffers separateEdges(Plan &plan, const Network::Call &call,
                             npu::ProgramOp program, int64_t arenaBytes) {
  Buffers replaced;
  auto move = [&](ArrayRef<unsigned> tensors, ArrayRef<int64_t> offsets,
                  unsigned region) {
    for (auto [tensor, offset] : llvm::zip_equal(tensors, offsets)) {
      if (offset < arenaBytes)
        continue;
      replaced.emplace_back(tensor, plan.buffers[tensor]);
      plan.buffers[tensor] = {region,
                              offset - getSeparateBase(offsets, arenaBytes)};
    }
  };
  move(call.inputs, program.getInputs(), hw::inputRegion);
  move(call.outputs, program.getOutputs(), hw::outputRegion);
  return replaced;
}

static LogicalResult lowerCall(const Network &network, Plan &plan,
                               Network::Call call,
                               const KernelSelector &selector,
                               npu::ConstantPool &pool) {
  auto getOffsets = [&](ArrayRef<unsigned> tensors) {
    return llvm::map_to_vector(
        tensors, [&](unsigned tensor) { return plan.buffers[tensor].address; });
  };
  OpBuilder builder(call.callee);
  auto program = npu::ProgramOp::create(
      builder, call.callee.getLoc(), call.callee.getName(),
      getOffsets(call.inputs), getOffsets(call.outputs));
  // A copy of the plan for each of many programs would take quadratic time.
  Buffers replaced;
  if (auto end = program->getParentOp()->getAttrOfType<IntegerAttr>(
          separateIoAttrName))
    replaced = separateEdges(plan, call, program, end.getInt());
  if (failed(emitCommands(network, plan, call.parts, selector, pool,
                          &program.getRegion().emplaceBlock())))
    return failure();
  for (const auto &[tensor, buffer] : llvm::reverse(replaced))
    plan.buffers[tensor] = buffer;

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
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend)
    return failure();
  if (!module.getOps<npu::RegionsOp>().empty())
    return emitError(module.getLoc(), "the module is already compiled");
  Network::Runs cascades = Network::dissolveCascades(module);
  std::unique_ptr<KernelSelector> selector = backend->createSelector();
  FailureOr<std::vector<Network>> networks =
      Network::getAll(module, *backend, *selector);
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
      if (failed(lowerCall(network, *plan, call, *selector, pool)))
        return failure();
  }
  const hw::MemoryMode &mode = backend->getSystem().mode;
  if (fastBytes && !mode.hasFastRegion())
    return emitError(module.getLoc())
           << "the plan uses region 2, which " << mode.name << " does not have";
  if (auto end = module->getAttrOfType<IntegerAttr>(separateIoAttrName))
    arenaBytes = end.getInt();
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  npu::RegionsOp::create(builder, module.getLoc(), arenaBytes, fastBytes,
                         pool.getAttr(module.getContext()));
  return success();
}

namespace {
struct EthosUToNPU : ethosu::impl::EthosUToNPUBase<EthosUToNPU> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Backend::registerDialects(registry);
  }

  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }
};
} // namespace
