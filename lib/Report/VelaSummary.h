//===- VelaSummary.h - Figures in Vela's words ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Build scripts search Vela's output, so these keep its labels and its units.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_VELASUMMARY_H
#define ETHOSU_LIB_REPORT_VELASUMMARY_H

#include "Estimates.h"

namespace ethosu {

/// Prints the model's name, the system, and the use of each memory.
void printVelaHeader(const Compilation &compilation, const Estimates &estimates,
                     llvm::raw_ostream &os);

/// Prints what Vela's --verbose-cycle-estimate does.
void printVelaCycles(const Estimates &estimates, llvm::raw_ostream &os);

/// Prints a line of column names and a line of values.
void printVelaCsv(const Compilation &compilation, const Estimates &estimates,
                  llvm::raw_ostream &os);

/// The same, with a line for each operator. It needs the explanation.
llvm::Error printVelaLayerCsv(const Compilation &compilation,
                              const Estimates &estimates,
                              llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_VELASUMMARY_H
