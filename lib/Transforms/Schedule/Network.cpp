//===- Network.cpp - From the IR to the cascader's graph ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Network.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Stages.h"
#include "Storage.h"
#include "Transforms/Utils/Rewrite.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace ethosu;
using cascader::Access;
using cascader::Part;

static bool isFunctionBody(Block *block) {
  return block->isEntryBlock() && isa<func::FuncOp>(block->getParentOp());
}

namespace {
class NetworkBuilder {
public:
  NetworkBuilder(Block &block, SymbolTable &symbols,
                 DenseSet<Operation *> &called, const Backend &backend,
                 KernelSelector &selector, Network::Form form)
      : block(block), symbols(symbols), called(called), backend(backend),
        selector(selector), form(form) {}

  FailureOr<Network> build() &&;

private:
  func::FuncOp getNpuCallee(Operation *op);
  unsigned addTensor(int64_t bytes);
  void bind(Value value, unsigned tensor);
  void addPart(Operation *op, Part part);
  void addHostValues(ValueRange values, SmallVectorImpl<Access> &accesses);
  void addHostPart(Operation *op, ValueRange inputs, ValueRange outputs);
  LogicalResult addCall(func::CallOp call, func::FuncOp callee);
  LogicalResult addState(StoreStateOp op);
  LogicalResult addBand(ComputeOpInterface copy, Part &part);
  LogicalResult addChain(ArrayRef<ComputeOpInterface> chain);
  LogicalResult addBody(Block &body);
  std::optional<Access> getAccess(Value value, Role role, unsigned lanes);

  Block &block;
  SymbolTable &symbols;
  /// The NPU functions that any network calls. Each has one set of addresses.
  DenseSet<Operation *> &called;
  const Backend &backend;
  KernelSelector &selector;
  Network::Form form;
  Network network;
  DenseMap<Value, unsigned> tensorOf;
  struct State {
    /// Its tensor is longer if new samples are appended to it.
    int64_t bytes = 0;
    /// The ops so far have overwritten nothing from here on.
    int64_t overwrittenEnd = 0;
  };
  /// The tensors that the NPU overwrites for the next inference.
  llvm::MapVector<unsigned, State> states;
};
} // namespace

func::FuncOp NetworkBuilder::getNpuCallee(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  auto callee = call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
  return callee && callee->hasAttr(npuAttrName) && !callee.isExternal()
             ? callee
             : nullptr;
}

unsigned NetworkBuilder::addTensor(int64_t bytes) {
  network.graph.tensors.push_back({bytes});
  network.values.emplace_back();
  return network.values.size() - 1;
}

void NetworkBuilder::bind(Value value, unsigned tensor) {
  tensorOf[value] = tensor;
  // A nested block has nowhere to say where its arguments and captures lie.
  Block *parent = value.getParentBlock();
  if (parent == &block ? isFunctionBody(parent) || isa<OpResult>(value)
                       : parent->getParentOp()->hasAttr(npuAttrName))
    network.values[tensor].push_back(value);
}

void NetworkBuilder::addPart(Operation *op, Part part) {
  network.graph.parts.push_back(std::move(part));
  network.ops.push_back(op);
}

/// Whether the plan covers a value that the NPU has no need of. Constants and
/// state belong to the runtime, and a rank of 0 may stand for an unknown shape.
static bool isPlanned(Value value) {
  Operation *op = value.getDefiningOp();
  return getSizeOrZero(value) > 0 && !getShape(value).empty() &&
         (op ? op->getNumOperands() > 0
             : isFunctionBody(value.getParentBlock()));
}

void NetworkBuilder::addHostValues(ValueRange values,
                                   SmallVectorImpl<Access> &accesses) {
  for (Value value : values)
    if (auto found = tensorOf.find(skipCasts(value)); found != tensorOf.end())
      accesses.push_back(Access::getWhole(
          found->second, network.graph.tensors[found->second].bytes));
}

