//===- Trial.cpp - Estimates a form by compiling it alone -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial.h"
#include "Cascader/Search.h"
#include "Dialect/EthosU/Annotations.h"
#include "Transforms/Schedule/Network.h"
#include "Transforms/Schedule/Resolution.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace ethosu;

/// The price of flash: a form with more weights must save this for each byte.
constexpr int64_t cyclesPerWeightByte = 2;

/// Constants and views decide how an input is read, so they come along. What
/// another op computes becomes an argument.
static void importValue(Value value, OpBuilder &builder, IRMapping &mapping) {
  if (mapping.contains(value))
    return;
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<ConstantOp, ViewOp>(op))
    return mapping.map(value, builder.getBlock()->addArgument(value.getType(),
                                                              value.getLoc()));
  for (Value operand : op->getOperands())
    importValue(operand, builder, mapping);
  builder.clone(*op, mapping);
}

/// Adds an NPU function that computes `result`, and a host that calls it.
static func::FuncOp isolate(const Candidate &form, ModuleOp module,
                            IRMapping &mapping) {
  Value result = form.result;
  Location loc = module.getLoc();
  OpBuilder builder = OpBuilder::atBlockEnd(module.getBody());
  auto callee = func::FuncOp::create(builder, loc, "form",
                                     builder.getFunctionType({}, {}));
  callee->setAttr(npuAttrName, builder.getUnitAttr());
  builder.setInsertionPointToStart(callee.addEntryBlock());
  for (Operation &op : *form.ops) {
    for (Value operand : op.getOperands())
      importValue(operand, builder, mapping);
    builder.clone(op, mapping);
  }
  importValue(result, builder, mapping);
  func::ReturnOp::create(builder, loc, mapping.lookup(result));
  callee.setType(builder.getFunctionType(callee.front().getArgumentTypes(),
                                         result.getType()));

  builder.setInsertionPointAfter(callee);
  auto host =
      func::FuncOp::create(builder, loc, "host", callee.getFunctionType());
  builder.setInsertionPointToStart(host.addEntryBlock());
  auto call = func::CallOp::create(builder, loc, callee, host.getArguments());
  func::ReturnOp::create(builder, loc, call.getResults());
  return callee;
}

static bool isSeenByHost(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return !isEthosUOp(user) ||
           (isa<ViewOp, AssembleOp>(user) && isSeenByHost(user->getResult(0)));
  });
}

static int64_t countWeightBytes(const cascader::Graph &graph,
                                const cascader::Plan &plan) {
  int64_t bytes = 0;
  for (auto [index, part] : llvm::enumerate(graph.parts))
    if (part.lastSharer.value_or(index) == index)
      bytes += plan.schedules[index].encoded.getTotal();
  return bytes;
}

int64_t ethosu::estimateByTrial(Operation *op, const Candidate &form,
                                ArrayRef<RewriteSet *> stages,
                                const Backend &backend) {
  OwningOpRef<ModuleOp> trial = ModuleOp::create(op->getLoc());
  IRMapping mapping;
  func::FuncOp function = isolate(form, *trial, mapping);
  SmallVector<Value> inputs(function.getNumArguments());
  for (auto [outer, inner] : mapping.getValueMap())
    if (auto argument = dyn_cast<BlockArgument>(inner))
      inputs[argument.getArgNumber()] = outer;

  for (RewriteSet *stage : stages)
    if (failed(stage->applyToTrial(*trial)))
      return INT64_MAX;
  if (llvm::any_of(
          collectEthosUOps(*trial),
          [&](Operation *part) { return backend.findObstacle(part); }) ||
      failed(resolveMovement(function.front(), backend)))
    return INT64_MAX;

  std::unique_ptr<KernelSelector> selector = backend.createSelector();
  FailureOr<std::vector<Network>> networks =
      Network::getAll(*trial, backend, *selector);
  assert(succeeded(networks) && "the trial is fitted and resolved");
  Network &network = networks->front();
  // Only what the real host touches has to lie in the arena.
  const Network::Call &call = network.calls.front();
  for (auto [tensor, input] : llvm::zip_equal(call.inputs, inputs))
    network.graph.tensors[tensor].isShared = !isEthosUOp(input.getDefiningOp());
  network.graph.tensors[call.outputs.front()].isShared =
      isSeenByHost(op->getResult(0));
  cascader::Plan plan = cascader::planLayerByLayer(
      network.graph, backend.getSystem(), selector->getKernels());
  return selector->score(network, plan) +
         cyclesPerWeightByte * countWeightBytes(network.graph, plan);
}
