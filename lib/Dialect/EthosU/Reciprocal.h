//===- Reciprocal.h - Fixed-point reciprocals -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TFLite's kernels divide by three steps of Newton's method. Their results
// depend on every rounding of it.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_RECIPROCAL_H
#define ETHOSU_LIB_DIALECT_ETHOSU_RECIPROCAL_H

#include <cstdint>

namespace mlir {
class Value;
} // namespace mlir

namespace ethosu {
class Emitter;

/// About `2^60 / d`, for `d` in [2^30, 2^31).
int64_t getReciprocal(int64_t d);
/// The same, for each element of an int32 tensor.
mlir::Value emitReciprocal(Emitter &emit, mlir::Value d);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_RECIPROCAL_H
