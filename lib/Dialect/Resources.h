//===- Resources.h - Data that the context does not hash ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_RESOURCES_H
#define ETHOSU_LIB_DIALECT_RESOURCES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace ethosu {

/// Makes `blob` a resource with a name of its own. MLIR would settle a clash by
/// trying every suffix from 1, which is quadratic over a model's constants.
inline mlir::DenseResourceElementsAttr
createResource(mlir::ShapedType type, mlir::AsmResourceBlob blob) {
  unsigned count = 0;
  mlir::DenseResourceElementsHandle::getManagerInterface(type.getContext())
      .getBlobManager()
      .getBlobMap([&](const auto &blobs) { count = blobs.size(); });
  return mlir::DenseResourceElementsAttr::get(
      type, "constant" + std::to_string(count), std::move(blob));
}

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_RESOURCES_H
