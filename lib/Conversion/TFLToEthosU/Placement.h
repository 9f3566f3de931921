//===- Placement.h - Work that is not worth a call of the NPU -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_PLACEMENT_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_PLACEMENT_H

#include "Lowering.h"

namespace ethosu::tfl {

/// The `lowered` operators of `body` that the CPU would finish in less time
/// than their call of the driver takes. An operator that shares its call with
/// larger work is free, and is not among them.
llvm::SmallVector<mlir::Operation *>
findQuickerOnCpu(mlir::Block &body,
                 const llvm::DenseSet<mlir::Operation *> &lowered);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_PLACEMENT_H
