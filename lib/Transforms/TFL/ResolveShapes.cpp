//===- ResolveShapes.cpp - Fixes open dimensions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The whole model is analysed before any of it changes, since what seems known
// inside a loop holds only if the loop turns out to keep its shapes.
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/Tensors.h"
#include "Entries.h"
#include "InputShapes.h"
#include "Passes.h"
#include "Support/Printable.h"

namespace ethosu::tfl {
#define GEN_PASS_DEF_RESOLVESHAPES
#include "Transforms/TFL/Passes.h.inc"
} // namespace ethosu::tfl

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

//===----------------------------------------------------------------------===//
// Propagation
//===----------------------------------------------------------------------===//

namespace {

/// The shapes of resource variables, by container and name.
using VariableShapes = DenseMap<std::pair<StringRef, StringRef>, Shape>;

class Resolver {
public:
  Resolver(ModuleOp module, const InputShapes &inputs, VariableShapes variables)
      : variables(std::move(variables)), inputs(inputs), symbols(module),
        calls(countCalls(module)) {}

  void setShape(Value tensor, ArrayRef<int64_t> shape) {
    facts[tensor] = {.shape = Shape(shape),
                     .isChanged = shape != getStoredShape(tensor)};
  }
  LogicalResult analyze(ModuleOp module);
  /// Gives each variable's initial value the variable's shape.
  LogicalResult resizeInitialValues(ModuleOp module);
  void rewrite(func::FuncOp function);

  /// What the analysis takes variables to hold, and what they are then given.
  VariableShapes variables, assigned;

private:
  using Shapes = llvm::Expected<SmallVector<Shape>>;

  /// Nothing if the shape is open. The file is trusted for all that is not.
  std::optional<Fact> lookUp(Value value) const;
  /// Does nothing for a function that it has seen.
  LogicalResult analyze(func::FuncOp function);
  LogicalResult analyze(Operation *op);
  /// Returns whether `op` reads or writes a variable of a known name.
  bool access(Operation *op);
  /// Infers the shapes that the file leaves out. The others stay trusted.
  void fillBlanks(Operation *op, ArrayRef<Fact> operands);
  Shapes infer(Operation *op, ArrayRef<Fact> operands);
  /// The shapes that `callee` gives, if they are known.
  std::optional<SmallVector<Shape>> call(FlatSymbolRefAttr callee,
                                         ArrayRef<Fact> arguments);
  void forget(FlatSymbolRefAttr callee);
  void settle(Value tensor);

  const InputShapes &inputs;
  SymbolTable symbols;
  DenseMap<StringAttr, unsigned> calls;
  DenseMap<Value, Fact> facts;
  DenseSet<Operation *> analyzed;
  /// Whether an error has been reported inside a callee.
  bool hasFailed = false;
};

} // namespace

std::optional<Fact> Resolver::lookUp(Value value) const {
  if (auto known = facts.find(value); known != facts.end())
    return known->second;
  if (isa<NoneType>(value.getType()))
    return Fact();
  if (!isStaticTensor(value) || isOpen(value) ||
      !isPossible(getStoredShape(value)))
    return std::nullopt;
  return Fact{Shape(getStoredShape(value)), getElements(value)};
}

std::optional<SmallVector<Shape>> Resolver::call(FlatSymbolRefAttr callee,
                                                 ArrayRef<Fact> arguments) {
  // A subgraph has one set of shapes, which several callers might dispute.
  auto function = symbols.lookup<func::FuncOp>(callee.getAttr());
  if (calls.lookup(callee.getAttr()) != 1 || analyzed.contains(function) ||
      function.isExternal() || function.getNumArguments() != arguments.size() ||
      !llvm::all_of(function.getArguments(), isStaticTensor))
    return std::nullopt;
  for (auto [input, fact] : llvm::zip(function.getArguments(), arguments)) {
    // Micro copies bytes, so a subgraph may see them in a shape of its own.
    if (fact.isChanged || isOpen(input))
      setShape(input, fact.shape);
  }
  if (hasFailed || failed(analyze(function))) {
    hasFailed = true;
    return std::nullopt;
  }
  SmallVector<Shape> shapes;
  for (Value output : function.front().getTerminator()->getOperands()) {
    std::optional<Fact> fact = lookUp(output);
    if (!fact)
      return std::nullopt;
    shapes.push_back(fact->shape);
  }
  return shapes;
}

