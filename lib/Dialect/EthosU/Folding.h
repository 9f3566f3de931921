//===- Folding.h - Tensors that depend only on constants ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These are not the ops' `fold` hooks, because a large result must not be
// worked out and hashed whenever a driver visits an op.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_FOLDING_H
#define ETHOSU_LIB_DIALECT_ETHOSU_FOLDING_H

#include "Tabulation.h"

namespace ethosu {

/// The elements of `operand`, less its zero point, if it is a constant or a few
/// ops compute it from constants.
std::optional<Column> evaluateConstant(Operand operand);

/// The number that all the elements of a constant are, if they are equal.
std::optional<int64_t> getUniformValue(Operand operand);

/// `value` as a constant, or a view of one, if it can be evaluated. Otherwise
/// `value` itself.
mlir::Value foldToConstant(Emitter &emit, mlir::Value value);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_FOLDING_H
