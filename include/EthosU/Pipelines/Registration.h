//===- Registration.h - What the tools register ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_PIPELINES_REGISTRATION_H
#define ETHOSU_PIPELINES_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace ethosu {

/// Adds every dialect that the compiler reads or writes.
void registerDialects(mlir::DialectRegistry &registry);

/// Registers --ethosu-pipeline.
void registerPipelines();

/// Registers every pass of ours, and the pipeline.
void registerPasses();

} // namespace ethosu

#endif // ETHOSU_PIPELINES_REGISTRATION_H
