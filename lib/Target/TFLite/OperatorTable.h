//===- OperatorTable.h - What an op need not say of its table -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_OPERATORTABLE_H
#define ETHOSU_LIB_TARGET_TFLITE_OPERATORTABLE_H

#include "Dialect/TFL/TFLDialect.h"

namespace ethosu::tflite {

/// The index of an optional tensor that is absent.
inline constexpr int32_t noTensor = -1;

/// The member of a union that holds nothing.
inline constexpr llvm::StringLiteral noOptions = "NONE";

/// Returns the options table of an operator that has no `tfl.options`.
inline llvm::StringRef getUsualOptionsTable(mlir::Operation *op) {
  auto builtin = llvm::dyn_cast<tfl::BuiltinOp>(op);
  if (!builtin || tfl::getOptions(op).empty())
    return noOptions;
  return builtin.getBuiltin().optionsTable;
}

/// Returns the version of an operator that has no `tfl.version`.
inline int getUsualVersion(mlir::Operation *op) {
  auto builtin = llvm::dyn_cast<tfl::BuiltinOp>(op);
  return builtin ? builtin.getBuiltin().firstVersion : 1;
}

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_OPERATORTABLE_H
