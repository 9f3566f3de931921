//===- Constants.h - Reading constants through views ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_CONSTANTS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_CONSTANTS_H

#include "EthosUAttrs.h"

#include <vector>

namespace ethosu {

/// A constant tensor, as a map into the attribute that holds its bytes.
struct ConstantView {
  mlir::ElementsAttr data;
  IndexMap map;

  /// Looks through views to an `ethosu.constant`. Fails if `value` is computed,
  /// or if its views do not compose.
  static std::optional<ConstantView> get(mlir::Value value);

  /// The elements, in row-major order, less the zero point of `format`.
  template <typename T>
  std::vector<T> read(InputAttr format = {}) const;
  /// The elements' little-endian bytes, in row-major order.
  std::vector<uint8_t> readBytes() const;
  /// The value of every element, if they are all one element of `data`.
  std::optional<int64_t> getSplat(bool isUnsigned = false) const;
};

extern template std::vector<int16_t> ConstantView::read(InputAttr) const;
extern template std::vector<int64_t> ConstantView::read(InputAttr) const;

/// The bytes of a `dense` or `dense_resource` attribute; of a splat, one
/// element. Empty for a resource that was elided.
llvm::ArrayRef<char> getRawBytes(mlir::ElementsAttr data);

/// Copies `bytes` into an attribute: inline if they are few, else a resource.
mlir::ElementsAttr getElementsAttr(mlir::RankedTensorType type,
                                   llvm::ArrayRef<uint8_t> bytes);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_CONSTANTS_H