void NetworkBuilder::addHostPart(Operation *op, ValueRange inputs,
                                 ValueRange outputs) {
  for (Value output : outputs)
    if (!tensorOf.contains(output) && isPlanned(output))
      bind(output, addTensor(getSizeOrZero(output)));
  Part part;
  addHostValues(inputs, part.inputs);
  addHostValues(outputs, part.outputs);
  part.runsForward = op->hasAttr(runsForwardAttrName) &&
                     part.inputs.size() == 1 && part.outputs.size() == 1;
  addPart(op, std::move(part));
}

std::optional<Access> NetworkBuilder::getAccess(Value value, Role role,
                                                unsigned lanes) {
  IndexMap map = IndexMap::getIdentity(getNumElements(value));
  Access access;
  if (std::optional<ConstantView> constant = ConstantView::get(value)) {
    access.tensor = addTensor(getSizeOrZero(value));
    network.graph.tensors.back().isConstant = true;
    network.constants.emplace_back(access.tensor, *constant);
  } else if (std::optional<Storage> storage = Storage::get(
                 value, [&](Value root) { return tensorOf.contains(root); })) {
    if (!tensorOf.contains(storage->root))
      bind(storage->root, addTensor(getSizeOrZero(storage->root)));
    access.tensor = tensorOf[storage->root];
    map = storage->map;
  } else {
    return std::nullopt;
  }

  access.shape = getFeatureMapShape(value);
  if (!backend.canAddress(map, access.shape, getBits(value), role))
    return std::nullopt;
  auto [strideY, strideX, channelStep] =
      getFeatureMapStrides(map, access.shape);
  int64_t bytes = getBits(value) / 8;
  access.shape.depth *= lanes;
  access.elementBytes = bytes / lanes;
  access.offset = map.getOffset() * bytes;
  access.strideY = strideY * bytes;
  access.strideX = strideX * bytes;
  access.channelStep = channelStep;
  for (auto [axis, along] : llvm::enumerate(access.propagator))
    along = hw::AxisPropagator::getIdentity(access.shape[axis]);
  return access;
}

/// Whether `value`, whose reshapes lead to `user`, has no other use.
static bool isOnlyFor(Value value, function_ref<bool(Operation *)> isUser) {
  if (!value.hasOneUse())
    return false;
  auto view = dyn_cast<ViewOp>(*value.user_begin());
  return view ? view.isReshape() && isOnlyFor(view, isUser)
              : isUser(*value.user_begin());
}

/// Shrinks the host's side of `copy` to one band.
LogicalResult NetworkBuilder::addBand(ComputeOpInterface copy, Part &part) {
  Value source = skipViews(copy->getOperand(0));
  bool isInput = isa<BlockArgument>(source) &&
                 isOnlyFor(source, [&](Operation *op) { return op == copy; });
  part.bandRows = copy->getAttrOfType<IntegerAttr>(bandRowsAttrName).getInt();
  if (isInput == isOnlyFor(copy->getResult(0), llvm::IsaPred<func::ReturnOp>) ||
      part.bandRows >= part.getShape().height)
    return copy.emitOpError("must copy several bands, either from an argument "
                            "or to a result that nothing else uses");
  const Access &access = isInput ? part.inputs.front() : part.outputs.front();
  cascader::Tensor &tensor = network.graph.tensors[access.tensor];
  tensor.bytes = part.bandRows * access.strideY;
  tensor.isBand = true;
  return success();
}

