//===- Json.h - All that is known, for programs ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_JSON_H
#define ETHOSU_LIB_REPORT_JSON_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// Prints the object that docs/tuning.md describes. It has the memory map and
/// the cycles of each operator only if `compilation` has an explanation.
llvm::Error printJson(const Compilation &compilation, llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_JSON_H
