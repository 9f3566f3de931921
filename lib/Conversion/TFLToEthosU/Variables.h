//===- Variables.h - Resource variables as the NPU's state ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The interpreter keeps a resource variable in memory of its own, and copies it
// to and from the arena in every inference. A variable tensor stays in the
// arena, where the NPU can update it, and the interpreter only resets it.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_VARIABLES_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_VARIABLES_H

#include "Conversion/Common/Host.h"
#include "Lowering.h"
#include "mlir/IR/BuiltinOps.h"

namespace ethosu::tfl {

/// The resource variables of a model, as far as variable tensors can stand for
/// them.
class Variables {
public:
  Variables() = default;
  /// Finds those variables, and erases the operators that initialise them.
  Variables(mlir::ModuleOp module, llvm::ArrayRef<std::string> ignored);

  /// Whether `op` finds, reads or assigns one of the variables.
  bool contains(mlir::Operation *op) const { return indices.contains(op); }
  /// Lowers such an operator, or says why the interpreter must keep its
  /// variable. Operators must come in their order.
  std::optional<Refusal> lower(mlir::Operation *op, ConversionState &state);

private:
  struct Variable {
    /// Empty if the NPU keeps the variable.
    llvm::StringRef obstacle;
    /// The type of the variable tensor, which implies its first value.
    mlir::RankedTensorType type;
    llvm::StringRef name;
    /// The assignments that are still to be lowered.
    int64_t numAssignments = 0;
    /// The variable tensor, if its contents are read, and the present value.
    mlir::Value tensor, value;
  };

  llvm::SmallVector<Variable> variables;
  llvm::DenseMap<mlir::Operation *, unsigned> indices;
};

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_VARIABLES_H
