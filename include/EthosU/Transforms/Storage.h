//===- Storage.h - Which tensor holds a value -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TRANSFORMS_STORAGE_H
#define ETHOSU_TRANSFORMS_STORAGE_H

#include "EthosU/Dialect/EthosU/Casts.h"
#include "EthosU/Dialect/EthosU/IndexMap.h"
#include "EthosU/Hardware/Geometry.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {

/// The functions of `module` that run on the NPU.
llvm::SmallVector<mlir::func::FuncOp> getNpuFunctions(mlir::ModuleOp module);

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

/// How a kernel operation may step through memory.
enum class Stepping {
  /// Rows, then columns, then contiguous channels, each without overlap.
  Forward,
  /// Rows and columns may also be swapped or reversed: the output of a copy.
  Any,
};

/// The elements from row to row and from column to column, if a feature map of
/// `shape` can lie at `map`.
std::optional<std::array<int64_t, 2>>
getFeatureMapStrides(const IndexMap &map, const hw::Shape &shape,
                     Stepping stepping);

/// The shape of `value` with all its leading axes taken as rows.
hw::Shape getFeatureMapShape(mlir::Value value);

/// How the compute op `op` may write its result.
Stepping getOutputStepping(mlir::Operation *op);

} // namespace ethosu

#endif // ETHOSU_TRANSFORMS_STORAGE_H