void Resolver::forget(FlatSymbolRefAttr callee) {
  Operation *function = symbols.lookup(callee.getAttr());
  if (calls.lookup(callee.getAttr()) != 1 || !analyzed.erase(function))
    return;
  for (Value input : cast<func::FuncOp>(function).getArguments())
    facts.erase(input);
  function->walk([&](Operation *op) {
    for (Value result : op->getResults())
      facts.erase(result);
    if (op != function && isa<WhileOp, IfOp>(op))
      for (NamedAttribute attr : op->getAttrDictionary())
        if (auto inner = dyn_cast<FlatSymbolRefAttr>(attr.getValue()))
          forget(inner);
  });
}

Resolver::Shapes Resolver::infer(Operation *op, ArrayRef<Fact> operands) {
  std::optional<SmallVector<Shape>> shapes;
  if (auto loop = dyn_cast<WhileOp>(op)) {
    shapes = call(loop.getBodySubgraphAttr(), operands);
    if (shapes != llvm::map_to_vector(operands, std::mem_fn(&Fact::shape)) ||
        !call(loop.getCondSubgraphAttr(), operands)) {
      forget(loop.getBodySubgraphAttr());
      forget(loop.getCondSubgraphAttr());
      shapes.reset();
    }
  } else if (auto branch = dyn_cast<IfOp>(op)) {
    shapes = call(branch.getThenSubgraphAttr(), operands.drop_front());
    if (shapes != call(branch.getElseSubgraphAttr(), operands.drop_front()))
      shapes.reset();
  } else {
    return inferShapes(op, operands);
  }
  if (shapes && shapes->size() == op->getNumResults())
    return *shapes;
  return llvm::createStringError(
      "its subgraphs are shared, or do not settle on one shape");
}

static std::optional<VariableShapes::key_type> getVariable(Operation *op) {
  auto handle = isa<ReadVariableOp, AssignVariableOp>(op)
                    ? op->getOperand(0).getDefiningOp<VarHandleOp>()
                    : nullptr;
  if (!handle)
    return std::nullopt;
  return {{handle.getContainer().value_or(""),
           handle.getSharedName().value_or("")}};
}

bool Resolver::access(Operation *op) {
  std::optional<VariableShapes::key_type> name = getVariable(op);
  if (!name)
    return false;
  if (auto assign = dyn_cast<AssignVariableOp>(op)) {
    if (std::optional<Fact> fact = lookUp(assign.getValue());
        fact && fact->isChanged)
      assigned[*name] = fact->shape;
    return true;
  }
  Value result = op->getResult(0);
  if (!isStaticTensor(result))
    return true;
  // Until it is assigned, an open batch is that of the function's inputs.
  Shape shape(getStoredShape(result));
  if (isOpen(result) && getSignature(result).front() == -1)
    for (Value input : op->getBlock()->getArguments())
      if (inputs.contains(input) && getSignature(input).front() == -1)
        shape.front() = inputs.at(input).front();
  setShape(result, variables.try_emplace(*name, shape).first->second);
  return true;
}

void Resolver::fillBlanks(Operation *op, ArrayRef<Fact> operands) {
  if (llvm::none_of(op->getResults(), isBlank) ||
      operands.size() != op->getNumOperands() ||
      !llvm::all_of(op->getResults(), isStaticTensor) || isa<WhileOp, IfOp>(op))
    return;
  if (auto shapes = llvm::expectedToOptional(inferShapes(op, operands)))
    for (auto [result, shape] : llvm::zip_equal(op->getResults(), *shapes))
      if (isBlank(result) && !shape.empty())
        facts[result] = {.shape = shape};
}

