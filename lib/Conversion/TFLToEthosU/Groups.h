//===- Groups.h - Float operators that stand for integer ones -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ONNX marks an operator as quantised by a DEQUANTIZE before it and a QUANTIZE
// after it, and converters keep that form. Such a *group* can become the
// integer operator, whose rounding differs a little.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_GROUPS_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_GROUPS_H

#include "Island.h"

namespace ethosu::tfl {

/// Hears of each float operator that is about to be replaced inexactly, and of
/// the most that its result may then differ, in steps.
using OnFold = llvm::function_ref<void(mlir::Operation *, int64_t)>;

/// False if neither function below has anything to do.
bool mayHaveGroups(mlir::Block &body);

/// Makes a QUANTIZE of each chain that spells one out: DIV, ROUND, ADD,
/// MAXIMUM, MINIMUM and CAST. The two round a tie differently.
void recognizeQuantizes(mlir::Block &body, OnFold onFold);

/// Replaces each group that the NPU can then run, within `closeSteps`.
void foldGroups(mlir::Block &body, RunsOnNpu runsOnNpu, OnFold onFold);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_GROUPS_H
