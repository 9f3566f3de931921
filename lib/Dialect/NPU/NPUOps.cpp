//===- NPUOps.cpp - Ops of the npu dialect --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/BytecodeVersion.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Constants.h"
#include "WeightCache.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

#include "Dialect/NPU/NPUDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/NPU/NPUOps.cpp.inc"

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
#include "Dialect/NPU/NPUOps.cpp.inc"
      >();
  addInterfaces<Aliases, VersionedBytecode<1>>();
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

/// Checks what the encoder relies on.
static LogicalResult verifyWeights(Operation *op, WeightsAttr weights,
                                   const u55::U55Target &target) {
  // A resource has no bytes while its attribute is parsed, and a splat stores
  // only one element.
  ElementsAttr data = weights.getData();
  if (weights.getMap().getValue().getMaxIndex() >=
      std::ssize(getRawBytes(data)) * 8 /
          data.getShapedType().getElementTypeBitWidth())
    return op->emitOpError("has weights beyond the bytes of their data");
  const hw::Limits &limits = target.getLimits();
  int64_t depth = weights.getBlockDepth();
  if (*llvm::max_element(weights.getDilation().asArrayRef()) >
          limits.dilation ||
      (depth != weights.getShape()[0] && depth % limits.microBlock.depth != 0))
    return op->emitOpError(
        "has weights for a dilation or a block that the NPU cannot have");
  return success();
}

static bool isFilterFor(WeightsAttr filter, const u55::WeightFormat &format) {
  const hw::Window &window = format.window;
  return filter.getShape().asArrayRef() ==
             ArrayRef({format.outputDepth, window.height, window.width,
                       format.inputDepth}) &&
         filter.getDilation().asArrayRef() ==
             ArrayRef({window.dilationY, window.dilationX}) &&
         filter.getDepthwise() == format.depthwise &&
         filter.getIfmBytes() == format.ifmBytes &&
         filter.getBlockDepth() ==
             std::min(format.blockDepth, format.outputDepth) &&
         filter.getTraversal() == format.traversal;
}

static LogicalResult verifyKernel(KernelOp op, const u55::U55Target &target) {
  if (u55::isBinary(op.getKind()) != bool(op.getIfm2Attr()))
    return op.emitOpError("has 'ifm2' if and only if it is binary");
  u55::KernelOperation operation = op.getValue();
  if (WeightsAttr filter = op.getFilterAttr()) {
    if (op.getWeightsAttr())
      return op.emitOpError("cannot have both a filter and weight streams");
    if (!u55::hasWeights(op.getKind()) ||
        !isFilterFor(filter, u55::getWeightFormat(operation)))
      return op.emitOpError(
          "has a filter for another kind, shape, block or traversal");
    // The target verifies the rest once the streams are known.
    return verifyWeights(op, filter, target);
  }
  if (op.getStagedAttr())
    return op.emitOpError("has no filter that could be staged");
  if (llvm::Error error = target.verify(operation))
    return op.emitOpError(llvm::toString(std::move(error)));
  return success();
}

static LogicalResult verifyDma(DmaOp op, const u55::U55Target &target) {
  if (auto weights = dyn_cast<WeightsAttr>(op.getSource()))
    return verifyWeights(op, weights, target);
  if (llvm::Error error =
          target.verify(u55::Dma{cast<SpanAttr>(op.getSource()).getValue(),
                                 op.getDestination().getValue()}))
    return op.emitOpError(llvm::toString(std::move(error)));
  return success();
}

/// A larger count would never stall, and might not fit the command.
static LogicalResult verifyWait(Operation *op, unsigned count, unsigned depth) {
  if (count > depth)
    return op->emitOpError()
           << "counts to " << count << ", but the queue holds " << depth;
  return success();
}

LogicalResult ProgramOp::verifyRegions() {
  FailureOr<hw::System> system = getSystem(getParentOp());
  if (failed(system))
    return failure();
  const u55::U55Target &target = u55::getTarget(*system);
  u55::Concurrency queues = target.getConcurrency();
  for (Operation &op : *getBody()) {
    LogicalResult result =
        TypeSwitch<Operation *, LogicalResult>(&op)
            .Case([&](KernelOp kernel) { return verifyKernel(kernel, target); })
            .Case([&](DmaOp dma) { return verifyDma(dma, target); })
            .Case([&](KernelWaitOp wait) {
              return verifyWait(wait, wait.getCount(), queues.kernelOperations);
            })
            .Case([&](DmaWaitOp wait) {
              return verifyWait(wait, wait.getCount(), queues.dmas);
            })
            .Default([](Operation *other) {
              return other->emitOpError("is not a command");
            });
    if (failed(result))
      return failure();
  }
  return success();
}
