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

#include "Dialect/NPU/NPUInterfaces.cpp.inc"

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

ArrayAttr npu::getSpansAttr(MLIRContext *context, ArrayRef<hw::Span> spans) {
  if (spans.empty())
    return nullptr;
  return ArrayAttr::get(
      context, llvm::map_to_vector(spans, [&](hw::Span span) -> Attribute {
        return SpanAttr::get(context, span);
      }));
}

SmallVector<hw::Span, 2> npu::getSpans(ArrayAttr spans) {
  if (!spans)
    return {};
  return llvm::map_to_vector<2>(spans.getAsRange<SpanAttr>(),
                                [](SpanAttr span) { return span.getValue(); });
}

WeightsAttr npu::getOpenWeights(Operation *op) {
  if (auto dma = dyn_cast<DmaOp>(op))
    return dyn_cast<WeightsAttr>(dma.getSource());
  auto kernel = dyn_cast<KernelOpInterface>(op);
  return kernel ? kernel.getFilterAttr() : nullptr;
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
                                   const hw::Target &target) {
  // A resource has no bytes while its attribute is parsed, and a splat stores
  // only one element.
  ElementsAttr data = weights.getData();
  if (data && weights.getMap().getValue().getMaxIndex() >=
                  std::ssize(getRawBytes(data)) * 8 /
                      data.getShapedType().getElementTypeBitWidth())
    return op->emitOpError("has weights beyond the bytes of their data");
  const hw::Limits &limits = target.getLimits();
  int64_t depth = weights.getBlockDepth();
  // An NPU that has only one micro-block does not name it.
  int64_t unit = weights.getMicroBlockDepth() ? weights.getMicroBlockDepth()
                                              : limits.microBlock.depth;
  if (*llvm::max_element(weights.getDilation().asArrayRef()) >
          limits.dilation ||
      (depth != weights.getShape()[0] && depth % unit != 0))
    return op->emitOpError(
        "has weights for a dilation or a block that the NPU cannot have");
  return success();
}

static LogicalResult verifyDma(DmaOp op, const hw::Target &target) {
  if (auto source = dyn_cast<SpanAttr>(op.getSource()))
    if (llvm::Error error = target.verifyCopy(source.getValue(),
                                              op.getDestination().getValue()))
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
  const hw::Target &target = *system->target;
  hw::Concurrency queues = target.getLimits().concurrency;
  for (Operation &op : *getBody()) {
    LogicalResult result =
        TypeSwitch<Operation *, LogicalResult>(&op)
            .Case([&](TaskOpInterface task) { return task.verifyOn(target); })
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
    WeightsAttr weights = getOpenWeights(&op);
    if (failed(result) ||
        (weights && failed(verifyWeights(&op, weights, target))))
      return failure();
  }
  return success();
}
