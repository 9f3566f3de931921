//===- EthosUDialect.cpp - The ethosu dialect -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Annotations.h"
#include "Backend/Common/Model/Configuration.h"
#include "ComputeOps.h"
#include "Deployment.h"
#include "Dialect/BytecodeVersion.h"
#include "EthosUInterfaces.h"
#include "Inexact.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace ethosu;

#include "Dialect/EthosU/EthosUDialect.cpp.inc"
#include "Dialect/EthosU/EthosUInterfaces.cpp.inc"

void EthosUDialect::initialize() {
  registerAttributes();
  registerComputeOps();
  registerMovementOps();
  registerCompositeOps();
  registerPointwiseOps();
  registerRowOps();
  addInterfaces<VersionedBytecode<1>>();
}

static bool isBufferList(Attribute attr, unsigned size) {
  auto list = dyn_cast<ArrayAttr>(attr);
  return list && list.size() == size &&
         llvm::all_of(list, llvm::IsaPred<BufferAttr, UnitAttr>);
}

static bool isInexactList(Attribute attr) {
  auto list = dyn_cast<ArrayAttr>(attr);
  return list && llvm::all_of(list, [](Attribute entry) {
           auto fields = dyn_cast<DictionaryAttr>(entry);
           auto steps = fields ? fields.getAs<IntegerAttr>("steps") : nullptr;
           return steps && steps.getType().isSignlessInteger(64) &&
                  fields.getAs<StringAttr>("kind") &&
                  fields.getAs<StringAttr>("name");
         });
}

LogicalResult EthosUDialect::verifyOperationAttribute(Operation *op,
                                                      NamedAttribute attr) {
  StringRef name = attr.getName();
  Attribute value = attr.getValue();
  auto require = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitOpError() << "'" << name << "' must be " << what;
  };
  if (name == systemAttrName)
    return require(isa<ModuleOp>(op) && isa<SystemAttr>(value),
                   "an #ethosu.system on a module");
  if (name == configurationAttrName)
    return require(isa<ModuleOp>(op) && isa<StringAttr>(value),
                   "a string on a module");
  if (name == separateIoAttrName || name == performanceBoundAttrName ||
      name == sizeBoundAttrName || name == separateStateAttrName)
    return require(isa<ModuleOp>(op) && isa<IntegerAttr>(value) &&
                       cast<IntegerAttr>(value).getType().isSignlessInteger(64),
                   "an i64 on a module");
  if (name == preserveInputsAttrName || name == cop2AttrName ||
      name == noExtensionsAttrName || name == persistentRegionAttrName)
    return require(isa<ModuleOp>(op) && isa<UnitAttr>(value),
                   "a unit attribute on a module");
  if (name == initialValueAttrName)
    return require(
        isa<ElementsAttr>(value) && op->getNumResults() == 1 &&
            isa<RankedTensorType>(op->getResult(0).getType()) &&
            cast<ElementsAttr>(value).getShapedType().getShape() ==
                cast<ShapedType>(op->getResult(0).getType()).getShape(),
        "a constant of the shape of the result");
  if (name == frontAttrName || name == alternativesAttrName)
    return require(isa<DenseI64ArrayAttr>(value) &&
                       cast<DenseI64ArrayAttr>(value).size() % 2 == 0,
                   "an array of pairs");
  if (name == inexactAttrName)
    return require(isInexactList(value),
                   "an array of dictionaries with a kind, a name and steps");
  if (name == residentAttrName)
    return require(isa<ModuleOp>(op) && isa<IntegerAttr>(value),
                   "an integer on the module");
  if (name == stripsAttrName)
    return require(
        isa<ModuleOp>(op) && isa<ArrayAttr>(value) &&
            llvm::all_of(cast<ArrayAttr>(value), llvm::IsaPred<StripsAttr>),
        "an array of #ethosu.strips on a module");
  if (name == bandRowsAttrName)
    return require(
        isa<IdentityOp>(op) && isa<IntegerAttr>(value) &&
            cast<IntegerAttr>(value).getType().isSignlessInteger(64) &&
            cast<IntegerAttr>(value).getInt() > 0,
        "a positive i64 on an identity");
  if (name == runsForwardAttrName)
    return require(isa<UnitAttr>(value) && op->getNumOperands() == 1 &&
                       op->getNumResults() == 1,
                   "a unit attribute on an op with one operand and one result");
  if (name == npuAttrName)
    return require(isa<FunctionOpInterface>(op) && isa<UnitAttr>(value),
                   "a unit attribute on a function");
  if (name == leanFormAttrName)
    return require(op->hasAttr(npuAttrName) && isa<FlatSymbolRefAttr>(value),
                   "a symbol on an NPU function");
  if (name == cpuReasonAttrName || name == keepOnCpuAttrName)
    return require(isa<StringAttr>(value), "a string");
  if (name == noOverflowAttrName)
    return require(isa<ScaledOpInterface>(op) && isa<UnitAttr>(value),
                   "a unit attribute on an op with a scale");
  if (name == chainedAttrName)
    return require(isa<ComputeOpInterface>(op) && isa<UnitAttr>(value),
                   "a unit attribute on a compute op");
  if (name == refusalAttrName)
    return require(isa<RefusalKindAttr>(value), "an #ethosu.refusal");
  if (name == scheduleAttrName)
    return require(isa<ComputeOpInterface>(op) && isa<ScheduleAttr>(value),
                   "an #ethosu.schedule on a compute op");
  if (name == buffersAttrName)
    return require(isBufferList(value, op->getNumResults()),
                   "an #ethosu.buffer or a unit for each result");
  return op->emitOpError() << "has the unknown attribute '" << name << "'";
}

