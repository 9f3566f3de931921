//===- Variables.cpp - TOSA variables in a .tflite file -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variables.h"
#include "Dialect/TFL/TFLOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace ethosu;

static Value createHandle(ImplicitLocOpBuilder &builder, StringRef name) {
  return tfl::VarHandleOp::create(
      builder, RankedTensorType::get({}, builder.getType<tfl::ResourceType>()),
      ValueRange(),
      {{"container", builder.getStringAttr("")},
       {"shared_name", builder.getStringAttr(name)}});
}

static void createAssignment(ImplicitLocOpBuilder &builder, StringRef name,
                             Value value) {
  tfl::AssignVariableOp::create(builder, TypeRange(),
                                ValueRange{createHandle(builder, name), value});
}

/// TOSA leaves a variable open until it is written, but TFLite needs its size.
static ElementsAttr getInitialValue(tosa::VariableOp variable) {
  if (Attribute value = variable.getInitialValueAttr())
    return cast<ElementsAttr>(value);
  RankedTensorType type = tosa::getVariableType(variable);
  if (auto quantized = dyn_cast<quant::QuantizedType>(type.getElementType()))
    type = type.clone(quantized.getStorageType());
  return cast<ElementsAttr>(Builder(variable.getContext()).getZeroAttr(type));
}

static func::FuncOp createInitializer(ModuleOp module) {
  ImplicitLocOpBuilder builder(module.getLoc(), module.getContext());
  auto function = func::FuncOp::create(module.getLoc(), "initialize_variables",
                                       builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  for (auto variable :
       llvm::make_early_inc_range(module.getOps<tosa::VariableOp>())) {
    createAssignment(builder, variable.getSymName(),
                     tfl::ConstOp::create(builder,
                                          tosa::getVariableType(variable),
                                          getInitialValue(variable)));
    variable.erase();
  }
  func::ReturnOp::create(builder);
  SymbolTable(module).insert(function);
  return function;
}

static void convert(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value result;
  if (auto write = dyn_cast<tosa::VariableWriteOp>(op))
    createAssignment(builder, write.getName(), write.getInput1());
  else if (auto read = dyn_cast<tosa::VariableReadOp>(op))
    result = tfl::ReadVariableOp::create(builder, read.getType(),
                                         createHandle(builder, read.getName()));
  else if (auto constant = dyn_cast<tosa::ConstOp>(op))
    result =
        tfl::ConstOp::create(builder, constant.getType(), constant.getValues());
  else
    return;
  if (result) {
    result.getDefiningOp()->setDiscardableAttrs(
        op->getDiscardableAttrDictionary());
    op->getResult(0).replaceAllUsesWith(result);
  }
  op->erase();
}

void ethosu::convertTosaVariables(ModuleOp module) {
  if (module.getOps<tosa::VariableOp>().empty())
    return;
  module.getContext()->loadDialect<tfl::TFLDialect>();
  module.walk(convert);
  auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  auto initializer = SymbolRefAttr::get(createInitializer(module));
  for (func::FuncOp function : functions) {
    if (function.isExternal())
      continue;
    auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                      &function.front());
    tfl::CallOnceOp::create(builder, TypeRange(), ValueRange(),
                            {{"init_subgraph", initializer}});
  }
}
