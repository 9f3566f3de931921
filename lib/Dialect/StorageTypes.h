//===- StorageTypes.h - The types in which elements are stored ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_STORAGETYPES_H
#define ETHOSU_LIB_DIALECT_STORAGETYPES_H

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

namespace ethosu {

/// Returns the type in which an element is stored: `i8` or `ui8` for an 8-bit
/// quantised type, and the type itself if it is not quantised.
inline mlir::Type getStorageType(mlir::Type elementType) {
  auto quantized = llvm::dyn_cast<mlir::quant::QuantizedType>(elementType);
  if (!quantized || !quantized.getStorageType().isInteger())
    return elementType;
  return mlir::IntegerType::get(
      elementType.getContext(), quantized.getStorageTypeIntegralWidth(),
      quantized.isSigned() ? mlir::IntegerType::Signless
                           : mlir::IntegerType::Unsigned);
}

inline mlir::Type getStorageType(mlir::Value tensor) {
  return getStorageType(mlir::getElementTypeOrSelf(tensor));
}

/// As NumPy spells it, such as int8, bool or float32, or else as MLIR does.
inline std::string describeStorage(mlir::Type storage) {
  if (storage.isInteger(1))
    return "bool";
  if (storage.isInteger())
    return (storage.isUnsignedInteger() ? "uint" : "int") +
           std::to_string(storage.getIntOrFloatBitWidth());
  if (storage.isF16() || storage.isF32() || storage.isF64())
    return "float" + std::to_string(storage.getIntOrFloatBitWidth());
  return llvm::formatv("{0}", storage);
}

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_STORAGETYPES_H
