//===- TFLDialect.h - The tfl dialect, without its ops --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_TFLDIALECT_H
#define ETHOSU_LIB_DIALECT_TFL_TFLDIALECT_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"

#include "Dialect/TFL/TFLDialect.h.inc"
#include "Dialect/TFL/TFLEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/TFL/TFLTypes.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/TFL/TFLAttributes.h.inc"

namespace ethosu::tfl {

class ShapeInference;
struct Evaluation;

/// How the schema states a builtin operator.
struct Builtin {
  /// Its enumerator, such as CONV_2D.
  llvm::StringRef name;
  /// The table whose fields are the op's attributes, or NONE.
  llvm::StringRef optionsTable;
  /// The lowest version that interpreters take.
  int firstVersion;
  /// The op's number of operands, if a file may omit the last ones; else 0.
  unsigned paddedInputs;
};

/// Returns what TFLite calls the operator: CONV_2D, or a custom code. Any other
/// op gives its MLIR name.
llvm::StringRef getOperatorName(mlir::Operation *op);

/// Returns the attributes of a `BuiltinOp` that are fields of its options
/// table.
llvm::SmallVector<mlir::NamedAttribute> getOptions(mlir::Operation *op);

/// Sets `tfl.stale_shape` if `op` is elementwise and its shapes disagree, and
/// removes it otherwise.
void updateStaleShape(mlir::Operation *op);

/// For generated code.
bool isInt32Attr(mlir::Attribute attr);
mlir::LogicalResult verifyBuiltinOp(mlir::Operation *op);
mlir::LogicalResult verifyBroadcastShape(mlir::Operation *op);

/// The result has the shape that the operands broadcast to. MLIR's traits for
/// this would also refuse the placeholders of open dimensions.
template <typename Op>
struct BroadcastShape : mlir::OpTrait::TraitBase<Op, BroadcastShape> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifyBroadcastShape(op);
  }
};

} // namespace ethosu::tfl

#include "Dialect/TFL/TFLInterfaces.h.inc"

#endif // ETHOSU_LIB_DIALECT_TFL_TFLDIALECT_H
