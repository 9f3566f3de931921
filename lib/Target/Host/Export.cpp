//===- Export.cpp - Programs become external functions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Casts.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/Weights.h"
#include "EthosU/Target/Host/Translation.h"
#include "Target/CommandStream/Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Tools/mlir-translate/Translation.h"

using namespace mlir;
using namespace ethosu;

static DenseElementsAttr getBytesAttr(Builder &builder,
                                      ArrayRef<uint8_t> bytes) {
  return DenseElementsAttr::get(
      RankedTensorType::get(bytes.size(), builder.getI8Type()), bytes);
}

/// Lists the values as which the host reads `value`: itself, and its casts.
static void findReadValues(Value value, SmallVectorImpl<Value> &values) {
  if (!llvm::all_of(value.getUsers(), isCast))
    values.push_back(value);
  for (Operation *user : value.getUsers())
    if (isCast(user))
      findReadValues(user->getResult(0), values);
}

/// Replaces `invoke` with a call. The callee has the host's own types, since
/// another compiler need not know our casts.
static LogicalResult detach(npu::InvokeOp invoke, SymbolTable &symbols) {
  auto program = symbols.lookup<npu::ProgramOp>(invoke.getProgram());
  FailureOr<hw::Payload> payload = getPayload(program);
  if (failed(payload))
    return failure();

  SmallVector<Value> inputs =
      llvm::map_to_vector(invoke.getInputs(), skipCasts);
  SmallVector<Value> outputs;
  SmallVector<int64_t> offsets;
  for (auto [value, offset] :
       llvm::zip_equal(invoke.getOutputs(), program.getOutputs())) {
    findReadValues(value, outputs);
    offsets.resize(outputs.size(), offset);
  }

  OpBuilder builder(invoke);
  auto callee = func::FuncOp::create(
      program.getLoc(), ("ethosu." + program.getName()).str(),
      builder.getFunctionType(ValueRange(inputs).getTypes(),
                              ValueRange(outputs).getTypes()));
  callee.setPrivate();
  callee->setAttr("npu.payload",
                  getBytesAttr(builder, hw::writePayload(*payload)));
  callee->setAttr("npu.inputs", program.getInputsAttr());
  callee->setAttr("npu.outputs", builder.getDenseI64ArrayAttr(offsets));
  symbols.insert(callee);

  auto call = func::CallOp::create(builder, invoke.getLoc(), callee, inputs);
  for (auto [value, result] : llvm::zip_equal(outputs, call.getResults()))
    value.replaceUsesWithIf(
        result, [](OpOperand &use) { return !isCast(use.getOwner()); });
  return success();
}

/// Drops the plan from `op`, but keeps the reason why it is on the host.
static void dropAnnotations(Operation *op) {
  for (NamedAttribute attr : op->getDiscardableAttrDictionary())
    if (isa_and_nonnull<EthosUDialect>(attr.getNameDialect()) &&
        attr.getName() != cpuReasonAttrName)
      op->removeDiscardableAttr(attr.getName());
  if (auto function = dyn_cast<func::FuncOp>(op))
    for (unsigned index : llvm::seq(function.getNumArguments()))
      function.removeArgAttr(index, bufferAttrName);
}

LogicalResult ethosu::detachPrograms(ModuleOp module) {
  if (module->hasAttr(residentAttrName))
    return emitError(module.getLoc(), "another compiler's host has no way to "
                                      "load resident weights");
  if (failed(refusePersistentRegion(module)))
    return failure();
  FailureOr<npu::RegionsOp> regions = npu::getRegions(module);
  if (failed(regions))
    return failure();
  if (module->hasAttr(separateIoAttrName))
    return emitError(module.getLoc(), "an external function keeps its tensors "
                                      "in the arena; drop separate-io-regions");
  // A caller that is no pass has not declared the dialect.
  module.getContext()->getOrLoadDialect<func::FuncDialect>();
  SymbolTable symbols(module);
  SmallVector<Operation *> replaced;
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    if (isCast(op) || isa<npu::InvokeOp, npu::ProgramOp, npu::RegionsOp>(op))
      replaced.push_back(op);
    auto invoke = dyn_cast<npu::InvokeOp>(op);
    return invoke ? detach(invoke, symbols) : success();
  });
  if (walk.wasInterrupted())
    return failure();

  Builder builder(module);
  npu::ConstantPool constants(regions->getConstants());
  module->setAttr("npu.constants", getBytesAttr(builder, constants.getBytes()));
  module->setAttr("npu.arena", regions->getArenaAttr());
  module->setAttr("npu.fast", regions->getFastAttr());
  // A cast between two host ops is the host's own, and stays.
  for (Operation *op : llvm::reverse(replaced))
    if (op->use_empty())
      op->erase();
  module.walk(dropAnnotations);
  return success();
}

void ethosu::registerHostTranslation(void (*addDialects)(DialectRegistry &)) {
  TranslateFromMLIRRegistration(
      "export-host",
      "Translate the npu dialect to external functions, for another compiler",
      [](ModuleOp module, raw_ostream &os) {
        if (failed(detachPrograms(module)))
          return failure();
        module.print(os);
        return success();
      },
      addDialects);
}
