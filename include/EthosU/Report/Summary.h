//===- Summary.h - What a compilation comes to ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_REPORT_SUMMARY_H
#define ETHOSU_REPORT_SUMMARY_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// Prints the placement with its reasons, the memory and the estimated latency.
llvm::Error printSummary(const Compilation &compilation, llvm::raw_ostream &os);

/// Prints the SRAM and the cycles of each plan on the front, a line each.
void printFront(const Compilation &compilation, llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_REPORT_SUMMARY_H
