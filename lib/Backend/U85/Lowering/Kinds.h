//===- Kinds.h - The NPU's operation for each kind of op --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_LOWERING_KINDS_H
#define ETHOSU_LIB_BACKEND_U85_LOWERING_KINDS_H

#include "Backend/U85/Model/Commands.h"
#include "Dialect/EthosU/LayerOps.h"

namespace ethosu::u85 {

OperationKind getOperationKind(PoolingKind kind);
OperationKind getOperationKind(ExtremeKind kind);
OperationKind getOperationKind(BinaryKind kind);
OperationKind getOperationKind(UnaryKind kind);
OperationKind getOperationKind(LogicKind kind);
OperationKind getOperationKind(WrappingKind kind);

/// The test that fails where `predicate` holds, once the operands are swapped.
OperationKind getOppositeTest(Predicate predicate);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_LOWERING_KINDS_H
