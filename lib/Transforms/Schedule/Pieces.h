//===- Pieces.h - Computing results piece by piece ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_PIECES_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_PIECES_H

#include "mlir/IR/Block.h"

namespace ethosu {

/// Where a result is only read in slices, as the gates and the time steps of a
/// recurrent layer are, gives each slice an op of its own. Returns whether
/// there were any.
bool computeInPieces(mlir::Block &body);

/// Where one convolution projects all the time steps of a recurrent layer, or
/// each step has its own, has one for every few steps instead. Returns whether
/// there were any.
bool projectInGroups(mlir::Block &body);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_PIECES_H
