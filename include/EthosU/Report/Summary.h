//===- Summary.h - What a compilation comes to ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_REPORT_SUMMARY_H
#define ETHOSU_REPORT_SUMMARY_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

struct Estimates;

/// Prints one screen: the placement with its reasons, the memory, the estimated
/// latency, and what to try next.
void printSummary(const Compilation &compilation, const Estimates &estimates,
                  llvm::raw_ostream &os);
llvm::Error printSummary(const Compilation &compilation, llvm::raw_ostream &os);

/// Prints where each operator runs, a line each.
void printPlacement(const Compilation &compilation, llvm::raw_ostream &os);

/// Prints the cycles of each operator and their chief cause, a line each.
/// `compilation` must have its explanation.
llvm::Error printOperatorCycles(const Compilation &compilation,
                                llvm::raw_ostream &os);

/// Prints the SRAM and the cycles of each plan on the front, a line each.
void printFront(const Compilation &compilation, llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_REPORT_SUMMARY_H
