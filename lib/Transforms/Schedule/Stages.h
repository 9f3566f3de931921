//===- Stages.h - Turns of the host and the NPU ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_STAGES_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_STAGES_H

#include "mlir/IR/Block.h"

namespace ethosu {

/// One turn of the host and then one of the NPU.
struct Stage {
  llvm::SmallVector<mlir::Operation *> host, npu;
};

/// Divides the ops of `block`, except constants, into the fewest stages. An op
/// that could be in several goes where fewer bytes stay alive between stages.
llvm::SmallVector<Stage> findStages(mlir::Block &block);

/// Constants and their views are cloned into each function that reads them.
bool isConstant(mlir::Operation *op);
/// Whether `value` can pass between the host and the NPU.
bool isStorable(mlir::Value value);
/// The size of a tensor of numbers, or 0 for any other value.
int64_t getSizeOrZero(mlir::Value value);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_STAGES_H
