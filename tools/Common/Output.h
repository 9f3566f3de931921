//===- Output.h - Writing without losing a file ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TOOLS_COMMON_OUTPUT_H
#define ETHOSU_TOOLS_COMMON_OUTPUT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/LogicalResult.h"

namespace ethosu {

/// Replaces the file at `path`, or behind it if it is a link, only once all of
/// `bytes` is written. A pipe, a device and "-" are simply written to. Refuses
/// to replace `source`.
llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef bytes,
                        llvm::StringRef source = "");

/// Calls one of MLIR's drivers, which remove their `-o` file when they fail, so
/// that they write a temporary instead. Returns the exit status.
int runKeepingOutput(
    int argc, char **argv,
    llvm::function_ref<llvm::LogicalResult(int, char **)> driver);

void printVersion(llvm::raw_ostream &os);
/// Makes --version name this project.
void addVersion();

} // namespace ethosu

#endif // ETHOSU_TOOLS_COMMON_OUTPUT_H
