//===- Variables.cpp - TOSA variables as the NPU's state ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variables.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

static StringRef getAccessedName(Operation *op) {
  if (auto read = dyn_cast<tosa::VariableReadOp>(op))
    return read.getName();
  if (auto write = dyn_cast<tosa::VariableWriteOp>(op))
    return write.getName();
  return "";
}

/// The specification leaves a variable without a value open, so zeros will do.
static ElementsAttr getInitialValue(tosa::VariableOp variable) {
  if (Attribute value = variable.getInitialValueAttr())
    return cast<ElementsAttr>(value);
  RankedTensorType type = tosa::getVariableType(variable);
  return cast<ElementsAttr>(
      Builder(variable.getContext())
          .getZeroAttr(type.clone(getStorageType(type.getElementType()))));
}

/// Gives each read the value that was last written, and keeps only the accesses
/// that another inference sees.
static void forward(tosa::VariableOp variable, ArrayRef<Operation *> accesses) {
  tosa::VariableReadOp first;
  tosa::VariableWriteOp last;
  for (Operation *op : accesses) {
    if (auto write = dyn_cast<tosa::VariableWriteOp>(op)) {
      if (tosa::VariableWriteOp earlier = std::exchange(last, write))
        earlier.erase();
    } else if (last || first) {
      op->getResult(0).replaceAllUsesWith(last ? last.getInput1()
                                               : first.getResult());
      op->erase();
    } else {
      first = cast<tosa::VariableReadOp>(op);
    }
  }
  if (last && (!first || last.getInput1() == first))
    std::exchange(last, nullptr).erase();
  if (first && !last) {
    OpBuilder builder(first);
    first.getResult().replaceAllUsesWith(tosa::ConstOp::create(
        builder, first.getLoc(), first.getType(), getInitialValue(variable)));
    first.erase();
  } else if (last) {
    // Whatever is written, an operator of the NPU's then gives it.
    OpBuilder builder(last);
    Value written = last.getInput1();
    last.getInput1Mutable().set(tosa::IdentityOp::create(
        builder, last.getLoc(), written.getType(), written));
  }
}

Variables::Variables(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  if (!llvm::hasSingleElement(functions) ||
      !(*functions.begin()).getBody().hasOneBlock())
    return;
  Block *body = &(*functions.begin()).front();
  llvm::StringMap<SmallVector<Operation *>> accesses;
  module.walk([&](Operation *op) {
    if (StringRef name = getAccessedName(op); !name.empty())
      accesses[name].push_back(op);
  });
  for (auto variable : module.getOps<tosa::VariableOp>()) {
    RankedTensorType type = tosa::getVariableType(variable);
    ArrayRef<Operation *> own = accesses[variable.getSymName()];
    auto isPlain = [&](Operation *op) {
      Value contents =
          op->getNumResults() ? op->getResult(0) : op->getOperand(0);
      return op->getBlock() == body && contents.getType() == type;
    };
    if (!(classifyType(getStorageType(type.getElementType())) & Integers) ||
        !type.hasStaticShape() || !llvm::all_of(own, isPlain))
      continue;
    forward(variable, own);
    variables[variable.getSymName()] = {variable};
  }
}

bool Variables::lower(Operation *op, ConversionState &state) {
  auto *found = variables.find(getAccessedName(op));
  if (found == variables.end())
    return false;
  auto &[declaration, tensor] = found->second;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto write = dyn_cast<tosa::VariableWriteOp>(op)) {
    Value value = state.converted.lookup(write.getInput1());
    if (!value || !tensor)
      return false;
    StoreStateOp::create(builder, value, tensor);
  } else {
    RankedTensorType type = getSignlessType(op->getResult(0));
    auto placeholder = tfl::PlaceholderOp::create(builder, type);
    tensor = placeholder;
    tfl::setTensorInfo(
        tensor, tfl::TensorInfoAttr::get(builder.getContext(), found->first)
                    .asVariable());
    placeholder->setDiscardableAttr(initialValueAttrName,
                                    getInitialValue(declaration));
    declaration->getParentOp()->setDiscardableAttr(persistentRegionAttrName,
                                                   builder.getUnitAttr());
    state.converted[op->getResult(0)] =
        LoadStateOp::create(builder, type, tensor);
  }
  state.lowered.insert(op);
  return true;
}

void Variables::eraseUnused() {
  if (variables.empty())
    return;
  DenseSet<StringRef> used;
  variables.front().second.declaration->getParentOp()->walk(
      [&](Operation *op) { used.insert(getAccessedName(op)); });
  for (auto &[name, variable] : variables)
    if (!used.contains(name))
      variable.declaration.erase();
}
