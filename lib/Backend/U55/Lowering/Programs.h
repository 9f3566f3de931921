//===- Programs.h - Passes over finished commands -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_PROGRAMS_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_PROGRAMS_H

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/NPU/NPUOps.h"

namespace ethosu::u55 {

/// Gets the body of a program, and one command for each of its ops.
using ProgramRewrite = llvm::function_ref<void(
    mlir::Block &, llvm::ArrayRef<Command>, const hw::System &)>;

/// Reports an error if `module` has no system, or weights that are not encoded.
inline mlir::LogicalResult rewritePrograms(mlir::ModuleOp module,
                                           ProgramRewrite rewrite) {
  mlir::FailureOr<hw::System> system = getSystem(module);
  if (failed(system))
    return mlir::failure();
  for (npu::ProgramOp program : module.getOps<npu::ProgramOp>()) {
    auto commands = npu::getCommands(program);
    if (failed(commands))
      return mlir::failure();
    rewrite(*program.getBody(), *commands, *system);
  }
  return mlir::success();
}

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_PROGRAMS_H
