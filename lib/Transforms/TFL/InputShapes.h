//===- InputShapes.h - The shapes that the user gives to inputs -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_TFL_INPUTSHAPES_H
#define ETHOSU_LIB_TRANSFORMS_TFL_INPUTSHAPES_H

#include "Dialect/TFL/Facts.h"
#include "mlir/IR/BuiltinOps.h"

namespace ethosu::tfl {

using InputShapes = llvm::DenseMap<mlir::Value, Shape>;

/// Matches each `--input-shape` to the inputs of `module`, or reports why not.
mlir::FailureOr<InputShapes>
parseInputShapes(mlir::ModuleOp module, llvm::ArrayRef<std::string> options);

/// Reports an input that cannot do without a shape. Only a batch has a default.
mlir::LogicalResult checkDefaultShape(mlir::BlockArgument input);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_TRANSFORMS_TFL_INPUTSHAPES_H
