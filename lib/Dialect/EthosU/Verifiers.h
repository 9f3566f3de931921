//===- Verifiers.h - Checks that several ops share ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_VERIFIERS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_VERIFIERS_H

#include "EthosUInterfaces.h"

namespace ethosu {

/// Checks that both operands of `op` are signed, or both unsigned, and that
/// their formats suit them.
mlir::LogicalResult verifyInputPair(mlir::Operation *op, InputAttr lhs,
                                    InputAttr rhs);

/// Checks that `format` suits the elements of `value`.
mlir::LogicalResult verifyInput(mlir::Operation *op, mlir::Value value,
                                InputAttr format);

/// Checks that fitting can make `scale` a multiplication by an int32 constant.
mlir::LogicalResult verifyScale(mlir::Operation *op, hw::Scale scale);

/// Checks that `stage` suits the elements of the op's result.
mlir::LogicalResult verifyOutput(mlir::Operation *op, const OutputStage &stage);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_VERIFIERS_H
