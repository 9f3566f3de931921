//===- TFLDialect.cpp - The tfl dialect, without its ops ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TFLDialect.h"
#include "Dialect/BytecodeVersion.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

#include "Dialect/TFL/TFLDialect.cpp.inc"
#include "Dialect/TFL/TFLEnums.cpp.inc"
#include "Dialect/TFL/TFLInterfaces.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/TFL/TFLTypes.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/TFL/TFLAttributes.cpp.inc"

namespace {
/// Moves long lists of scales out of the way, to the top of the file.
struct TypeAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &os) const override {
    auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type);
    if (!perAxis || perAxis.getScales().size() <= 4)
      return AliasResult::NoAlias;
    os << "per_axis";
    return AliasResult::OverridableAlias;
  }
};
} // namespace

void TFLDialect::initialize() {
  registerOperations();
  addInterfaces<VersionedBytecode<1>>();
  addTypes<
#define GET_TYPEDEF_LIST
#include "Dialect/TFL/TFLTypes.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/TFL/TFLAttributes.cpp.inc"
      >();
  addInterfaces<TypeAliases>();
}

//===----------------------------------------------------------------------===//
// Discardable attributes
//===----------------------------------------------------------------------===//

bool tfl::isInt32Attr(Attribute attr) {
  auto integer = dyn_cast<IntegerAttr>(attr);
  return integer && !isa<BoolAttr>(attr) &&
         integer.getType().isSignlessInteger() &&
         integer.getValue().isSignedIntN(32);
}

template <typename ElementAttr>
static bool isArrayOf(Attribute attr) {
  auto list = dyn_cast<ArrayAttr>(attr);
  return list && llvm::all_of(list, llvm::IsaPred<ElementAttr>);
}

static bool describesResults(Attribute attr, Operation *op) {
  if (isa<TensorInfoAttr>(attr))
    return op->getNumResults() == 1;
  return isArrayOf<TensorInfoAttr>(attr) &&
         cast<ArrayAttr>(attr).size() == op->getNumResults();
}

LogicalResult TFLDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attr) {
  StringRef name = attr.getName();
  Attribute value = attr.getValue();
  auto require = [&](bool holds, StringRef expected) -> LogicalResult {
    if (holds)
      return success();
    return op->emitOpError() << "expects '" << name << "' to be " << expected;
  };
  if (name == tensorAttrName)
    return require(describesResults(value, op),
                   "one #tfl.tensor for each result");
  if (name == versionAttrName)
    return require(isInt32Attr(value), "a 32-bit integer");
  if (name == optionsAttrName)
    return require(isa<StringAttr>(value), "the name of a table");
  if (name == staleShapeAttrName)
    return require(isa<UnitAttr>(value), "without a value");
  if (name == fieldsAttrName)
    return require(isa<DictionaryAttr>(value), "a dictionary");
  if (name == intermediatesAttrName)
    return require(isArrayOf<IntermediateAttr>(value),
                   "an array of #tfl.intermediate");
  if (name == signaturesAttrName)
    return require(isArrayOf<SignatureAttr>(value),
                   "an array of #tfl.signature");
  // TensorFlow's converter leaves these on a module that it has lowered to
  // TOSA.
  if (isa<ModuleOp>(op) &&
      (name == "tfl.description" || name == "tfl.schema_version" ||
       (name == metadataAttrName && isa<DictionaryAttr>(value))))
    return success();
  if (name == metadataAttrName)
    return require(isArrayOf<MetadataAttr>(value), "an array of #tfl.metadata");
  return op->emitOpError() << "has unknown attribute '" << name << "'";
}

LogicalResult TFLDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                   unsigned index,
                                                   NamedAttribute attr) {
  if (attr.getName() == tensorAttrName && isa<TensorInfoAttr>(attr.getValue()))
    return success();
  return op->emitOpError() << "argument " << index
                           << " can only have 'tfl.tensor', a #tfl.tensor";
}

//===----------------------------------------------------------------------===//
// TensorInfoAttr
//===----------------------------------------------------------------------===//

LogicalResult TensorInfoAttr::verify(
    function_ref<InFlightDiagnostic()> emitError, StringAttr, DenseI32ArrayAttr,
    bool, std::optional<int64_t> arenaOffset, DictionaryAttr, DictionaryAttr) {
  if (arenaOffset && !llvm::isUInt<31>(*arenaOffset))
    return emitError() << "arena offset " << *arenaOffset
                       << " is not in [0, 2^31)";
  return success();
}

bool TensorInfoAttr::isSparse() const {
  return getFields() && getFields().contains("sparsity");
}

TensorInfoAttr
TensorInfoAttr::withArenaOffset(std::optional<int64_t> offset) const {
  return get(getContext(), getName(), getShapeSignature(), getIsVariable(),
             offset, getQuantization(), getFields());
}

TensorInfoAttr TensorInfoAttr::asVariable() const {
  return get(getContext(), getName(), getShapeSignature(), /*is_variable=*/true,
             getArenaOffset(), getQuantization(), getFields());
}

TensorInfoAttr TensorInfoAttr::withQuantization(DictionaryAttr fields) const {
  return get(getContext(), getName(), getShapeSignature(), getIsVariable(),
             getArenaOffset(), fields, getFields());
}

TensorInfoAttr
TensorInfoAttr::withShapeSignature(DenseI32ArrayAttr shape) const {
  return get(getContext(), getName(), shape, getIsVariable(), getArenaOffset(),
             getQuantization(), getFields());
}
