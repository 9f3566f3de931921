//===- TFLOps.cpp - Operations of the tfl dialect -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TFLOps.h"
#include "Dialect/Resources.h"
#include "OpSupport.h"
#include "Support/Printable.h"
#include "Tensors.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

StringRef tfl::getOperatorName(Operation *op) {
  if (auto builtin = dyn_cast<BuiltinOp>(op))
    return builtin.getBuiltin().name;
  if (auto opaque = dyn_cast<OpaqueOp>(op))
    return opaque.getCode();
  return op->getName().getStringRef();
}

//===----------------------------------------------------------------------===//
// What all builtin operators share
//===----------------------------------------------------------------------===//

void tfl::buildBuiltinOp(OperationState &state, TypeRange types,
                         ValueRange operands,
                         ArrayRef<NamedAttribute> options) {
  state.addTypes(types);
  state.addOperands(operands);
  state.addAttributes(options);
}

ParseResult tfl::parseBuiltinOp(OpAsmParser &parser, OperationState &state) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  FunctionType type;
  if (parser.parseOperandList(operands) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type) ||
      parser.resolveOperands(operands, type.getInputs(), loc, state.operands))
    return failure();
  state.addTypes(type.getResults());
  // An attribute of the wrong kind would be dropped on its way into the op.
  return state.name.verifyInherentAttrs(state.attributes, [&] {
    return parser.emitError(loc) << "'" << state.name << "' op ";
  });
}

static SmallVector<NamedAttribute> getNonDefaultAttrs(Operation *op) {
  // An op that is given no attributes takes the defaults.
  OwningOpRef<Operation *> blank =
      Operation::create(OperationState(op->getLoc(), op->getName()));
  return llvm::filter_to_vector(
      op->getAttrDictionary(), [&](NamedAttribute attr) {
        return blank.get()->getAttr(attr.getName()) != attr.getValue();
      });
}

void tfl::printBuiltinOp(OpAsmPrinter &printer, Operation *op) {
  if (op->getNumOperands() != 0)
    printer << ' ' << op->getOperands();
  printer.printOptionalAttrDict(getNonDefaultAttrs(op));
  printer << " : ";
  printer.printFunctionalType(op);
}

/// Discardable attributes start with the name of their dialect.
static bool isOption(NamedAttribute attr) {
  return !attr.getName().strref().contains('.');
}

SmallVector<NamedAttribute> tfl::getOptions(Operation *op) {
  return llvm::filter_to_vector(op->getAttrDictionary(), isOption);
}

LogicalResult tfl::verifyBuiltinOp(Operation *op) {
  // Most options have a default, which would hide a misspelt name.
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (isOption(attr))
      return op->emitOpError() << "has no option " << attr.getName();

  auto table = op->getAttrOfType<StringAttr>(TFLDialect::optionsAttrName);
  if (table && table != cast<BuiltinOp>(op).getBuiltin().optionsTable &&
      llvm::any_of(getNonDefaultAttrs(op), isOption))
    return op->emitOpError() << "cannot keep its options in table " << table;
  return success();
}

//===----------------------------------------------------------------------===//
// Elementwise operators
//===----------------------------------------------------------------------===//

/// Import asks this of ops that are not verified yet.
static bool shapesDisagree(Operation *op) {
  if (op->getNumResults() != 1 || !isStaticTensor(op->getResult(0)) ||
      !llvm::all_of(op->getOperands(), isStaticTensor))
    return false;
  Shape shape;
  for (Value operand : op->getOperands())
    if (!OpTrait::util::getBroadcastedShape(Shape(shape),
                                            getStoredShape(operand), shape))
      return true;
  return shape != getStoredShape(op->getResult(0));
}

void tfl::updateStaleShape(Operation *op) {
  if (!op->hasTrait<BroadcastShape>())
    return;
  if (shapesDisagree(op))
    op->setDiscardableAttr(TFLDialect::staleShapeAttrName,
                           UnitAttr::get(op->getContext()));
  else
    op->removeDiscardableAttr(TFLDialect::staleShapeAttrName);
}

LogicalResult tfl::verifyBroadcastShape(Operation *op) {
  auto isUnsettled = [](Value value) {
    return isOpen(value) || isBlank(value);
  };
  // A file's shapes may be stale, and its IR must open all the same.
  bool isFromFile = op->hasAttr(TFLDialect::tensorAttrName) ||
                    op->hasAttr(TFLDialect::staleShapeAttrName);
  if (!shapesDisagree(op) || isFromFile || isUnsettled(op->getResult(0)) ||
      llvm::any_of(op->getOperands(), isUnsettled))
    return success();
  auto describe = [](Value x) { return describeList(getStoredShape(x)); };
  return op->emitOpError() << "cannot give the shape "
                           << describe(op->getResult(0)) << " from "
                           << llvm::join(llvm::map_to_vector(op->getOperands(),
                                                             describe),
                                         " and ");
}

