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
#include "Selection.h"
#include "Transforms/Schedule/Network.h"
#include "U55Backend.h"

namespace ethosu::u55 {
#define GEN_PASS_DEF_ETHOSUTONPU
#include "Backend/U55/Lowering/Passes.h.inc"
} // namespace ethosu::u55

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;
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

/// Writes the commands of one program at the end of `body`.
static LogicalResult emitCommands(const Network &network, const Plan &plan,
                                  Range parts, const U55Kernels &selected,
                                  npu::ConstantPool &pool, Block *body) {
  auto findTable = [&](unsigned part) -> std::optional<hw::Span> {
    if (auto table =
            cast<ComputeOpInterface>(network.ops[part]).getOutput().table)
      return pool.add(getTableBytes(table));
    return std::nullopt;
  };
  auto builder = OpBuilder::atBlockEnd(body);
  // By part and first channel.
  DenseMap<std::pair<unsigned, int64_t>, npu::WeightsAttr> slices;
  for (Issue &issue : expand(network.graph, plan, parts, selected, findTable)) {
    Operation *source = network.ops[issue.part];
    KernelOperation &op = issue.operation;
    llvm::Expected<ShramLayout> shram = selected.target.layOutShram(op);
    if (!shram)
      return source->emitOpError("cannot have its block: ")
             << llvm::toString(shram.takeError());
    op.shram = *shram;

    npu::WeightsAttr &weights = slices[{issue.part, issue.channels.begin}];
    if (auto convolution = dyn_cast<ConvolutionOpInterface>(source);
        convolution && !weights)
      weights = npu::getWeights(convolution, issue.channels, op.block.depth,
                                op.traversal);
    npu::SpanAttr staged;
    if (issue.staged)
      staged = npu::SpanAttr::get(builder.getContext(), *issue.staged);
    if (issue.copiesWeights)
      npu::DmaOp::create(builder, source->getLoc(), weights, staged);
    if (issue.tableLoad)
      npu::createCommand(builder, source->getLoc(), *issue.tableLoad);
    auto created = npu::KernelOp::create(builder, source->getLoc(), op);
    created.setFilterAttr(weights);
    created.setStagedAttr(staged);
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
                               Network::Call call, const U55Kernels &selected,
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
  if (failed(emitCommands(network, plan, call.parts, selected, pool,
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
  FailureOr<hw::System> system = getSystem(module);
  if (failed(system))
    return failure();
  if (!module.getOps<npu::RegionsOp>().empty())
    return emitError(module.getLoc(), "the module is already compiled");
  Network::Runs cascades = Network::dissolveCascades(module);
  U55Selector selector(*system);
  FailureOr<std::vector<Network>> networks =
      Network::getAll(module, U55Backend(*system), selector);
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
      if (failed(lowerCall(network, *plan, call, selector, pool)))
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
struct EthosUToNPU : u55::impl::EthosUToNPUBase<EthosUToNPU> {
  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }
};
} // namespace
