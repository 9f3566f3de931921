//===- Recipes.h - Lowerings that both front ends use ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_COMMON_RECIPES_H
#define ETHOSU_LIB_CONVERSION_COMMON_RECIPES_H

#include "Dialect/EthosU/Emitter.h"

namespace ethosu {

/// The int8 1 where `lhs` is above `rhs`, or with `orEqual` not below it; else
/// 0.
mlir::Value isGreater(Emitter &emit, Operand lhs, Operand rhs, bool orEqual);

/// The int64 tensor of `shape` that holds int32 `indices`, which are not
/// negative.
mlir::Value extendIndices(Emitter &emit, mlir::Value indices,
                          llvm::ArrayRef<int64_t> shape);

/// Repeats each axis of `source` as a whole, until it has `shape`.
mlir::Value tile(Emitter &emit, mlir::Value source,
                 llvm::ArrayRef<int64_t> shape);
/// Takes `indices` of the middle axis of a tensor of rank 3. Its first axis
/// is cut into `batches`, each of which has its own part of `indices`.
mlir::Value gather(Emitter &emit, mlir::Value source,
                   llvm::ArrayRef<int64_t> indices, int64_t batches);

} // namespace ethosu

#endif // ETHOSU_LIB_CONVERSION_COMMON_RECIPES_H
