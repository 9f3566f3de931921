//===- Operations.h - The kernel operation for a native op ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_LOWERING_OPERATIONS_H
#define ETHOSU_LIB_BACKEND_U85_LOWERING_OPERATIONS_H

#include "Backend/U85/Model/Commands.h"
#include "Dialect/EthosU/EthosUInterfaces.h"

namespace ethosu::u85 {

/// An operation without its shapes, its places and its block.
struct SelectedOperation {
  KernelOperation operation;
  /// What IFM and IFM2 stand for. Null if the op has no such operand.
  std::array<mlir::OpOperand *, 2> inputs = {};
};

/// `op` must be native, and no gather. A scatter gives the copy of its source.
SelectedOperation selectOperation(ComputeOpInterface op);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_LOWERING_OPERATIONS_H