/// An op on its own is a chain of one.
LogicalResult NetworkBuilder::addChain(ArrayRef<ComputeOpInterface> chain) {
  ComputeOpInterface op = chain.front(), last = chain.back();
  auto reportUnresolved = [&] {
    return op.emitOpError("needs a copy, from --ethosu-resolve-movement");
  };

  auto [kernel, inputs, lanes] = selector.select(chain);
  Part part{kernel};
  for (OpOperand *input : inputs) {
    std::optional<Access> access = getAccess(input->get(), Role::Input, lanes);
    if (!access)
      return reportUnresolved();
    auto reader = cast<ComputeOpInterface>(input->getOwner());
    if (lanes == 1)
      llvm::copy(
          llvm::drop_begin(reader.getPropagator(input->getOperandNumber())),
          access->propagator.begin());
    // Arm's compiler lets a chain overwrite only what its first op reads.
    access->isOverwritable = reader == op;
    part.inputs.push_back(*access);
  }
  if (last != op)
    network.lastLinks[op] = last;
  std::optional<Access> output = getAccess(
      last->getResult(0), last == op ? getResultRole(op) : Role::Result, lanes);
  if (!output)
    return reportUnresolved();
  part.outputs.push_back(*output);
  if (op->hasAttr(bandRowsAttrName) && failed(addBand(op, part)))
    return failure();
  // No cascade may hold both the old contents of a tensor and the new.
  if (auto *state = states.find(output->tensor);
      state != states.end() && output->offset < state->second.bytes) {
    state->second.overwrittenEnd =
        std::max(state->second.overwrittenEnd, output->getHull().end);
    addPart(op, {});
  }
  for (const Access &input : part.inputs)
    if (input.getHull().begin < states.lookup(input.tensor).overwrittenEnd)
      return op.emitOpError("reads state that has been overwritten");
  addPart(op, std::move(part));
  return success();
}

/// The assembly that appends new samples to the state `value` in place, if any.
static AssembleOp getWindow(Value value) {
  if (!value.hasNUses(2) ||
      llvm::none_of(value.getUsers(), llvm::IsaPred<StoreStateOp>))
    return nullptr;
  for (OpOperand &use : value.getUses())
    if (auto window = dyn_cast<AssembleOp>(use.getOwner());
        window && window.getMap(use.getOperandNumber()).isIdentity() &&
        llvm::none_of(window->getUsers(), llvm::IsaPred<AssembleOp>))
      return window;
  return nullptr;
}

/// Whether each piece of `op` is computed, and so can be written in its place.
static bool hasOwnPieces(AssembleOp op) {
  return llvm::all_of(op.getPieces(), [&](Value piece) {
    if (isa<BlockArgument>(piece))
      return getWindow(piece) == op;
    return isa_and_nonnull<ComputeOpInterface, AssembleOp>(
               piece.getDefiningOp()) &&
           llvm::count_if(piece.getUsers(), llvm::IsaPred<AssembleOp>) == 1;
  });
}

static void findSharedWeights(Network &network, hw::Range parts) {
  // By all that the encoding depends on.
  using Key = std::tuple<Value, Attribute, Type, Type, Attribute, Attribute>;
  DenseMap<Key, SmallVector<unsigned>> groups;
  for (unsigned index : llvm::seq(parts.begin, parts.end)) {
    auto op = dyn_cast<ConvolutionOpInterface>(network.ops[index]);
    if (!op || !network.graph.parts[index].hasWeights())
      continue;
    // The scales are most of the bytes of a depthwise convolution.
    Attribute rest = isa<Conv2DOp>(*op) ? op.getWeightInputAttr()
                                        : op->getPropertiesAsAttribute();
    groups[{op.getWeights(), rest, op->getOperand(0).getType(),
            op->getResult(0).getType(), op->getAttr("stride"),
            op->getAttr("dilation")}]
        .push_back(index);
  }

  for (ArrayRef<unsigned> group : llvm::make_second_range(groups)) {
    if (group.size() == 1)
      continue;
    bool differ = !llvm::all_equal(llvm::map_range(group, [&](unsigned index) {
      return cast<ConvolutionOpInterface>(network.ops[index])
          .getChannelScales();
    }));
    for (unsigned index : group) {
      network.graph.parts[index].lastSharer = group.back();
      network.graph.parts[index].hasOwnScales = differ;
    }
  }
}

