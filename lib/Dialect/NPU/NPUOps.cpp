//===- NPUOps.cpp - Ops of the npu dialect --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/EthosU/Constants.h"
#include "WeightCache.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

#include "EthosU/Dialect/NPU/NPUDialect.cpp.inc"

#define GET_OP_CLASSES
#include "EthosU/Dialect/NPU/NPUOps.cpp.inc"

namespace {
/// Every stripe of a layer names the same weights, so print them once.
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (!isa<WeightsAttr>(attr))
      return AliasResult::NoAlias;
    os << "weights";
    return AliasResult::FinalAlias;
  }
};
} // namespace

void NPUDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "EthosU/Dialect/NPU/NPUOps.cpp.inc"
      >();
  addInterfaces<Aliases>();
  weightCache = std::make_shared<WeightCache>();
}

FailureOr<RegionsOp> npu::getRegions(ModuleOp module) {
  auto regions = module.getOps<RegionsOp>();
  if (!llvm::hasSingleElement(regions))
    return emitError(module.getLoc(), "expected one 'npu.regions'");
  return *regions.begin();
}

LogicalResult RegionsOp::verify() {
  ElementsAttr constants = getConstants();
  if (!constants.getElementType().isInteger(8) ||
      (!isa<SplatElementsAttr>(constants) &&
       std::ssize(getRawBytes(constants)) != constants.size()))
    return emitOpError("needs the bytes of its constants");
  return success();
}

LogicalResult InvokeOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto program =
      symbols.lookupNearestSymbolFrom<ProgramOp>(*this, getProgramAttr());
  if (!program)
    return emitOpError() << "names " << getProgramAttr()
                         << ", which is not a program";
  if (program.getInputs().size() != getNumOperands() ||
      program.getOutputs().size() != getNumResults())
    return emitOpError() << "must have " << program.getInputs().size()
                         << " inputs and " << program.getOutputs().size()
                         << " outputs";
  return success();
}

static LogicalResult verifyKernel(KernelOp op, const hw::Target &target) {
  if (hw::isBinary(op.getKind()) != bool(op.getIfm2Attr()))
    return op.emitOpError("has 'ifm2' if and only if it is binary");
  if (op.getFilterAttr() && op.getWeightsAttr())
    return op.emitOpError("cannot have both a filter and weight streams");
  hw::KernelOperation operation = op.getValue();
  if (WeightsAttr filter = op.getFilterAttr()) {
    hw::WeightFormat format = hw::getWeightFormat(operation);
    if (filter.getShape().asArrayRef() !=
            ArrayRef({format.outputDepth, format.window.height,
                      format.window.width, format.inputDepth}) ||
        filter.getBlockDepth() !=
            std::min(format.blockDepth, format.outputDepth) ||
        filter.getTraversal() != format.traversal)
      return op.emitOpError(
          "has a filter for another shape, block or traversal");
    // The target verifies it once the streams are known.
    return success();
  }
  if (llvm::Error error = target.verify(operation))
    return op.emitOpError(llvm::toString(std::move(error)));
  return success();
}

static LogicalResult verifyDma(DmaOp op, const hw::Target &target) {
  if (auto source = dyn_cast<SpanAttr>(op.getSource()))
    if (llvm::Error error = target.verify(
            hw::Dma{source.getValue(), op.getDestination().getValue()}))
      return op.emitOpError(llvm::toString(std::move(error)));
  return success();
}

LogicalResult ProgramOp::verifyRegions() {
  FailureOr<hw::System> system = getSystem(getParentOp());
  if (failed(system))
    return failure();
  const hw::Target &target = *system->target;
  for (Operation &op : *getBody()) {
    LogicalResult result =
        TypeSwitch<Operation *, LogicalResult>(&op)
            .Case([&](KernelOp kernel) { return verifyKernel(kernel, target); })
            .Case([&](DmaOp dma) { return verifyDma(dma, target); })
            .Case<KernelWaitOp, DmaWaitOp>([](auto) { return success(); })
            .Default([](Operation *other) {
              return other->emitOpError("is not a command");
            });
    if (failed(result))
      return failure();
  }
  return success();
}
