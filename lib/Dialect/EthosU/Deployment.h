//===- Deployment.h - What the firmware expects ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Attributes of a module that say what its board and its runtime need.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_DEPLOYMENT_H
#define ETHOSU_LIB_DIALECT_ETHOSU_DEPLOYMENT_H

#include "EthosU/Hardware/Payload.h"
#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

/// A StringAttr: a configuration file with one system configuration and one
/// memory mode, which take the place of the built-in ones in `ethosu.system`.
constexpr llvm::StringLiteral configurationAttrName = "ethosu.configuration";
/// A UnitAttr: commands may have only the settings that Arm's compiler uses.
constexpr llvm::StringLiteral noExtensionsAttrName = "ethosu.no_extensions";
/// A UnitAttr: the driver's payloads are COP2.
constexpr llvm::StringLiteral cop2AttrName = "ethosu.cop2";
/// An IntegerAttr: the size of region 1. The host keeps the inputs and outputs
/// of programs above it, and the NPU reaches them as regions 3 and 4.
constexpr llvm::StringLiteral separateIoAttrName = "ethosu.separate_io";
/// An IntegerAttr: the state starts at this offset of the arena, above all
/// other tensors, and the NPU reaches it as region 4.
constexpr llvm::StringLiteral separateStateAttrName = "ethosu.separate_state";
/// A UnitAttr: that region is 5, which ExecuTorch keeps and fills.
constexpr llvm::StringLiteral persistentRegionAttrName =
    "ethosu.persistent_region";
/// An ElementsAttr on the placeholder of such state: what it starts as.
constexpr llvm::StringLiteral initialValueAttrName = "ethosu.initial_value";
/// An array of StripsAttr: the inputs and outputs that go in bands.
constexpr llvm::StringLiteral stripsAttrName = "ethosu.strips";
/// An IntegerAttr: the most SRAM that firmware expects the default goal to
/// take, having been sized for Arm's compiler.
constexpr llvm::StringLiteral performanceBoundAttrName =
    "ethosu.performance_bound";
/// An IntegerAttr: the same for the goal `Size`.
constexpr llvm::StringLiteral sizeBoundAttrName = "ethosu.size_bound";
/// A DenseI64ArrayAttr: the bytes of SRAM and the cycles of the chosen plan and
/// of its alternatives, in the order of `cascader::Alternatives`. It is only
/// there to be reported.
constexpr llvm::StringLiteral alternativesAttrName = "ethosu.alternatives";

/// The region of `module`'s state, if that lies apart from its scratch memory.
inline unsigned getStateRegion(mlir::ModuleOp module) {
  return module->hasAttr(persistentRegionAttrName) ? hw::persistentRegion
                                                   : hw::stateRegion;
}

/// For the writers of every format but the raw one.
inline mlir::LogicalResult refusePersistentRegion(mlir::ModuleOp module) {
  if (module->hasAttr(persistentRegionAttrName))
    return mlir::emitError(module.getLoc(),
                           "only raw output has a persistent region");
  return mlir::success();
}

/// Where region 3 or 4 starts, given the host's `offsets` for the inputs or the
/// outputs of a program, and the size of region 1.
inline int64_t getSeparateBase(llvm::ArrayRef<int64_t> offsets,
                               int64_t arenaBytes) {
  int64_t base = INT64_MAX;
  for (int64_t offset : offsets)
    if (offset >= arenaBytes)
      base = std::min(base, offset);
  return base;
}

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_DEPLOYMENT_H