//===----------------------------------------------------------------------===//
// ConstOp
//===----------------------------------------------------------------------===//

void ConstOp::build(OpBuilder &builder, OperationState &state,
                    RankedTensorType type, ArrayRef<uint8_t> bytes) {
  build(builder, state, type,
        createResource(type.clone(getStorageType(type.getElementType())),
                       HeapAsmResourceBlob::allocateAndCopyInferAlign(bytes)));
}

ParseResult tfl::parseConstantType(OpAsmParser &parser, ElementsAttr value,
                                   Type &type) {
  Type element = value.getElementType();
  if (succeeded(parser.parseOptionalKeyword("as")) && parser.parseType(element))
    return failure();
  type = parser.getChecked<RankedTensorType>(value.getShapedType().getShape(),
                                             element, Attribute());
  return success(type != nullptr);
}

void tfl::printConstantType(OpAsmPrinter &printer, Operation *,
                            ElementsAttr value, ShapedType type) {
  if (type.getElementType() != value.getElementType())
    printer << " as " << type.getElementType();
}

LogicalResult ConstOp::verify() {
  ShapedType type = getType();
  Type stored = type.clone(getStorageType(type.getElementType()));
  if (getValue().getType() != stored)
    return emitOpError() << "expects a value of type " << stored << ", not "
                         << getValue().getType();

  auto resource = dyn_cast<DenseResourceElementsAttr>(getValue());
  if (!resource) {
    if (!isa<DenseIntOrFPElementsAttr>(getValue()))
      return emitOpError("expects dense numbers or a dense_resource");
    return success();
  }
  // A resource may have been elided from the text.
  std::optional<ArrayRef<uint8_t>> bytes = getBytes(resource);
  std::optional<int64_t> size = getByteSize(type);
  if (bytes && size && *size != int64_t(bytes->size()) &&
      !getTensorInfo(getOutput()).isSparse())
    return emitOpError() << "has " << bytes->size()
                         << " bytes of data, but its shape needs " << *size;
  return success();
}

//===----------------------------------------------------------------------===//
// OpaqueOp
//===----------------------------------------------------------------------===//

void OpaqueOp::build(OpBuilder &builder, OperationState &state, TypeRange types,
                     ValueRange inputs, StringRef customCode,
                     ArrayRef<int8_t> customOptions) {
  state.addTypes(types);
  state.addOperands(inputs);
  auto &properties = state.getOrAddProperties<Properties>();
  properties.code = builder.getStringAttr(customCode);
  properties.custom = builder.getUnitAttr();
  if (!customOptions.empty())
    properties.custom_options = builder.getDenseI8ArrayAttr(customOptions);
}

//===----------------------------------------------------------------------===//
// Operators with any number of tensors
//===----------------------------------------------------------------------===//

static LogicalResult verifyCount(Operation *op, StringRef what, size_t actual,
                                 size_t expected) {
  if (actual == expected)
    return success();
  return op->emitOpError() << "expects " << expected << " " << what
                           << ", but has " << actual;
}

LogicalResult ConcatenationOp::verify() {
  if (getValues().empty())
    return emitOpError("expects at least one input");
  return success();
}

LogicalResult PackOp::verify() {
  return verifyCount(*this, "inputs", getNumOperands(), getValuesCount());
}

LogicalResult UnpackOp::verify() {
  return verifyCount(*this, "outputs", getNumResults(), getNum());
}

LogicalResult SplitOp::verify() {
  return verifyCount(*this, "outputs", getNumResults(), getNumSplits());
}

LogicalResult SplitVOp::verify() {
  return verifyCount(*this, "outputs", getNumResults(), getNumSplits());
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

/// Checks only the numbers of tensors: their shapes may change from call to
/// call.
static LogicalResult verifyCall(Operation *op, SymbolTableCollection &symbols,
                                FlatSymbolRefAttr name, size_t inputs,
                                size_t outputs) {
  auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, name);
  if (!callee)
    return op->emitOpError() << "calls " << name << ", which is not a function";
  if (callee.getNumArguments() != inputs || callee.getNumResults() != outputs)
    return op->emitOpError() << "expects " << name << " to have " << inputs
                             << " inputs and " << outputs << " outputs";
  return success();
}

LogicalResult CallOnceOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCall(*this, symbols, getInitSubgraphAttr(), 0, 0);
}

LogicalResult IfOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (FlatSymbolRefAttr branch :
       {getThenSubgraphAttr(), getElseSubgraphAttr()})
    if (failed(verifyCall(*this, symbols, branch, getInputs().size(),
                          getNumResults())))
      return failure();
  return success();
}

LogicalResult WhileOp::verifySymbolUses(SymbolTableCollection &symbols) {
  size_t count = getNumOperands();
  if (failed(verifyCount(*this, "outputs", getNumResults(), count)) ||
      failed(verifyCall(*this, symbols, getCondSubgraphAttr(), count, 1)))
    return failure();
  return verifyCall(*this, symbols, getBodySubgraphAttr(), count, count);
}