LogicalResult EthosUDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                      unsigned index,
                                                      NamedAttribute attr) {
  if (attr.getName() == bufferAttrName && isa<BufferAttr>(attr.getValue()))
    return success();
  return op->emitOpError() << "argument " << index << " has '"
                           << attr.getName().getValue()
                           << "', which is not a valid '" << bufferAttrName
                           << "'";
}

FailureOr<hw::System> ethosu::getSystem(ModuleOp module) {
  auto names = module->getAttrOfType<SystemAttr>(systemAttrName);
  if (!names)
    return mlir::emitError(module.getLoc())
           << "the module has no '" << systemAttrName
           << "'; --ethosu-attach-system gives it one";
  auto text = module->getAttrOfType<StringAttr>(configurationAttrName);
  llvm::Expected<hw::System> system =
      text ? hw::Configuration::parseSystem(names.getAccelerator(), text)
           : names.getValue();
  if (!system)
    return mlir::emitError(module.getLoc(), llvm::toString(system.takeError()));
  system->allowsExtensions = !module->hasAttr(noExtensionsAttrName);
  return *system;
}

BufferAttr ethosu::getBuffer(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto function =
        dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
    return function ? function.getArgAttrOfType<BufferAttr>(
                          argument.getArgNumber(), bufferAttrName)
                    : nullptr;
  }
  auto result = cast<OpResult>(value);
  auto list = result.getOwner()->getAttrOfType<ArrayAttr>(buffersAttrName);
  return list ? dyn_cast<BufferAttr>(list[result.getResultNumber()]) : nullptr;
}

void ethosu::setBuffer(Value value, BufferAttr buffer) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    return cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
        .setArgAttr(argument.getArgNumber(), bufferAttrName, buffer);
  auto result = cast<OpResult>(value);
  Operation *op = result.getOwner();
  SmallVector<Attribute> list(op->getNumResults(),
                              UnitAttr::get(op->getContext()));
  if (auto old = op->getAttrOfType<ArrayAttr>(buffersAttrName))
    list.assign(old.begin(), old.end());
  list[result.getResultNumber()] = buffer;
  op->setAttr(buffersAttrName, ArrayAttr::get(op->getContext(), list));
}
