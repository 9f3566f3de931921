//===- Translation.h - Bare command words ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_COMMANDSTREAM_TRANSLATION_H
#define ETHOSU_LIB_TARGET_COMMANDSTREAM_TRANSLATION_H

#include "Dialect/NPU/NPUOps.h"
#include "EthosU/Hardware/Payload.h"

namespace ethosu {

/// The words of a finished program, and the NPU that they are for.
mlir::FailureOr<hw::Payload> getPayload(npu::ProgramOp program);
/// A stream that only stops, wrapped as the programs of `module` are.
mlir::FailureOr<hw::Payload> getEmptyPayload(mlir::ModuleOp module);
/// The same for a stream that makes one copy.
mlir::FailureOr<hw::Payload>
getCopyPayload(mlir::ModuleOp module, hw::Span source, hw::Span destination);

/// Registers --emit-command-stream and --import-command-stream.
void registerCommandStreamTranslations(
    void (*addDialects)(mlir::DialectRegistry &));

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_COMMANDSTREAM_TRANSLATION_H
