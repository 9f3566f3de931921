//===- TensorTable.h - The Tensor table, in both directions ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_TENSORTABLE_H
#define ETHOSU_LIB_TARGET_TFLITE_TENSORTABLE_H

#include "Dialect/TFL/TFLDialect.h"
#include "Reflection.h"

namespace ethosu::tflite {

struct Tensor;

/// All that a file says about a tensor, except for its data.
struct TensorDescription {
  mlir::RankedTensorType type;
  tfl::TensorInfoAttr info;
};

/// The `info` of the result has no arena offset.
mlir::FailureOr<TensorDescription> importTensor(const Tensor &tensor,
                                                mlir::MLIRContext *context,
                                                EmitError emitError);

/// Returns the fields of a tensor's table, other than `buffer`.
mlir::FailureOr<mlir::NamedAttrList>
exportTensor(mlir::Type type, tfl::TensorInfoAttr info, EmitError emitError);

/// The fields of a quantisation's details that are indices of tensors. In the
/// IR, each is an array of the tensor's tfl::IntermediateAttr and its data.
inline constexpr llvm::StringLiteral tensorValuedDetails[] = {"scales",
                                                              "zero_points"};

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_TENSORTABLE_H
