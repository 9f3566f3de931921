//===- Storage.h - Which tensor holds a value -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_STORAGE_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_STORAGE_H

#include "Backend/Common/Lowering/Backend.h"
#include "Dialect/EthosU/Casts.h"
#include "Dialect/EthosU/IndexMap.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {

/// The functions of `module` that run on the NPU.
llvm::SmallVector<mlir::func::FuncOp> getNpuFunctions(mlir::ModuleOp module);

/// The call of a model that needs no interpreter. Otherwise reports that `flag`
/// needs such a model, and returns null.
mlir::func::CallOp getOnlyCall(mlir::ModuleOp module, llvm::StringRef flag);

/// Where the elements of a value lie, once movement is resolved.
struct Storage {
  /// The value that has a buffer of its own.
  mlir::Value root;
  IndexMap map;

  /// Follows views to their sources, and pieces to their assemblies. The uses
  /// of a value, which may be many, are not searched if `isKnownRoot` says so.
  static std::optional<Storage>
  get(mlir::Value value,
      llvm::function_ref<bool(mlir::Value)> isKnownRoot = {});
};

/// The elements from row to row, from column to column and from channel to
/// channel, of a feature map that the NPU can address.
std::array<int64_t, 3> getFeatureMapStrides(const IndexMap &map,
                                            const hw::Shape &shape);

/// Whether `link` can take the result of `chain` without that being stored.
bool canExtendChain(const Backend &backend,
                    llvm::ArrayRef<ComputeOpInterface> chain,
                    ComputeOpInterface link);

/// What its result is to the compute op `op`.
Role getResultRole(mlir::Operation *op);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_STORAGE_H