LogicalResult NetworkBuilder::addState(StoreStateOp op) {
  if (!isa<BlockArgument>(op.getState()))
    return op.emitOpError("needs a state that is a tensor of the host");
  std::optional<Storage> storage = Storage::get(op.getValue());
  if (!storage || !storage->map.isIdentity() ||
      tensorOf.contains(storage->root))
    return op.emitOpError("needs a copy, from --ethosu-resolve-movement");
  unsigned tensor = tensorOf[op.getState()];
  states.insert({tensor, {getSizeOrZero(op.getState())}});
  bind(storage->root, tensor);
  if (AssembleOp window = getWindow(op.getState())) {
    network.graph.tensors[tensor].bytes = getSizeOrZero(window);
    bind(window, tensor);
  }
  return success();
}

LogicalResult NetworkBuilder::addBody(Block &body) {
  SmallVector<SmallVector<ComputeOpInterface, 1>> chains;
  for (Operation &op : body.without_terminator()) {
    if (auto compute = dyn_cast<ComputeOpInterface>(op)) {
      if (!isImage(op.getResult(0)) || !backend.hasOperation(&op))
        return op.emitOpError("must be fitted to the target, by --ethosu-fit");
      if (!op.hasAttr(chainedAttrName))
        chains.emplace_back();
      else if (chains.empty() ||
               !canExtendChain(backend, chains.back(), compute))
        return op.emitOpError("cannot be chained to the op before it");
      chains.back().push_back(compute);
    } else if (auto assemble = dyn_cast<AssembleOp>(op)) {
      if (!hasOwnPieces(assemble))
        return op.emitOpError("needs copies, from --ethosu-resolve-movement");
    } else if (!isa<ConstantOp, ViewOp, BitcastOp, StoreStateOp>(op)) {
      return op.emitOpError("is not an op that the NPU can run as it is");
    }
  }
  return success(llvm::all_of(chains, [&](ArrayRef<ComputeOpInterface> chain) {
    return succeeded(addChain(chain));
  }));
}

LogicalResult NetworkBuilder::addCall(func::CallOp op, func::FuncOp callee) {
  if (!called.insert(callee).second)
    return op.emitOpError("calls an NPU function that is called elsewhere");
  for (unsigned step = 0; step < form; ++step) {
    auto name = callee->getAttrOfType<FlatSymbolRefAttr>(leanFormAttrName);
    if (!name)
      break;
    auto lean = symbols.lookup<func::FuncOp>(name.getAttr());
    if (!lean || lean == callee || lean.isExternal() ||
        !lean->hasAttr(npuAttrName) ||
        lean.getFunctionType() != callee.getFunctionType() ||
        !called.insert(lean).second)
      return callee.emitOpError(
          "needs a lean form of its own, and of its type");
    callee = lean;
  }
  Network::Call call{op, callee};
  for (auto [operand, argument] :
       llvm::zip_equal(op.getOperands(), callee.getArguments())) {
    if (getSizeOrZero(operand) == 0)
      return op.emitOpError("cannot pass ")
             << operand.getType() << " to the NPU";
    Value source = skipCasts(operand);
    if (!tensorOf.contains(source)) {
      // It is planned after all, and may have been there from the start.
      bind(source, addTensor(getSizeOrZero(operand)));
      addHostValues(source, network.graph.parts.front().outputs);
    }
    call.inputs.push_back(tensorOf[source]);
    bind(argument, call.inputs.back());
  }
  addHostPart(op, op.getOperands(), {});
  for (StoreStateOp store : callee.getOps<StoreStateOp>())
    if (failed(addState(store)))
      return failure();

  call.parts.begin = std::ssize(network.ops);
  if (failed(addBody(callee.front())))
    return failure();
  call.parts.end = std::ssize(network.ops);
  findSharedWeights(network, call.parts);

  Operation *terminator = callee.front().getTerminator();
  for (auto [value, result] :
       llvm::zip_equal(terminator->getOperands(), op.getResults())) {
    std::optional<Storage> storage = Storage::get(value);
    if (!storage || !storage->map.isIdentity() ||
        !tensorOf.contains(storage->root))
      return terminator->emitOpError(
          "needs a copy, from --ethosu-resolve-movement");
    call.outputs.push_back(tensorOf[storage->root]);
    bind(result, call.outputs.back());
  }
  addHostPart(op, op.getResults(), {});
  network.calls.push_back(std::move(call));
  return success();
}

