//===- OpUtils.cpp - Inspects and copies ethosu ops -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpUtils.h"
#include "Dialect/EthosU/Arithmetic.h"

using namespace mlir;
using namespace ethosu;

bool ethosu::isEthosUOp(Operation *op) {
  return op && isa_and_present<EthosUDialect>(op->getDialect());
}

SmallVector<Operation *> ethosu::collectEthosUOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isEthosUOp(op))
      ops.push_back(op);
  });
  return ops;
}

bool ethosu::isSeenByHost(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return !isEthosUOp(user) ||
           (isa<ViewOp, AssembleOp>(user) && isSeenByHost(user->getResult(0)));
  });
}

Value ethosu::skipViews(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>())
    value = view.getSource();
  return value;
}

Value ethosu::getSoleSource(Value value) {
  for (; value.hasOneUse(); value = value.getDefiningOp<ViewOp>().getSource())
    if (!value.getDefiningOp<ViewOp>())
      return value;
  return {};
}

Value ethosu::repeatViews(Emitter &emit, Value value, Value source) {
  auto view = value.getDefiningOp<ViewOp>();
  if (!view)
    return source;
  return emit.view(repeatViews(emit, view.getSource(), source), getShape(view),
                   view.getMap());
}

Operation *ethosu::rebuild(Emitter &emit, Operation *op, ValueRange inputs,
                           Type type) {
  Operation *copy = op->clone();
  copy->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  copy->setOperands(0, inputs.size(), inputs);
  copy->getResult(0).setType(type);
  return emit.getBuilder().insert(copy);
}

ScaledOpInterface ethosu::rebuild(Emitter &emit, ScaledOpInterface op,
                                  const Output &output) {
  auto copy = cast<ScaledOpInterface>(rebuild(
      emit, op, {}, emit.getType(getShape(op->getResult(0)), output.bits)));
  copy.setOutput(output.stage);
  return copy;
}

ComputeOpInterface ethosu::rebuild(Emitter &emit, ComputeOpInterface op,
                                   ValueRange inputs, ArrayRef<int64_t> shape) {
  Operation *copy =
      rebuild(emit, op, inputs, getTensorType(op->getResult(0)).clone(shape));
  if (hasNoOverflow(op))
    assumeNoOverflow(copy->getResult(0));
  return cast<ComputeOpInterface>(copy);
}

hw::Shape ethosu::getFeatureMapShape(Value value) {
  ArrayRef<int64_t> shape = getShape(value);
  int64_t depth = shape.empty() ? 1 : shape.back();
  int64_t width = shape.size() < 2 ? 1 : shape[shape.size() - 2];
  return {getNumElements(value) / (width * depth), width, depth};
}

Operation *ethosu::findProducer(Value value, Operation *user) {
  Operation *producer = skipViews(value).getDefiningOp();
  return producer && producer->getBlock() == user->getBlock() ? producer
                                                              : nullptr;
}
