//===- Resolution.h - Two passes, for one function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H

#include "Backend/Common/Lowering/Backend.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {

/// What --ethosu-resolve-movement and --ethosu-order do to one function.
/// The first fails, with no message, once it has more than `mostOps`.
mlir::LogicalResult resolveMovement(mlir::Block &body, const Backend &backend,
                                    int64_t mostOps = limits::npuOperations);
void orderOps(mlir::Block &body);
/// What --ethosu-chain does to one. A join reads two tensors that are not
/// constants. Returns whether it has chained any.
bool chainOps(mlir::Block &body, const Backend &backend,
              bool chainsJoins = true);

/// Offers the cascader `lean` in place of `function`.
void addLeanForm(mlir::func::FuncOp function,
                 mlir::OwningOpRef<mlir::func::FuncOp> lean,
                 mlir::SymbolTable &symbols);

/// A chain or a plan is for the ops as they are, so they may no longer move.
inline bool isPlanned(mlir::func::FuncOp function) {
  return !function.getOps<CascadeOp>().empty() ||
         llvm::any_of(function.front(), [](mlir::Operation &op) {
           return op.hasAttr(chainedAttrName);
         });
}

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_RESOLUTION_H