/// State comes from an op of the host that has no operands.
static bool isState(Value operand) {
  Operation *op = skipCasts(operand).getDefiningOp();
  return op && op->getNumOperands() == 0 && !isa<func::CallOp>(op);
}

SmallVector<unsigned> Network::Call::getStates() const {
  SmallVector<unsigned> tensors;
  for (auto [operand, tensor] : llvm::zip_equal(op->getOperands(), inputs))
    if (isState(operand))
      tensors.push_back(tensor);
  return tensors;
}

SmallVector<unsigned> Network::Call::getEdges() const {
  SmallVector<unsigned> tensors;
  for (auto [operand, tensor] : llvm::zip_equal(op->getOperands(), inputs))
    if (!isState(operand))
      tensors.push_back(tensor);
  llvm::append_range(tensors, outputs);
  return tensors;
}

FailureOr<Network> NetworkBuilder::build() && {
  addHostPart(block.getParentOp(), {}, block.getArguments());
  for (Operation &op : block) {
    if (func::FuncOp callee = getNpuCallee(&op)) {
      if (failed(addCall(cast<func::CallOp>(op), callee)))
        return failure();
      continue;
    }
    SetVector<Value> inputs(op.operand_begin(), op.operand_end());
    getUsedValuesDefinedAbove(op.getRegions(), inputs);
    if (op.hasTrait<OpTrait::IsTerminator>() ||
        (!inputs.empty() && !isCast(&op)))
      addHostPart(&op, inputs.getArrayRef(), op.getResults());
  }
  if (symbols.getOp()->hasAttr(preserveInputsAttrName))
    addHostValues(block.getArguments(), network.graph.parts.back().inputs);
  for (auto [tensor, state] : states)
    network.graph.parts.back().inputs.push_back(
        Access::getWhole(tensor, state.bytes));
  if (symbols.getOp()->hasAttr(separateIoAttrName)) {
    if (llvm::any_of(network.graph.parts, std::mem_fn(&Part::bandRows)))
      return emitError(UnknownLoc::get(symbols.getOp()->getContext()),
                       "strips lie in the arena; drop --separate-io-regions");
    for (const Network::Call &call : network.calls)
      for (unsigned tensor : call.getEdges())
        network.graph.tensors[tensor].isSeparate = true;
  }
  network.graph.hasCache = backend.getSystem().mode.hasFastRegion();
  network.graph.hasPlainRings = !backend.allowsExtensions();
  network.graph.finalize();
  return std::move(network);
}

FailureOr<std::vector<Network>> Network::getAll(ModuleOp module,
                                                const Backend &backend) {
  return getAll(module, backend, *backend.createSelector());
}

FailureOr<std::vector<Network>> Network::getAll(ModuleOp module,
                                                const Backend &backend,
                                                KernelSelector &selector,
                                                Form form) {
  SymbolTable symbols(module);
  std::vector<Network> networks;
  DenseSet<Operation *> called;
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function->hasAttr(npuAttrName))
      continue;
    WalkResult result = function.walk<WalkOrder::PreOrder>([&](Block *block) {
      FailureOr<Network> network =
          NetworkBuilder(*block, symbols, called, backend, selector, form)
              .build();
      if (failed(network))
        return WalkResult::interrupt();
      if (block == &function.front() || !network->calls.empty())
        networks.push_back(std::move(*network));
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return failure();
  }
  return networks;
}

LogicalResult ethosu::verifyHostAlignment(ModuleOp module, int64_t bytes) {
  if (bytes >= cascader::alignment && llvm::isPowerOf2_64(bytes))
    return success();
  return emitError(module.getLoc(),
                   "an alignment must be a power of 2, and at least 16");
}
