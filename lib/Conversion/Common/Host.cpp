//===- Host.cpp - What the front ends leave to the host -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "Dialect/EthosU/Annotations.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace ethosu;

std::optional<Refusal> ethosu::findUserRefusal(Operation *op,
                                               StringRef operatorName,
                                               ArrayRef<std::string> ignored) {
  if (auto reason = op->getAttrOfType<StringAttr>(keepOnCpuAttrName))
    return Refusal::getUnsupported(reason);
  if (llvm::is_contained(ignored, operatorName))
    return Refusal::getUnsupported(
        "it is named in --ignore-ops; remove it from that list");
  return std::nullopt;
}

void ethosu::keepOnHost(Operation *op, const Refusal &refusal) {
  MLIRContext *context = op->getContext();
  op->setDiscardableAttr(cpuReasonAttrName,
                         StringAttr::get(context, refusal.reason));
  if (refusal.kind == RefusalKind::Unsupported)
    op->removeDiscardableAttr(refusalAttrName);
  else
    op->setDiscardableAttr(refusalAttrName,
                           RefusalKindAttr::get(context, refusal.kind));
}

LogicalResult ethosu::findBackend(ModuleOp module,
                                  std::unique_ptr<Backend> &backend) {
  if (!module->hasAttr(systemAttrName))
    return success();
  backend = Backend::get(module);
  return success(backend != nullptr);
}

void ethosu::remarkIfOnHost(Operation *op, StringRef operatorName) {
  if (auto reason = op->getAttrOfType<StringAttr>(cpuReasonAttrName))
    emitRemark(op->getLoc())
        << operatorName << " stays on the CPU: " << reason.getValue();
}

Value HostTensors::claim(Emitter emit, Value value) {
  Operation *producer = value.getDefiningOp();
  if (producer && isa<EthosUDialect>(producer->getDialect()) &&
      claimed.insert(value).second)
    return value;
  return emit.copy(value);
}

void ethosu::eraseLowered(Block &block, DenseSet<Operation *> &lowered,
                          function_ref<void(OpResult)> handToHost) {
  // Going backwards, the uses that a result still has are the host's.
  for (Operation *op = &block.back(); op;) {
    bool isLowered = lowered.erase(op);
    for (OpResult result : op->getResults())
      if (isLowered && !result.use_empty())
        handToHost(result);
    Operation *current = std::exchange(op, op->getPrevNode());
    if (isLowered ? current->use_empty() : isOpTriviallyDead(current))
      current->erase();
  }
}
