//===- Tiling.h - Compute a part of a result ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_UTILS_TILING_H
#define ETHOSU_LIB_TRANSFORMS_UTILS_TILING_H

#include "Dialect/EthosU/Emitter.h"

namespace ethosu {

/// Builds the value of `box` of the result of `op`, from just the inputs,
/// weights and channel scales that the box needs.
///
/// The box must read more than padding. Its channels must lie in one group, or
/// be whole groups. An upscaling op must have stride 1.
mlir::Value emitTile(Emitter &emit, ComputeOpInterface op,
                     llvm::ArrayRef<hw::Range> box);

/// Builds the result of `op` from tiles of at most `step` along `axis`.
mlir::Value emitTiled(Emitter &emit, ComputeOpInterface op, unsigned axis,
                      int64_t step);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_UTILS_TILING_H
