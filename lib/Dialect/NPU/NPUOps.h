//===- NPUOps.h - The npu dialect -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_NPUOPS_H
#define ETHOSU_LIB_DIALECT_NPU_NPUOPS_H

#include "Backend/U55/Model/Commands.h"
#include "Dialect/EthosU/EthosUInterfaces.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

ETHOSU_SPELL_ENUM(u55, Accumulator)
ETHOSU_SPELL_ENUM(u55, OperationKind)

#include "Dialect/NPU/NPUDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/NPU/NPUAttrs.h.inc"

#define GET_OP_CLASSES
#include "Dialect/NPU/NPUOps.h.inc"

namespace ethosu::npu {

/// Sets the registers that `scaling` stands for.
void setOperandScaling(u55::KernelOperation &op, OperandScalingAttr scaling);

mlir::Operation *createCommand(mlir::OpBuilder &builder, mlir::Location loc,
                               const u55::Command &command);

/// One command for each op. Reports an error if weights are not yet encoded.
mlir::FailureOr<std::vector<u55::Command>> getCommands(ProgramOp program);

/// Reports an error if `module` has none.
mlir::FailureOr<RegionsOp> getRegions(mlir::ModuleOp module);

} // namespace ethosu::npu

#endif // ETHOSU_LIB_DIALECT_NPU_NPUOPS_H
