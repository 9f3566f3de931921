//===- Variables.cpp - Resource variables as the NPU's state --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variables.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/TFL/Tensors.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

namespace {
/// Every operator that names one variable.
struct Uses {
  SmallVector<Operation *> handles;
  /// The assignments in the subgraph that runs once, and all other accesses.
  SmallVector<Operation *> initial, later;
};
} // namespace

/// The tensor that an operator reads from a variable, or assigns to it.
static Value getContents(Operation *access) {
  if (auto assign = dyn_cast<AssignVariableOp>(access))
    return assign.getValue();
  return access->getResult(0);
}

/// The CALL_ONCE of `main` that comes before any use of a variable, if nothing
/// else calls its subgraph.
static CallOnceOp findInitialCall(ModuleOp module, func::FuncOp main) {
  for (Operation &op : main.front()) {
    if (isa<ReadVariableOp, AssignVariableOp>(op))
      break;
    if (auto call = dyn_cast<CallOnceOp>(op)) {
      auto uses = SymbolTable::getSymbolUses(
          call.getInitSubgraphAttr().getAttr(), &module.getBodyRegion());
      return uses && llvm::hasSingleElement(*uses) ? call : nullptr;
    }
  }
  return nullptr;
}

/// The type of a variable tensor that the interpreter resets to `constant`, if
/// there is one. It resets int8 to the zero point, and other types to zero.
static RankedTensorType getTypeStartingAs(Value constant) {
  std::optional<SmallVector<int64_t>> values = getConstantIntegers(constant);
  if (!values || values->empty() || !llvm::all_equal(*values))
    return nullptr;
  auto type = cast<RankedTensorType>(constant.getType());
  if (getTypes(constant) != Int8)
    return values->front() == 0 ? type : nullptr;
  Builder builder(constant.getContext());
  auto quantized = dyn_cast<quant::UniformQuantizedType>(type.getElementType());
  return type.clone(quant::UniformQuantizedType::get(
      quant::QuantizationFlags::Signed, builder.getI8Type(),
      builder.getF32Type(), quantized ? quantized.getScale() : 1,
      values->front(), INT8_MIN, INT8_MAX));
}

/// Why the interpreter has to keep a variable, or nothing.
static StringRef findObstacle(const Uses &uses, func::FuncOp main) {
  auto isAccessInMain = [&](Operation *op) {
    return isa<ReadVariableOp, AssignVariableOp>(op) &&
           op->getParentOp() == main;
  };
  if (!llvm::all_of(uses.later, isAccessInMain))
    return "its variable is used outside the first subgraph; use it only there";
  if (llvm::none_of(uses.later, llvm::IsaPred<AssignVariableOp>))
    return "its variable never changes; make it a constant";
  if (uses.initial.size() != 1)
    return "its variable is not initialised once, by CALL_ONCE; give it an "
           "initial value";

  Value first = getContents(uses.initial.front());
  if (!(getTypes(first) & (Narrow | Int32 | Bool)))
    return "its variable is not an integer of up to 32 bits; quantise it";
  if (!getTypeStartingAs(first))
    return "its variable starts neither as zeros nor as one int8 value "
           "throughout; start it so";
  if (!llvm::all_of(uses.later, [&](Operation *access) {
        Value contents = getContents(access);
        TensorInfoAttr info = getTensorInfo(contents);
        return getTypes(contents) == getTypes(first) &&
               getSignlessType(contents) == getSignlessType(first) &&
               !info.getShapeSignature() && !info.getIsVariable();
      }))
    return "its variable changes its type or its shape; give it fixed ones";
  return {};
}

/// Erases an operator, and then the handle and the constant that only it read.
static void eraseWithOperands(Operation *op) {
  SmallVector<Value> operands(op->getOperands());
  op->erase();
  for (Value operand : operands)
    if (operand.use_empty())
      operand.getDefiningOp()->erase();
}

Variables::Variables(ModuleOp module, ArrayRef<std::string> ignored) {
  auto functions = module.getOps<func::FuncOp>();
  WalkResult search = module.walk([&](Operation *op) {
    return isa<CallOnceOp, VarHandleOp, ReadVariableOp, AssignVariableOp>(op) &&
                   findUserRefusal(op, getOperatorName(op), ignored)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (functions.empty() || (*functions.begin()).isExternal() ||
      search.wasInterrupted())
    return;
  func::FuncOp main = *functions.begin();
  CallOnceOp call = findInitialCall(module, main);
  auto initializer =
      call ? module.lookupSymbol<func::FuncOp>(call.getInitSubgraph())
           : nullptr;

  llvm::MapVector<std::pair<StringRef, StringRef>, Uses> usesByName;
  module.walk([&](VarHandleOp handle) {
    Uses &uses = usesByName[{handle.getContainer().value_or(""),
                             handle.getSharedName().value_or("")}];
    uses.handles.push_back(handle);
    for (Operation *user : handle->getUsers()) {
      bool isInitial =
          isa<AssignVariableOp>(user) && user->getParentOp() == initializer;
      (isInitial ? uses.initial : uses.later).push_back(user);
    }
  });

  for (auto &[name, uses] : usesByName) {
    StringRef obstacle = findObstacle(uses, main);
    for (Operation *op :
         llvm::concat<Operation *>(uses.handles, uses.initial, uses.later))
      if (isa<VarHandleOp, ReadVariableOp, AssignVariableOp>(op) &&
          (!obstacle.empty() || op->getParentOp() != initializer))
        indices[op] = variables.size();
    Variable &variable = variables.emplace_back(obstacle);
    if (!obstacle.empty())
      continue;
    variable.type = getTypeStartingAs(getContents(uses.initial.front()));
    variable.name = name.second;
    variable.numAssignments =
        llvm::count_if(uses.later, llvm::IsaPred<AssignVariableOp>);
    eraseWithOperands(uses.initial.front());
  }

  if (initializer && llvm::hasSingleElement(initializer.front())) {
    call.erase();
    initializer.erase();
  }
}

std::optional<Refusal> Variables::lower(Operation *op, ConversionState &state) {
  Variable &variable = variables[indices.at(op)];
  if (!variable.obstacle.empty())
    return Refusal::getUnsupported(variable.obstacle);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto assign = dyn_cast<AssignVariableOp>(op)) {
    Value contents = assign.getValue();
    variable.value =
        Lowering(builder, op->getLoc(), contents, state).getStorage(contents);
    // What is assigned before it is read need not outlast the inference.
    if (--variable.numAssignments == 0 && variable.tensor)
      StoreStateOp::create(builder, variable.value, variable.tensor);
  } else if (isa<ReadVariableOp>(op)) {
    if (!variable.value) {
      Value tensor = PlaceholderOp::create(builder, variable.type);
      setTensorInfo(tensor,
                    TensorInfoAttr::get(builder.getContext(), variable.name)
                        .asVariable());
      variable.tensor =
          createCast(builder, op->getLoc(), tensor, getSignlessType(tensor));
      variable.value = LoadStateOp::create(builder, variable.tensor.getType(),
                                           variable.tensor);
    }
    state.converted[op->getResult(0)] = variable.value;
  }
  return std::nullopt;
}
