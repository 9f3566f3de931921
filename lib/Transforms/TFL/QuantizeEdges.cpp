//===- QuantizeEdges.cpp - Drops the float conversions at the edges -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Edges.h"
#include "Entries.h"
#include "Passes.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"

namespace ethosu::tfl {
#define GEN_PASS_DEF_QUANTIZEEDGES
#include "Transforms/TFL/Passes.h.inc"
} // namespace ethosu::tfl

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static constexpr StringLiteral edgeTypes[] = {"int8", "uint8", "int16"};

static std::string getTypeName(Value tensor) {
  Type type = getStorageType(tensor);
  return type.isIntOrFloat() ? describeStorage(type) : "other";
}

/// Whether one scale and zero point turn `quantized` into the floats of `edge`.
static bool canStandFor(Value quantized, Value edge) {
  return getElementTypeOrSelf(edge).isF32() &&
         isa<quant::UniformQuantizedType>(getElementTypeOrSelf(quantized)) &&
         llvm::is_contained(edgeTypes, getTypeName(quantized)) &&
         !getTensorInfo(quantized).getIsVariable();
}

/// The quantised tensor that can replace an input, or null.
static Value findQuantizedInput(Value input) {
  Value found;
  for (Operation *user : input.getUsers()) {
    if (isa<ShapeOp>(user))
      continue;
    if (!isa<QuantizeOp>(user) || !canStandFor(user->getResult(0), input) ||
        (found && found.getType() != user->getResult(0).getType()))
      return {};
    found = user->getResult(0);
  }
  return found;
}

static Value findQuantizedOutput(Value output) {
  auto op = output.getDefiningOp<DequantizeOp>();
  return op && canStandFor(op.getInput(), output) ? op.getInput() : Value();
}

static Edge describe(Value tensor, bool isInput) {
  Edge edge{isInput, getTensorName(tensor).str(), getTypeName(tensor)};
  if (auto type = dyn_cast<RankedTensorType>(tensor.getType()))
    edge.shape = type.getShape();
  if (auto type =
          dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(tensor))) {
    edge.scale = type.getScale();
    edge.zeroPoint = type.getZeroPoint();
  }
  if (Value quantized =
          isInput ? findQuantizedInput(tensor) : findQuantizedOutput(tensor))
    edge.quantizableTo = getTypeName(quantized);
  return edge;
}

std::vector<Edge> tfl::getEdges(ModuleOp module) {
  module.getContext()->loadDialect<TFLDialect>();
  std::vector<Edge> edges;
  for (func::FuncOp function : getEntries(module)) {
    for (Value input : function.getArguments())
      edges.push_back(describe(input, /*isInput=*/true));
    for (Value output : function.front().getTerminator()->getOperands())
      edges.push_back(describe(output, /*isInput=*/false));
  }
  return edges;
}

static TensorInfoAttr withName(TensorInfoAttr info, StringAttr name) {
  return TensorInfoAttr::get(info.getContext(), name, info.getShapeSignature(),
                             info.getIsVariable(), info.getArenaOffset(),
                             info.getQuantization(), info.getFields());
}

/// Gives `edge` what is known of `quantized`, but for the name.
static TensorInfoAttr getEdgeInfo(Value edge, Value quantized) {
  return withName(getTensorInfo(quantized), getTensorInfo(edge).getName());
}

static void quantizeInput(Value input, Value quantized) {
  setTensorInfo(input, getEdgeInfo(input, quantized));
  input.setType(quantized.getType());
  for (Operation *user : llvm::to_vector(input.getUsers()))
    if (isa<QuantizeOp>(user)) {
      user->getResult(0).replaceAllUsesWith(input);
      user->erase();
    }
}

static bool isReturned(OpOperand &use) {
  return isa<func::ReturnOp>(use.getOwner());
}

/// Emits a RESHAPE that changes nothing.
static Value copy(OpBuilder &builder, Location loc, Value tensor) {
  SmallVector<int32_t> extents(cast<ShapedType>(tensor.getType()).getShape());
  Value shape = ConstOp::create(
      builder, loc, cast<ElementsAttr>(builder.getI32TensorAttr(extents)));
  return ReshapeOp::create(builder, loc, tensor.getType(),
                           ValueRange{tensor, shape});
}

static void quantizeOutput(Value output, Value quantized) {
  Operation *dequantize = output.getDefiningOp();
  TensorInfoAttr info = getEdgeInfo(output, quantized);
  // A tensor has one name, so it cannot be two edges.
  if (isa<BlockArgument>(quantized) ||
      llvm::any_of(quantized.getUses(), isReturned)) {
    OpBuilder builder(dequantize);
    quantized = copy(builder, output.getLoc(), quantized);
  }
  // Float operators may still read the old output, under the name now spare.
  setTensorInfo(output, withName(getTensorInfo(output),
                                 getTensorInfo(quantized).getName()));
  setTensorInfo(quantized, info);
  output.replaceUsesWithIf(quantized, isReturned);
  if (output.use_empty())
    dequantize->erase();
}

namespace {
struct QuantizeEdgesPass : tfl::impl::QuantizeEdgesBase<QuantizeEdgesPass> {
  using QuantizeEdgesBase::QuantizeEdgesBase;

  bool isWanted(Value quantized) const {
    return quantized && llvm::is_contained(types, getTypeName(quantized));
  }

  void quantize(func::FuncOp function) const {
    for (Value input : function.getArguments())
      if (Value quantized = findQuantizedInput(input); isWanted(quantized))
        quantizeInput(input, quantized);
    for (OpOperand &use : function.front().getTerminator()->getOpOperands())
      if (Value quantized = findQuantizedOutput(use.get()); isWanted(quantized))
        quantizeOutput(use.get(), quantized);
    updateType(function);
  }

  void runOnOperation() override {
    for (StringRef type : types)
      if (!llvm::is_contained(edgeTypes, type)) {
        emitError(UnknownLoc::get(&getContext()))
            << "--io-type takes int8, uint8 or int16, not '" << type << "'";
        return signalPassFailure();
      }
    for (func::FuncOp function : getEntries(getOperation()))
      quantize(function);
  }
};
} // namespace
