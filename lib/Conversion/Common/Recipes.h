//===- Recipes.h - Lowerings that both front ends use ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_COMMON_RECIPES_H
#define ETHOSU_LIB_CONVERSION_COMMON_RECIPES_H

#include "Dialect/EthosU/Emitter.h"

namespace ethosu {

/// The int64 tensor of `shape` that holds int32 `indices`, which are not
/// negative.
mlir::Value extendIndices(Emitter &emit, mlir::Value indices,
                          llvm::ArrayRef<int64_t> shape);

/// Repeats each axis of `source` as a whole, until it has `shape`.
mlir::Value tile(Emitter &emit, mlir::Value source,
                 llvm::ArrayRef<int64_t> shape);
} // namespace ethosu

#endif // ETHOSU_LIB_CONVERSION_COMMON_RECIPES_H
