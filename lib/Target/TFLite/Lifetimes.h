//===- Lifetimes.h - Tensors that outlast an inference --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// State, resident weights and preserved inputs must outlast an inference.
// TFLite Micro does not know that. It numbers the operators from the first
// subgraph on, with those of a called subgraph in the place of the call, and
// ends the life of every planned tensor at the last operator that lists it.
// Kernels' temporaries and unplanned tensors then take the lowest free bytes.
//
// No operator writes `scratch`, so it is alive from the start, and covers the
// lasting tensors until the last NPU operator. Only what follows is a danger.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_LIFETIMES_H
#define ETHOSU_LIB_TARGET_TFLITE_LIFETIMES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu::tflite {

/// The end of the lasting tensors in the arena, if the runtime could overwrite
/// one of them, and otherwise 0. `main` is the first subgraph of a module whose
/// programs are packed, and `scratchBytes` is the size of its region 1.
int64_t getUnprotectedEnd(mlir::func::FuncOp main, int64_t scratchBytes);

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_LIFETIMES_H
