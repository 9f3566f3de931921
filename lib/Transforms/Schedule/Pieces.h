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

/// Puts the steps of a recurrent layer's result together only at its end, if
/// that result is no larger than the layer's input, since it then exists twice.
void assembleStepsLate(mlir::Block &body);

/// A concatenation takes all its bytes once it has one piece. Where a small
/// piece is made long before the rest, as by a skip connection, keeps it apart
/// until then. Expects ordered ops. Returns whether there were any.
bool copyPiecesLate(mlir::Block &body);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_PIECES_H
