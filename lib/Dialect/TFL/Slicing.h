//===- Slicing.h - What a STRIDED_SLICE selects ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_SLICING_H
#define ETHOSU_LIB_DIALECT_TFL_SLICING_H

#include "TFLOps.h"
#include "llvm/Support/Error.h"

namespace ethosu::tfl {

struct Selection {
  /// For each axis of the input: the first index, the count and the step.
  llvm::SmallVector<int64_t> origin, sizes, steps;
  /// The result's shape, with its new axes and without its shrunk ones.
  llvm::SmallVector<int64_t> shape;
};

/// Applies the masks of `op` to its three lists, for an input of `shape`. An
/// error has the form "it has 40 indices".
llvm::Expected<Selection> getSelection(StridedSliceOp op,
                                       llvm::ArrayRef<int64_t> shape,
                                       llvm::ArrayRef<int64_t> begins,
                                       llvm::ArrayRef<int64_t> ends,
                                       llvm::ArrayRef<int64_t> strides);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_DIALECT_TFL_SLICING_H
