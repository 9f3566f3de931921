//===- NPUOps.h - The npu dialect -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_DIALECT_NPU_NPUOPS_H
#define ETHOSU_DIALECT_NPU_NPUOPS_H

#include "EthosU/Dialect/EthosU/EthosUInterfaces.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

#include "EthosU/Dialect/NPU/NPUDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "EthosU/Dialect/NPU/NPUAttrs.h.inc"

#define GET_OP_CLASSES
#include "EthosU/Dialect/NPU/NPUOps.h.inc"

namespace ethosu::npu {

mlir::Operation *createCommand(mlir::OpBuilder &builder, mlir::Location loc,
                               const hw::Command &command);

/// One command for each op. Reports an error if weights are not yet encoded.
mlir::FailureOr<std::vector<hw::Command>> getCommands(ProgramOp program);

/// Reports an error if `module` has none.
mlir::FailureOr<RegionsOp> getRegions(mlir::ModuleOp module);

} // namespace ethosu::npu

#endif // ETHOSU_DIALECT_NPU_NPUOPS_H
