//===- Output.h - Writing without losing a file ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TOOLS_COMMON_OUTPUT_H
#define ETHOSU_TOOLS_COMMON_OUTPUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/LogicalResult.h"

namespace ethosu {

struct OutputFile {
  std::string path;
  llvm::StringRef bytes;
};

/// Replaces the files, or those behind them if they are links, in order, and
/// only once all of them are written in full. A pipe, a device and "-" are
/// simply written to. Refuses to replace one of `inputs`, or a read-only file.
llvm::Error writeOutputs(llvm::ArrayRef<OutputFile> files,
                         llvm::ArrayRef<std::string> inputs = {});

/// Calls one of MLIR's drivers, which remove their `-o` file when they fail, so
/// that they write a temporary instead. Returns the exit status.
int runKeepingOutput(
    int argc, char **argv,
    llvm::function_ref<llvm::LogicalResult(int, char **)> driver);

} // namespace ethosu

#endif // ETHOSU_TOOLS_COMMON_OUTPUT_H
