//===- Tensors.cpp - Facts about the tensors of a model -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tensors.h"
#include "Dialect/Arguments.h"
#include "TFLOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static Attribute getRecordedInfo(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto function = dyn_cast_if_present<FunctionOpInterface>(
        argument.getOwner()->getParentOp());
    return function ? function.getArgAttr(argument.getArgNumber(),
                                          TFLDialect::tensorAttrName)
                    : nullptr;
  }
  auto result = cast<OpResult>(value);
  Attribute attr =
      result.getOwner()->getDiscardableAttr(TFLDialect::tensorAttrName);
  auto list = dyn_cast_if_present<ArrayAttr>(attr);
  unsigned index = result.getResultNumber();
  return list && index < list.size() ? list[index] : attr;
}

TensorInfoAttr tfl::getTensorInfo(Value value) {
  // A verifier may ask about a value whose own op is not verified yet.
  auto info = dyn_cast_if_present<TensorInfoAttr>(getRecordedInfo(value));
  return info ? info : TensorInfoAttr::get(value.getContext());
}

void tfl::setTensorInfo(Value value, TensorInfoAttr info) {
  if (info == getTensorInfo(value))
    return;
  if (auto argument = dyn_cast<BlockArgument>(value))
    return cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
        .setArgAttr(argument.getArgNumber(), TFLDialect::tensorAttrName, info);

  Operation *op = value.getDefiningOp();
  SmallVector<TensorInfoAttr> infos;
  for (Value result : op->getResults())
    infos.push_back(result == value ? info : getTensorInfo(result));
  setTensorInfos(op, infos);
}

void tfl::setArgumentInfos(Operation *function,
                           ArrayRef<TensorInfoAttr> infos) {
  SmallVector<Attribute> changes;
  for (auto [argument, info] :
       llvm::zip_equal(function->getRegion(0).getArguments(), infos))
    changes.push_back(info == getTensorInfo(argument) ? nullptr : info);
  setOnArguments(cast<FunctionOpInterface>(function),
                 TFLDialect::tensorAttrName, changes);
}

void tfl::setTensorInfos(Operation *op, ArrayRef<TensorInfoAttr> infos) {
  assert(infos.size() == op->getNumResults() && "expected one for each result");
  StringRef name = TFLDialect::tensorAttrName;
  auto empty = TensorInfoAttr::get(op->getContext());
  if (llvm::all_of(infos, [&](TensorInfoAttr info) { return info == empty; }))
    op->removeDiscardableAttr(name);
  else if (infos.size() == 1)
    op->setDiscardableAttr(name, infos.front());
  else
    op->setDiscardableAttr(
        name, ArrayAttr::get(op->getContext(), SmallVector<Attribute>(infos)));
}

SmallVector<IntermediateAttr> tfl::getIntermediates(Operation *op) {
  auto list = op->getAttrOfType<ArrayAttr>(TFLDialect::intermediatesAttrName);
  if (!list)
    return {};
  return llvm::to_vector(list.getAsRange<IntermediateAttr>());
}

/// Returns the bits that an element takes in a file, or 0 if that varies.
static unsigned getStoredWidth(Type elementType) {
  Type type = getStorageType(elementType);
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getStoredWidth(complex.getElementType());
  if (type.isInteger(1))
    return 8;
  if (type.isInteger(48))
    return 64;
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
}

std::optional<int64_t> tfl::getByteSize(ShapedType type) {
  unsigned width = getStoredWidth(type.getElementType());
  if (width == 0)
    return std::nullopt;
  return llvm::divideCeil(type.getNumElements() * width, 8);
}

/// Lays out integers of fewer than 8 bits, each byte filled from its low end.
static std::string packNarrowIntegers(DenseIntElementsAttr elements) {
  unsigned width = getStoredWidth(elements.getElementType());
  std::string bytes(*getByteSize(elements.getType()), 0);
  for (auto [index, element] : llvm::enumerate(elements))
    bytes[index * width / 8] |= element.getZExtValue() << (index * width % 8);
  return bytes;
}

std::optional<ArrayRef<uint8_t>> tfl::getBytes(ElementsAttr elements) {
  auto toBytes = [](ArrayRef<char> data) {
    return llvm::arrayRefFromStringRef(llvm::toStringRef(data));
  };
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements)) {
    if (AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      return toBytes(blob->getData());
    return std::nullopt;
  }
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(elements);
  if (!dense)
    return std::nullopt;

  std::string expanded;
  if (auto type = dyn_cast<IntegerType>(dense.getElementType());
      type && type.getWidth() < 8) {
    expanded = packNarrowIntegers(cast<DenseIntElementsAttr>(dense));
  } else if (dense.isSplat()) {
    for (int64_t i = 0, e = dense.size(); i < e; ++i)
      expanded += llvm::toStringRef(dense.getRawData());
  } else {
    return toBytes(dense.getRawData());
  }
  // The context owns an attribute's characters, which spares callers a buffer.
  return llvm::arrayRefFromStringRef(
      StringAttr::get(elements.getContext(), expanded).getValue());
}

std::optional<ArrayRef<uint8_t>> tfl::getConstantBytes(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (type && llvm::is_contained(type.getShape(), 0))
    return ArrayRef<uint8_t>();
  auto constant = value.getDefiningOp<ConstOp>();
  if (!constant)
    return std::nullopt;
  TensorInfoAttr info = getTensorInfo(value);
  if (info.getIsVariable() || info.isSparse())
    return std::nullopt;
  return getBytes(constant.getValue());
}

std::optional<SmallVector<int64_t>> tfl::getConstantIntegers(Value value) {
  std::optional<ArrayRef<uint8_t>> bytes = getConstantBytes(value);
  if (!bytes)
    return std::nullopt;
  auto type = cast<ShapedType>(value.getType());
  Type storage = getStorageType(type.getElementType());
  unsigned width = getStoredWidth(storage);
  if (!storage.isInteger() || width > 64)
    return std::nullopt;

  bool isUnsigned = storage.isUnsignedInteger();
  SmallVector<int64_t> integers(type.getNumElements());
  for (auto [index, integer] : llvm::enumerate(integers)) {
    uint64_t bits = 0;
    for (unsigned byte = 0; byte * 8 < width; ++byte)
      bits |= uint64_t((*bytes)[index * width / 8 + byte]) << (byte * 8);
    bits >>= index * width % 8;
    integer = isUnsigned ? bits & llvm::maxUIntN(width)
                         : llvm::SignExtend64(bits, width);
  }
  return integers;
}
