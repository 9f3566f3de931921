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

/// An operator whose result may be up to `steps` from the reference's.
struct Deviation {
  llvm::StringRef kind;
  mlir::Location loc;
  int64_t steps;
};

struct Folding {
  /// The new integer operators.
  llvm::DenseSet<mlir::Operation *> operators;
  llvm::SmallVector<Deviation> errors;
};

/// False if neither function below has anything to do.
bool mayHaveGroups(mlir::Block &body);

/// Replaces each group that the NPU can then run, within `closeSteps`, unless
/// the user keeps a part of it on the CPU.
Folding foldGroups(mlir::Block &body, llvm::ArrayRef<std::string> ignored,
                   RunsOnNpu runsOnNpu);

/// The places of the float operators that `foldGroups` would replace.
llvm::DenseSet<mlir::Location> findFoldable(mlir::Block &body,
                                            llvm::ArrayRef<std::string> ignored,
                                            RunsOnNpu runsOnNpu);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_GROUPS_H