LogicalResult Resolver::analyze(Operation *op) {
  if (access(op))
    return success();
  SmallVector<Fact> operands;
  for (Value operand : op->getOperands())
    if (std::optional<Fact> fact = lookUp(operand))
      operands.push_back(std::move(*fact));
  bool isChanged = llvm::any_of(operands, std::mem_fn(&Fact::isChanged));
  if (!isChanged && llvm::none_of(operands, std::mem_fn(&Fact::isDerived)) &&
      llvm::none_of(op->getResults(), isOpen) && !readsOnlyShape(op)) {
    fillBlanks(op, operands);
    return success();
  }

  Shapes shapes = operands.size() == op->getNumOperands() &&
                          llvm::all_of(op->getResults(), isStaticTensor)
                      ? infer(op, operands)
                      : llvm::createStringError(
                            "one of its tensors has a shape that is known only "
                            "at run time");
  if (!shapes) {
    std::string reason = llvm::toString(shapes.takeError());
    if (!isChanged || hasFailed)
      return failure(hasFailed);
    return emitError(op->getLoc())
           << "the inputs' shapes cannot be carried through "
           << getOperatorName(op) << ": " << reason;
  }
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), *shapes)) {
    setShape(result, shape);
    if (isa<WhileOp, IfOp>(op) || getTensorInfo(result).getIsVariable())
      continue;
    Fact &fact = facts[result];
    fact.elements = evaluate(result, shape, operands);
    fact.isDerived = fact.elements.has_value();
    fact.isChanged |= fact.isDerived && isChanged;
  }
  return success();
}

LogicalResult Resolver::analyze(func::FuncOp function) {
  if (analyzed.insert(function).second)
    for (Operation &op : function.getOps())
      if (isa<BuiltinOp, OpaqueOp>(op) && failed(analyze(&op)))
        return failure();
  return success();
}

LogicalResult Resolver::analyze(ModuleOp module) {
  for (func::FuncOp function : getEntries(module)) {
    for (BlockArgument input : function.getArguments()) {
      if (!isOpen(input))
        continue;
      if (!inputs.contains(input) && failed(checkDefaultShape(input)))
        return failure();
      setShape(input, inputs.lookup_or(input, Shape(getStoredShape(input))));
    }
    if (failed(analyze(function)))
      return failure();
  }
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(analyze(function)))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

static void replace(Value tensor, Value constant) {
  setTensorInfo(constant, getTensorInfo(tensor).withArenaOffset(std::nullopt));
  tensor.replaceAllUsesWith(constant);
}

static void replaceWithConstant(OpResult result, ArrayRef<double> elements) {
  OpBuilder builder(result.getOwner());
  auto type = cast<ShapedType>(result.getType());
  Type element = type.getElementType();
  auto values = llvm::map_to_vector(elements, [&](double x) -> Attribute {
    if (element.isF32())
      return builder.getF32FloatAttr(x);
    return builder.getIntegerAttr(element, int64_t(x));
  });
  replace(result, ConstOp::create(builder, result.getLoc(),
                                  cast<ElementsAttr>(
                                      DenseElementsAttr::get(type, values))));
}

/// A constant of `type`, whose bytes are those of `part` over and over.
static Value createRepetition(Operation *user, RankedTensorType type,
                              ArrayRef<uint8_t> part) {
  SmallVector<uint8_t> bytes;
  while (std::ssize(bytes) < getByteSize(type))
    llvm::append_range(bytes, part);
  OpBuilder builder(user);
  return ConstOp::create(builder, user->getLoc(), type, ArrayRef(bytes));
}

