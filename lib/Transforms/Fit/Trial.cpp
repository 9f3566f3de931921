//===- Trial.cpp - Estimates a form by compiling it alone -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial.h"
#include "Backend/Common/Lowering/Scoring.h"
#include "Cascader/Search.h"
#include "Dialect/EthosU/Annotations.h"
#include "Transforms/Schedule/Network.h"
#include "Transforms/Schedule/Resolution.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace ethosu;

/// The price of flash: a form with more weights must save this for each byte.
constexpr int64_t cyclesPerWeightByte = 2;
/// Each level of trials multiplies the work by the ops and forms of the last.
constexpr int mostLevels = 2;
/// The most ops for one form with all its inner trials. The larger bound takes
/// half a second, so it holds only until all trials together have made that
/// many.
constexpr int64_t largeAllowance = 16'384, smallAllowance = 1024;
/// A model with more forms that are too large to try is far beyond any SRAM.
constexpr int mostFailures = 8;

/// A module with an NPU function that computes a form, and a host that calls
/// it.
class Trials::Trial {
public:
  Trial(Operation *op, const Candidate &form);
  llvm::hash_code getHash();

  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
  /// For each argument and then the result, whether the real host touches it.
  SmallVector<bool> isShared;

private:
  Value import(Value value);
  void addHost();

  OpBuilder builder;
  IRMapping mapping;
};

/// Constants and views decide how an input is read, so they come along. What
/// another op computes becomes an argument.
Value Trials::Trial::import(Value value) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (isa_and_present<ConstantOp, ViewOp>(op)) {
    for (Value operand : op->getOperands())
      import(operand);
    return builder.clone(*op, mapping)->getResult(0);
  }
  isShared.push_back(!isEthosUOp(op));
  Value argument =
      function.front().addArgument(value.getType(), value.getLoc());
  mapping.map(value, argument);
  return argument;
}

void Trials::Trial::addHost() {
  Location loc = function.getLoc();
  builder.setInsertionPointAfter(function);
  auto host =
      func::FuncOp::create(builder, loc, "host", function.getFunctionType());
  builder.setInsertionPointToStart(host.addEntryBlock());
  auto call = func::CallOp::create(builder, loc, function, host.getArguments());
  func::ReturnOp::create(builder, loc, call.getResults());
}

Trials::Trial::Trial(Operation *op, const Candidate &form)
    : module(ModuleOp::create(op->getLoc())), builder(module->getBodyRegion()) {
  function = func::FuncOp::create(builder, op->getLoc(), "form",
                                  builder.getFunctionType({}, {}));
  function->setAttr(npuAttrName, builder.getUnitAttr());
  builder.setInsertionPointToStart(function.addEntryBlock());
  // Simplification is going to merge equal constants, so that ops share
  // weights.
  DenseMap<Attribute, Value> constants;
  for (Operation &part : *form.ops) {
    if (auto constant = dyn_cast<ConstantOp>(part)) {
      Value &first = constants[constant.getValue()];
      first = first ? first : import(constant);
      mapping.map(constant.getResult(), first);
      continue;
    }
    for (Value operand : part.getOperands())
      import(operand);
    builder.clone(part, mapping);
  }
  func::ReturnOp::create(builder, op->getLoc(), import(form.result));
  isShared.push_back(isSeenByHost(op->getResult(0)));
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           form.result.getType()));
  addHost();
}

llvm::hash_code Trials::Trial::getHash() {
  llvm::hash_code hash = llvm::hash_combine(function.getFunctionType(),
                                            llvm::hash_combine_range(isShared));
  DenseMap<Value, unsigned> numbers;
  auto getNumber = [&](Value value) {
    return llvm::hash_value(
        numbers.try_emplace(value, numbers.size()).first->second);
  };
  for (Operation &op : function.front())
    hash = llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                        &op, getNumber, getNumber,
                                        OperationEquivalence::IgnoreLocations));
  return hash;
}

static int64_t countWeightBytes(const cascader::Graph &graph,
                                const cascader::Plan &plan) {
  int64_t bytes = 0;
  for (auto [index, part] : llvm::enumerate(graph.parts))
    if (part.lastSharer.value_or(index) == index)
      bytes += plan.schedules[index].encoded.getTotal();
  return bytes;
}

int64_t Trials::run(Trial &trial) {
  for (RewriteSet *stage : stages)
    if (failed(stage->applyToTrial(*trial.module, mostOps - numOps)))
      return INT64_MAX;
  if (llvm::any_of(collectEthosUOps(*trial.module),
                   [&](Operation *op) { return backend.findObstacle(op); }) ||
      failed(
          resolveMovement(trial.function.front(), backend, mostOps - numOps)))
    return INT64_MAX;

  chainOps(trial.function.front(), backend);
  std::unique_ptr<KernelSelector> selector = backend.createSelector();
  FailureOr<std::vector<Network>> networks =
      Network::getAll(*trial.module, backend, *selector);
  if (failed(networks))
    return INT64_MAX;
  Network &network = networks->front();
  const Network::Call &call = network.calls.front();
  for (auto [tensor, isShared] :
       llvm::zip_equal(llvm::concat<const unsigned>(call.inputs, call.outputs),
                       trial.isShared))
    network.graph.tensors[tensor].isShared = isShared;
  cascader::Plan plan = cascader::planLayerByLayer(
      network.graph, backend.getSystem(), selector->getKernels());
  return scorePlan(network, plan, *selector) +
         cyclesPerWeightByte * countWeightBytes(network.graph, plan);
}

int64_t Trials::estimate(Operation *op, const Candidate &form) {
  if (level == 0)
    mostOps = std::max(largeAllowance, numOps + smallAllowance);
  if (level == mostLevels || numOps >= mostOps || numFailures == mostFailures)
    return INT64_MAX;
  Trial trial(op, form);
  size_t key = llvm::hash_combine(trial.getHash(), level);
  if (auto found = known.find(key); found != known.end())
    return found->second;

  ++level;
  int64_t cycles = run(trial);
  --level;
  numOps += llvm::range_size(trial.function.getOps<ComputeOpInterface>());
  numFailures += level == 0 && cycles == INT64_MAX;
  if (level == 0 || numOps < mostOps)
    known[key] = cycles;
  return cycles;
}
