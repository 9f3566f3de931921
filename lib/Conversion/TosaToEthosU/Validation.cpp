//===- Validation.cpp - Refuse invalid TOSA -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The ops' verifiers leave many of the specification's ERROR_IF conditions to
// upstream's --tosa-validate, and a few to nobody. That pass also refuses
// quantised types, open shapes and more that converters write, so it is given
// a plain copy of each operator and not the graph itself.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "TosaToEthosU.h"
#include "mlir/Dialect/Tosa/IR/TargetEnv.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

static bool hasOpenShape(Operation *op) {
  return llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                      [](Value value) {
                        auto type = dyn_cast<TensorType>(value.getType());
                        return type && !type.hasStaticShape();
                      });
}

//===----------------------------------------------------------------------===//
// Our own checks
//===----------------------------------------------------------------------===//

static LogicalResult checkSlice(tosa::SliceOp op) {
  SmallVector<int64_t> starts, sizes;
  if (!tosa::getConstShapeValues(op.getStart().getDefiningOp(), starts) ||
      !tosa::getConstShapeValues(op.getSize().getDefiningOp(), sizes))
    return success();
  for (auto [start, size, extent] :
       llvm::zip(starts, sizes, getShape(op.getInput1()))) {
    // MLIR lets -1 stand for the rest of an axis.
    int64_t count = size == -1 ? extent - start : size;
    if (start < 0 || count <= 0 || count > extent - start)
      return op.emitOpError() << "takes " << size << " elements from index "
                              << start << " of " << extent;
  }
  return success();
}

static LogicalResult checkInitialValue(tosa::VariableOp op) {
  if (!op.getInitialValueAttr())
    return success();
  auto value = dyn_cast<ElementsAttr>(op.getInitialValueAttr());
  RankedTensorType type = tosa::getVariableType(op);
  auto getBits = [](Type element) {
    element = getStorageType(element);
    return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 0;
  };
  if (value && value.getShapedType().getShape() == type.getShape() &&
      getBits(value.getElementType()) == getBits(type.getElementType()))
    return success();
  return op.emitOpError() << "needs an initial value of the type " << type;
}

static LogicalResult checkResultShapes(InferShapedTypeOpInterface op) {
  SmallVector<ShapedTypeComponents> inferred;
  if (failed(op.inferReturnTypeComponents(
          op.getContext(), std::nullopt, ValueShapeRange(op->getOperands()),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
          op->getRegions(), inferred)))
    return op->emitOpError("has operands whose shapes do not agree");
  for (auto [result, shape] : llvm::zip(op->getResults(), inferred))
    if (shape.hasRank() &&
        failed(verifyCompatibleShape(getShape(result), shape.getDims())))
      return op->emitOpError() << "has the result " << result.getType()
                               << ", but its operands give the shape "
                               << describeList(shape.getDims());
  return success();
}

//===----------------------------------------------------------------------===//
// Upstream's checks
//===----------------------------------------------------------------------===//

/// Returns null for a type that TOSA has nothing like.
static Type getPlainType(Value value) {
  auto type = dyn_cast<TensorType>(value.getType());
  if (!type)
    return value.getType();
  Type element = getStorageType(value);
  if (element.isF32() || element.isF16() || element.isBF16() ||
      isa<Float8E4M3FNType, Float8E5M2Type>(element))
    return type;
  if (!element.isInteger() ||
      !llvm::is_contained({1u, 4u, 8u, 16u, 32u, 48u, 64u},
                          element.getIntOrFloatBitWidth()))
    return nullptr;
  return type.clone(
      IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth()));
}

/// Converters write this, and it has a plain meaning while the sums fit.
static bool scalesInt48By32Bits(Operation *op) {
  auto rescale = dyn_cast<tosa::RescaleOp>(op);
  return rescale && rescale.getScale32() &&
         getStorageType(rescale.getInput()).isInteger(48);
}

/// Appends `op` to `body` with plain types, and with operands of its own.
static void appendPlainCopy(Operation *op, Block &body) {
  if (!llvm::all_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                    getPlainType))
    return;
  auto builder = OpBuilder::atBlockEnd(&body);
  auto clone = [&](Operation *original) {
    Operation *copy = builder.clone(*original);
    for (Value result : copy->getResults())
      result.setType(getPlainType(result));
    return copy;
  };
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(
        isa_and_present<tosa::ConstOp, tosa::ConstShapeOp>(
            operand.getDefiningOp())
            ? clone(operand.getDefiningOp())->getResult(0)
            : UnrealizedConversionCastOp::create(
                  builder, op->getLoc(), getPlainType(operand), ValueRange())
                  .getResult(0));
  clone(op)->setOperands(operands);
}

/// Any profile, extension and size will do: what the NPU lacks stays on the
/// host.
static tosa::TargetEnvAttr getWidestTarget(MLIRContext *context) {
  SmallVector<tosa::Extension> extensions;
  for (unsigned value :
       llvm::seq_inclusive(1u, tosa::getMaxEnumValForExtension()))
    if (std::optional<tosa::Extension> extension =
            tosa::symbolizeExtension(value))
      extensions.push_back(*extension);
  return tosa::TargetEnvAttr::get(
      context, tosa::SpecificationVersion::V_1_1_DRAFT, tosa::Level::none,
      {tosa::Profile::pro_int, tosa::Profile::pro_fp}, extensions);
}

static LogicalResult validateUpstream(ArrayRef<Operation *> ops, Location loc,
                                      TypeRules types) {
  OwningOpRef<ModuleOp> copies = ModuleOp::create(loc);
  (*copies)->setAttr(tosa::TargetEnvAttr::name,
                     getWidestTarget(loc.getContext()));
  for (Operation *op : ops)
    if (types == TypeRules::Specified || !scalesInt48By32Bits(op))
      appendPlainCopy(op, *copies->getBody());
  PassManager passes(loc.getContext());
  passes.enableVerifier(false);
  passes.addPass(tosa::createTosaValidation(
      {.strictOpSpecAlignment = true,
       .allowInvalidOpDatatypeCombinations = types == TypeRules::Any}));
  return passes.run(*copies);
}

LogicalResult fromtosa::validate(ModuleOp module, TypeRules types) {
  for (auto variable : module.getOps<tosa::VariableOp>())
    if (failed(checkInitialValue(variable)))
      return failure();
  SmallVector<Operation *> ops;
  module.walk([&](InferShapedTypeOpInterface op) {
    if (isa<tosa::TosaDialect>(op->getDialect()) && op->getNumRegions() == 0 &&
        !hasOpenShape(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  if (failed(validateUpstream(ops, module.getLoc(), types)))
    return failure();
  for (Operation *op : ops) {
    if (auto slice = dyn_cast<tosa::SliceOp>(op);
        slice && failed(checkSlice(slice)))
      return failure();
    if (failed(checkResultShapes(cast<InferShapedTypeOpInterface>(op))))
      return failure();
  }
  return success();
}
