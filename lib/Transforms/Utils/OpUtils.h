//===- OpUtils.h - Inspects and copies ethosu ops -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_UTILS_OPUTILS_H
#define ETHOSU_LIB_TRANSFORMS_UTILS_OPUTILS_H

#include "Dialect/EthosU/CompositeOps.h"
#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/Emitter.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Dialect/EthosU/PointwiseOps.h"
#include "Dialect/EthosU/RowOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

bool isEthosUOp(mlir::Operation *op);
/// The ethosu ops in `module`, each after those that it uses.
llvm::SmallVector<mlir::Operation *> collectEthosUOps(mlir::ModuleOp module);

inline bool isElementwise(mlir::Operation *op) {
  return llvm::isa_and_present<BinaryElementwiseOp, UnaryElementwiseOp,
                               IdentityOp, ScaledAddOp, CompareOp, LogicOp,
                               DivideOp, WrappingOp, ethosu::CastOp, LookupOp>(
      op);
}
/// Whether `value` has the rank and the batch of the NPU's feature maps.
inline bool isImage(mlir::Value value) {
  return getShape(value).size() == 4 && getShape(value)[0] == 1;
}
/// The shape of `value` with all its leading axes taken as rows.
hw::Shape getFeatureMapShape(mlir::Value value);

inline Operand getInput(ComputeOpInterface op, unsigned index = 0) {
  return {op->getOperand(index), op.getInputFormat(index)};
}
inline Output getOutput(ComputeOpInterface op) {
  return {getBits(op->getResult(0)), op.getOutput()};
}
inline bool haveOneType(Operand input, const Output &output) {
  return getBits(input.value) == output.bits &&
         input.isUnsigned == output.stage.isUnsigned;
}

/// The output that stores a value as `operand` holds it.
inline Output getOutputLike(Operand operand) {
  return {getBits(operand.value), {operand.zeroPoint, operand.isUnsigned}};
}

/// Whether the host takes `value`, or a tensor that it is a part of.
bool isSeenByHost(mlir::Value value);
/// The value of which `value` is a view, or a view of views; else itself.
mlir::Value skipViews(mlir::Value value);
/// The same, if nothing else uses any of them; else null.
mlir::Value getSoleSource(mlir::Value value);
/// The op of which `value` is the result or a view, if it lies beside `user`.
/// What a loop or a branch takes from outside is computed once, and stays
/// there.
mlir::Operation *findProducer(mlir::Value value, mlir::Operation *user);
/// The views that make `value`, of another source.
mlir::Value repeatViews(Emitter &emit, mlir::Value value, mlir::Value source);

/// A copy of `op` with other leading operands, and a result of another type.
mlir::Operation *rebuild(Emitter &emit, mlir::Operation *op,
                         mlir::ValueRange inputs, mlir::Type type);
/// A copy of `op` with another output.
ScaledOpInterface rebuild(Emitter &emit, ScaledOpInterface op,
                          const Output &output);
/// A copy of `op` that computes the same from other inputs, or a part of it.
ComputeOpInterface rebuild(Emitter &emit, ComputeOpInterface op,
                           mlir::ValueRange inputs,
                           llvm::ArrayRef<int64_t> shape);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_UTILS_OPUTILS_H
