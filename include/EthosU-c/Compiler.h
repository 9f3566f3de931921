//===- Compiler.h - C interface to the compiler ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Compiles a model in memory. Any number of threads may compile at once. After
// a failure, `ethosuGetLastError` gives the cause.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_C_COMPILER_H
#define ETHOSU_C_COMPILER_H

#include "EthosU-c/Simulator.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(modernize-use-using): this header is C.
typedef struct EthosUCompilation EthosUCompilation;

/// Compiles `model`, which is TFLite, TOSA or MLIR, and which the caller may
/// free afterwards. `flags` are those of ethosu-compile, without the model's
/// path. Those that ask for files or for more printing have no effect. Returns
/// NULL on failure.
EthosUCompilation *ethosuCompile(const uint8_t *model, size_t size,
                                 const char *const *flags, size_t numFlags);

/// The `*size` bytes of the file to deploy. Like the texts below, they last as
/// long as `compilation`.
const uint8_t *ethosuCompilationGetBytes(const EthosUCompilation *compilation,
                                         size_t *size);

/// With `--output-format c`, the header that goes with those bytes.
const char *ethosuCompilationGetHeader(const EthosUCompilation *compilation);

/// The warnings and the summary that ethosu-compile prints.
const char *ethosuCompilationGetSummary(const EthosUCompilation *compilation);

/// What its `--json` writes.
const char *ethosuCompilationGetJson(const EthosUCompilation *compilation);

void ethosuCompilationDestroy(EthosUCompilation *compilation);

#ifdef __cplusplus
}
#endif

#endif // ETHOSU_C_COMPILER_H
