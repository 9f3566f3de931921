//===- SelectOperators.cpp - Operators and tensors by name ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Spelling.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

namespace ethosu {
#define GEN_PASS_DEF_SELECTOPERATORS
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// Whether a model's file has `op` among its operators.
static bool isOperator(Operation *op) {
  return isa<tfl::BuiltinOp, tfl::OpaqueOp>(op) ||
         (op->getName().getDialectNamespace() == "tosa" &&
          op->getNumOperands() > 0 && !op->hasTrait<OpTrait::IsTerminator>());
}

static StringRef getName(OpResult result) {
  if (StringAttr name = tfl::getTensorInfo(result).getName())
    return name;
  auto named = result.getLoc()->findInstanceOf<NameLoc>();
  return named && result.getResultNumber() == 0 ? named.getName().getValue()
                                                : "";
}

namespace {
/// Finds what a user means by a name or a number.
class Finder {
public:
  Finder(ModuleOp module, func::FuncOp main);

  /// Reports an error, and returns null, unless `name` means one result.
  OpResult find(StringRef flag, StringRef name) const;

private:
  MLIRContext *context;
  /// Those of the first function, in order.
  SmallVector<Operation *> operators;
  /// Those of every function.
  SmallVector<OpResult> results;
};

struct SelectOperators : ethosu::impl::SelectOperatorsBase<SelectOperators> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
};
} // namespace

Finder::Finder(ModuleOp module, func::FuncOp main)
    : context(module.getContext()) {
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isOperator(op))
      return;
    if (op->getParentOp() == main)
      operators.push_back(op);
    llvm::append_range(results, op->getResults());
  });
}

OpResult Finder::find(StringRef flag, StringRef name) const {
  // Converters join the names of the layers that they fuse, and our reports
  // show only the first.
  auto getShortName = [](OpResult x) { return getName(x).split(';').first; };
  auto matches = llvm::filter_to_vector(
      results, [&](OpResult x) { return getName(x) == name; });
  if (matches.empty())
    matches = llvm::filter_to_vector(
        results, [&](OpResult x) { return getShortName(x) == name; });
  size_t number = 0;
  bool isNumber = llvm::to_integer(name, number, 10);
  // Some converters name tensors by numbers of their own, which come first.
  if (matches.empty() && isNumber && number < operators.size())
    llvm::append_range(matches, operators[number]->getResults().take_front());
  if (matches.size() == 1)
    return matches.front();

  InFlightDiagnostic error = emitError(UnknownLoc::get(context));
  error << flag << " '" << name << "': ";
  if (!matches.empty())
    error << matches.size()
          << " tensors have that name; give the number of the operator";
  else if (isNumber)
    error << "of the operators 0 to " << std::ssize(operators) - 1
          << ", none with a result has that number";
  else
    error << "no operator has a result of that name"
          << suggestNearest(name, llvm::map_to_vector(results, getShortName));
  return nullptr;
}

LogicalResult SelectOperators::run() {
  auto functions = getOperation().getOps<func::FuncOp>();
  if (keepOnCpu.empty() && expose.empty())
    return success();
  if (functions.empty())
    return getOperation().emitError("the module has no function");
  func::FuncOp main = *functions.begin();
  Builder builder(main);
  Finder finder(getOperation(), main);
  for (StringRef name : keepOnCpu) {
    OpResult result = finder.find("--keep-on-cpu", name);
    if (!result)
      return failure();
    result.getOwner()->setDiscardableAttr(
        keepOnCpuAttrName,
        builder.getStringAttr("it is named by --keep-on-cpu; drop that flag"));
  }

  for (StringRef name : expose) {
    OpResult result = finder.find("--expose", name);
    if (!result)
      return failure();
    if (result.getOwner()->getParentOp() != main ||
        !main.getBody().hasOneBlock())
      return emitError(UnknownLoc::get(&getContext()))
             << "--expose '" << name
             << "': it is inside control flow or another subgraph";
    Operation *terminator = main.front().getTerminator();
    if (llvm::is_contained(terminator->getOperands(), result))
      continue;
    terminator->insertOperands(terminator->getNumOperands(), result);
    if (failed(main.insertResult(main.getNumResults(), result.getType(), {})))
      return failure();
  }
  return success();
}
