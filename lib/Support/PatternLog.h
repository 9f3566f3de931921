//===- PatternLog.h - Counts and traces of rewrite patterns ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The MLIR that distributions ship is built without assertions, which compiles
// Pass::Statistic and LLVM_DEBUG to nothing. These work with any build of it.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_PATTERNLOG_H
#define ETHOSU_LIB_SUPPORT_PATTERNLOG_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace ethosu {

/// Notes that `pattern` of `pass` has applied. It is counted if LLVM's
/// statistics are enabled, and traced if `pass` is a current debug type.
/// `describe` then prints what it applied to.
void logPattern(llvm::StringRef pass, llvm::StringRef pattern,
                llvm::function_ref<void(llvm::raw_ostream &)> describe);

/// Prints the counts, in the form of MLIR's report of pass statistics.
void printPatternCounts(llvm::raw_ostream &os);

/// Makes `passes` the current debug types.
void tracePatterns(llvm::ArrayRef<std::string> passes);

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_PATTERNLOG_H
