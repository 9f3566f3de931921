//===- SupportedOperators.h - The table of operators ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_SUPPORTEDOPERATORS_H
#define ETHOSU_LIB_REPORT_SUPPORTEDOPERATORS_H

#include "llvm/Support/raw_ostream.h"

namespace ethosu {

/// Prints, as a page of Markdown, what each front end puts on the NPU.
void printSupportedOperators(llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_SUPPORTEDOPERATORS_H
