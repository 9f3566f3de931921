//===- Utils.h - Telling TOSA from its host -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_TOSA_UTILS_H
#define ETHOSU_LIB_TRANSFORMS_TOSA_UTILS_H

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace ethosu {

inline bool isTosa(mlir::Operation *op) {
  return llvm::isa_and_present<mlir::tosa::TosaDialect>(op->getDialect());
}

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_TOSA_UTILS_H