LogicalResult Resolver::resizeInitialValues(ModuleOp module) {
  WalkResult result = module.walk([&](AssignVariableOp op) -> WalkResult {
    std::optional<VariableShapes::key_type> name = getVariable(op);
    std::optional<Fact> fact = lookUp(op.getValue());
    if (!name || !fact || !assigned.contains(*name))
      return success();
    Shape shape = variables.lookup_or(*name, assigned.at(*name));
    if (fact->shape == shape)
      return success();
    // One element can fill any shape, and one batch any number of them.
    auto type = cast<RankedTensorType>(op.getValue().getType());
    ArrayRef<uint8_t> bytes =
        getConstantBytes(op.getValue()).value_or(ArrayRef<uint8_t>());
    size_t width = bytes.size() / std::max<int64_t>(type.getNumElements(), 1);
    if (width == 0 || fact->shape.size() != shape.size() ||
        (bytes.drop_front(width) != bytes.drop_back(width) &&
         (fact->shape.front() != 1 ||
          ArrayRef(fact->shape).drop_front() != ArrayRef(shape).drop_front())))
      return op.emitError()
             << "the inputs' shapes cannot be carried through the variable '"
             << name->second << "': it would hold both " << describeList(shape)
             << " and " << describeList(fact->shape);
    Value resized = createRepetition(op, type.clone(shape), bytes);
    setTensorInfo(resized,
                  getTensorInfo(op.getValue()).withShapeSignature(nullptr));
    Operation *old = op.getValue().getDefiningOp();
    op.getValueMutable().set(resized);
    if (old->use_empty())
      old->erase();
    return success();
  });
  return failure(result.wasInterrupted());
}

/// A FILL of a settled shape is how exporters clear the state of a recurrent
/// layer. A large one stays, since as a constant it would swell the file.
static bool foldFill(Operation *op) {
  constexpr int64_t maxBytes = 1 << 16;
  if (getOperatorName(op) != "FILL" || op->getNumOperands() != 2 ||
      op->getNumResults() != 1 ||
      getTensorInfo(op->getResult(0)).getIsVariable())
    return false;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  std::optional<ArrayRef<uint8_t>> element =
      getConstantBytes(op->getOperand(1));
  std::optional<int64_t> size = getByteSize(type);
  if (!element || size != int64_t(element->size()) * type.getNumElements() ||
      size > maxBytes)
    return false;
  replace(op->getResult(0), createRepetition(op, type, *element));
  return true;
}

void Resolver::settle(Value tensor) {
  auto known = facts.find(tensor);
  if (known == facts.end())
    return;
  Fact fact = std::move(known->second);
  facts.erase(known);
  tensor.setType(cast<ShapedType>(tensor.getType()).clone(fact.shape));
  setTensorInfo(tensor, getTensorInfo(tensor).withShapeSignature(nullptr));
  if (fact.isDerived && !tensor.use_empty())
    replaceWithConstant(cast<OpResult>(tensor), *fact.elements);
}

void Resolver::rewrite(func::FuncOp function) {
  if (function.isExternal())
    return;
  // Going backwards, a folded value has lost its folded users by its turn.
  DenseSet<Operation *> orphans;
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(function.front()))) {
    bool isInferred = false, isFolded = false;
    for (Value result : op.getResults()) {
      isInferred |= facts.contains(result);
      isFolded |= facts.lookup(result).isDerived;
      settle(result);
    }
    isFolded |= isInferred && foldFill(&op);
    bool isOrphan = orphans.erase(&op) && isPure(&op);
    if (!(isFolded || isOrphan) || !op.use_empty())
      continue;
    for (Value operand : op.getOperands())
      orphans.insert(operand.getDefiningOp());
    op.erase();
  }
  for (Value input : function.getArguments())
    settle(input);
  function.walk(updateStaleShape);
  updateType(function);
}

static LogicalResult resolve(ModuleOp module, ArrayRef<std::string> options) {
  FailureOr<InputShapes> shapes = parseInputShapes(module, options);
  if (failed(shapes))
    return failure();

  // A variable is read before it is written, so its shape takes a second pass.
  Resolver trial(module, *shapes, VariableShapes());
  if (failed(trial.analyze(module)))
    return failure();
  Resolver resolver(module, *shapes, trial.assigned);
  if (failed(resolver.analyze(module)) ||
      failed(resolver.resizeInitialValues(module)))
    return failure();
  for (auto function : module.getOps<func::FuncOp>())
    resolver.rewrite(function);
  return success();
}

namespace {
struct ResolveShapesPass : tfl::impl::ResolveShapesBase<ResolveShapesPass> {
  using ResolveShapesBase::ResolveShapesBase;

  void runOnOperation() override {
    if (failed(resolve(getOperation(), inputShapes)))
      signalPassFailure();
  }
};
} // namespace
