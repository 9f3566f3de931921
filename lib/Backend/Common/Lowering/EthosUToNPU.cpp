//===- EthosUToNPU.cpp - Expand cascades into commands --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Casts.h"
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

/// Writes the commands of each issue at the end of the program of its step.
static LogicalResult emitCommands(const Network &network,
                                  ArrayRef<Issue> issues,
                                  const KernelSelector &selector,
                                  MutableArrayRef<npu::ProgramOp> programs) {
  // By part and first channel.
  DenseMap<std::pair<unsigned, int64_t>, npu::WeightsAttr> slices;
  for (const Issue &issue : issues) {
    auto builder = OpBuilder::atBlockEnd(programs[issue.step].getBody());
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

static SmallVector<int64_t> getOffsets(const Plan &plan,
                                       ArrayRef<unsigned> tensors) {
  return llvm::map_to_vector(
      tensors, [&](unsigned tensor) { return plan.buffers[tensor].address; });
}

/// Changes `plan` to how the NPU sees it, where the host's tensors have regions
/// of their own. Returns the buffers that it replaces, in that order.
static Buffers useSeparateRegions(Plan &plan, const Network::Call &call,
                                  ModuleOp module) {
  Buffers replaced;
  auto move = [&](ArrayRef<unsigned> tensors, ArrayRef<int64_t> offsets,
                  unsigned region, int64_t base) {
    for (auto [tensor, offset] : llvm::zip_equal(tensors, offsets)) {
      if (offset < base)
        continue;
      replaced.emplace_back(tensor, plan.buffers[tensor]);
      plan.buffers[tensor] = {region, offset - base};
    }
  };
  SmallVector<int64_t> inputs = getOffsets(plan, call.inputs),
                       outputs = getOffsets(plan, call.outputs);
  if (auto end = module->getAttrOfType<IntegerAttr>(separateIoAttrName)) {
    move(call.inputs, inputs, hw::inputRegion,
         getSeparateBase(inputs, end.getInt()));
    move(call.outputs, outputs, hw::outputRegion,
         getSeparateBase(outputs, end.getInt()));
  }
  if (auto base = module->getAttrOfType<IntegerAttr>(separateStateAttrName))
    move(call.inputs, inputs, getStateRegion(module), base.getInt());
  return replaced;
}

/// Which argument or result of the host's function is the band `tensor`.
static std::optional<unsigned> findEdge(Network::Call call, unsigned tensor,
                                        bool isInput) {
  if (isInput) {
    auto argument = dyn_cast<BlockArgument>(skipCasts(call.op.getOperand(
        llvm::find(call.inputs, tensor) - call.inputs.begin())));
    return argument ? std::optional(argument.getArgNumber()) : std::nullopt;
  }
  Value result = call.op.getResult(llvm::find(call.outputs, tensor) -
                                   call.outputs.begin());
  for (OpOperand &use : call.op->getBlock()->getTerminator()->getOpOperands())
    if (skipCasts(use.get()) == result)
      return use.getOperandNumber();
  return std::nullopt;
}

/// Records in which step each band comes or goes.
static LogicalResult recordStrips(ModuleOp module, const Graph &graph,
                                  Network::Call call, ArrayRef<Issue> issues) {
  llvm::MapVector<unsigned, SmallVector<int64_t>> steps;
  for (const Issue &issue : issues)
    if (graph.parts[issue.part].bandRows &&
        !llvm::is_contained(steps[issue.part], issue.step))
      steps[issue.part].push_back(issue.step);
  if (steps.empty())
    return success();
  Builder builder(module);
  SmallVector<Attribute> strips;
  for (const auto &[index, own] : steps) {
    const Part &part = graph.parts[index];
    bool isInput = graph.tensors[part.inputs.front().tensor].isBand;
    std::optional<unsigned> edge = findEdge(
        call, (isInput ? part.inputs.front() : part.outputs.front()).tensor,
        isInput);
    if (!edge)
      return call.op.emitOpError(
          "can have bands only of the model's own inputs and outputs");
    strips.push_back(builder.getAttr<StripsAttr>(
        isInput, *edge, part.getShape().height, part.bandRows,
        builder.getDenseI64ArrayAttr(own)));
  }
  module->setAttr(stripsAttrName, builder.getArrayAttr(strips));
  return success();
}

static LogicalResult lowerCall(const Network &network, Plan &plan,
                               Network::Call call,
                               const KernelSelector &selector,
                               npu::ConstantPool &pool) {
  auto module = call.callee->getParentOfType<ModuleOp>();
  // A copy of the plan for each of many programs would take quadratic time.
  Buffers replaced = useSeparateRegions(plan, call, module);
  std::vector<Issue> issues =
      expand(network.graph, plan, call.parts, selector,
             [&](auto table) { return pool.add(table); });
  for (const auto &[tensor, buffer] : llvm::reverse(replaced))
    plan.buffers[tensor] = buffer;
  if (failed(recordStrips(module, network.graph, call, issues)))
    return failure();

  // With bands there is a program for each step, and the last has the results.
  OpBuilder builder(call.callee), caller(call.op);
  SmallVector<npu::ProgramOp> programs;
  unsigned last = issues.empty() ? 0 : issues.back().step;
  for (unsigned step = 0; step <= last; ++step) {
    std::string name = call.callee.getName().str();
    if (step < last)
      name += "_step" + std::to_string(step);
    size_t numResults = step < last ? 0 : call.outputs.size();
    programs.push_back(npu::ProgramOp::create(
        builder, call.callee.getLoc(), name, getOffsets(plan, call.inputs),
        getOffsets(plan, ArrayRef(call.outputs).take_front(numResults))));
    programs.back().getRegion().emplaceBlock();
    auto invoke = npu::InvokeOp::create(
        caller, call.op.getLoc(),
        call.op.getResults().take_front(numResults).getTypes(), name,
        call.op.getOperands());
    if (step == last) {
      invoke->setDiscardableAttrs(call.op->getDiscardableAttrDictionary());
      call.op.replaceAllUsesWith(invoke);
    }
  }
  if (failed(emitCommands(network, issues, selector, programs)))
    return failure();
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
  // A region is never empty, since a runtime would give it no address.
  if (auto base = module->getAttrOfType<IntegerAttr>(separateStateAttrName))
    arenaBytes = llvm::alignTo(std::max(arenaBytes, base.getInt() + 1),
                               hw::cacheLineBytes);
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
