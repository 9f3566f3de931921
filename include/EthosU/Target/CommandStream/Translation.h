//===- Translation.h - Bare command words ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TARGET_COMMANDSTREAM_TRANSLATION_H
#define ETHOSU_TARGET_COMMANDSTREAM_TRANSLATION_H

#include "EthosU/Dialect/NPU/NPUOps.h"
#include "EthosU/Hardware/Payload.h"

namespace ethosu {

/// The words of a finished program, and the NPU that they are for.
mlir::FailureOr<hw::Payload> getPayload(npu::ProgramOp program);
/// Wraps `commands` as the programs of `module` are.
mlir::FailureOr<hw::Payload> getPayload(mlir::ModuleOp module,
                                        llvm::ArrayRef<hw::Command> commands);

/// Registers --emit-command-stream and --import-command-stream.
void registerCommandStreamTranslations(
    void (*addDialects)(mlir::DialectRegistry &));

} // namespace ethosu

#endif // ETHOSU_TARGET_COMMANDSTREAM_TRANSLATION_H
