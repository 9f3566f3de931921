//===- LayerOps.h - Composite ops for whole layers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_LAYEROPS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_LAYEROPS_H

#include "Emitter.h"

namespace ethosu {
/// Where a resize looks along one axis, in steps of `1 / unit`.
struct Sampling {
  llvm::SmallVector<int64_t> positions;
  int64_t unit = 1;

  /// The positions `i * step + offset`, for `i < count`.
  static Sampling get(int64_t count, int64_t step, int64_t offset,
                      int64_t unit);

  /// Moves the positions outside an input of `size` pixels to its edges.
  void clamp(int64_t size);
  /// Makes the unit as small as the positions allow.
  void reduce();
};
} // namespace ethosu

#define GET_OP_CLASSES
#include "Dialect/EthosU/LayerOps.h.inc"

#endif // ETHOSU_LIB_DIALECT_ETHOSU_LAYEROPS_H
