//===- Facts.cpp - What is known of tensors before a model runs -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Facts.h"
#include "Support/Limits.h"
#include "Tensors.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

bool tfl::isPossible(ArrayRef<int64_t> shape) {
  return llvm::all_of(shape, llvm::isUInt<31>) && !limits::checkShape(shape);
}

ArrayRef<int64_t> tfl::getStoredShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

bool tfl::isStaticTensor(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape();
}

Shape tfl::getSignature(Value tensor) {
  DenseI32ArrayAttr signature = getTensorInfo(tensor).getShapeSignature();
  return signature && !signature.empty() ? Shape(signature.asArrayRef())
                                         : Shape(getStoredShape(tensor));
}

bool tfl::isBlank(Value value) {
  DictionaryAttr fields = getTensorInfo(value).getFields();
  auto hasRank = fields ? fields.getAs<BoolAttr>("has_rank") : nullptr;
  return isStaticTensor(value) && getStoredShape(value).empty() &&
         !(hasRank && hasRank.getValue());
}

bool tfl::isOpen(Value value) {
  return isStaticTensor(value) && llvm::is_contained(getSignature(value), -1);
}
