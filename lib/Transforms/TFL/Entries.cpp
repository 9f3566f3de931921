//===- Entries.cpp - The subgraphs that firmware calls --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entries.h"

#include "Dialect/TFL/Tensors.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

DenseMap<StringAttr, unsigned> tfl::countCalls(ModuleOp module) {
  DenseMap<StringAttr, unsigned> calls;
  module.walk([&](SymbolUserOpInterface op) {
    for (NamedAttribute attr : op->getAttrDictionary())
      if (auto callee = dyn_cast<FlatSymbolRefAttr>(attr.getValue()))
        ++calls[callee.getAttr()];
  });
  return calls;
}

SmallVector<SignatureAttr> tfl::getSignatures(ModuleOp module) {
  auto list = module->getAttrOfType<ArrayAttr>(TFLDialect::signaturesAttrName);
  if (!list)
    return {};
  return llvm::to_vector(list.getAsRange<SignatureAttr>());
}

SmallVector<func::FuncOp> tfl::getEntries(ModuleOp module) {
  DenseMap<StringAttr, unsigned> calls = countCalls(module);
  DenseSet<StringAttr> named;
  for (SignatureAttr signature : getSignatures(module))
    named.insert(signature.getSubgraph().getAttr());
  SmallVector<func::FuncOp> entries;
  bool isFirst = true;
  bool hasPublic = llvm::any_of(module.getOps<func::FuncOp>(),
                                std::mem_fn(&func::FuncOp::isPublic));
  for (auto function : module.getOps<func::FuncOp>()) {
    StringAttr name = function.getSymNameAttr();
    // In MLIR that was written by hand, helpers often come first.
    if (function.isPrivate() && isFirst && !named.contains(name) && hasPublic)
      continue;
    if ((std::exchange(isFirst, false) || named.contains(name)) &&
        !calls.contains(name) && function.getBody().hasOneBlock())
      entries.push_back(function);
  }
  return entries;
}

StringRef tfl::getTensorName(Value tensor) {
  StringAttr name = getTensorInfo(tensor).getName();
  return name ? name.getValue() : "";
}

void tfl::updateType(func::FuncOp function) {
  Block &body = function.front();
  function.setType(FunctionType::get(function.getContext(),
                                     body.getArgumentTypes(),
                                     body.getTerminator()->getOperandTypes()));
}
