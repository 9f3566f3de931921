//===- Programs.h - Passes over finished commands -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_PROGRAMS_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_PROGRAMS_H

#include "Backend.h"
#include "Dialect/NPU/NPUOps.h"

namespace ethosu {

/// Reports an error if weights are not yet encoded, or if the program is not
/// known to work on an NPU.
mlir::FailureOr<std::vector<Command>> readCommands(npu::ProgramOp program,
                                                   const Backend &backend);

/// The ops that stand for `command`, and how many they are.
void createOps(mlir::OpBuilder &builder, mlir::Location loc,
               const Command &command);
unsigned getNumOps(const Command &command);

/// Gets the body of a program, and its commands.
using ProgramRewrite = llvm::function_ref<void(
    mlir::Block &, std::vector<Command>, const Backend &)>;

mlir::LogicalResult rewritePrograms(mlir::ModuleOp module,
                                    ProgramRewrite rewrite);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_PROGRAMS_H
