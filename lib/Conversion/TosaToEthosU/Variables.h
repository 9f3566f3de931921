//===- Variables.h - TOSA variables as the NPU's state --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Raw output has no interpreter to keep a variable. ExecuTorch instead gives
// the NPU a region that lasts from one inference to the next, and fills it
// once.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TOSATOETHOSU_VARIABLES_H
#define ETHOSU_LIB_CONVERSION_TOSATOETHOSU_VARIABLES_H

#include "Lowering.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace ethosu::fromtosa {

/// The variables that the NPU can keep: integers that only the body of the
/// module's one function uses.
class Variables {
public:
  Variables() = default;
  /// Leaves each with at most one read, and one write after that.
  explicit Variables(mlir::ModuleOp module);

  /// Lowers `op`, if it reads or writes one of them.
  bool lower(mlir::Operation *op, ConversionState &state);
  /// Erases the declarations of those that are lowered.
  void eraseUnused();

private:
  struct Variable {
    mlir::tosa::VariableOp declaration;
    /// The state, once it is read.
    mlir::Value tensor;
  };
  llvm::MapVector<llvm::StringRef, Variable> variables;
};

} // namespace ethosu::fromtosa

#endif // ETHOSU_LIB_CONVERSION_TOSATOETHOSU_VARIABLES_H
