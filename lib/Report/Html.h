//===- Html.h - One page that explains a model ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_HTML_H
#define ETHOSU_LIB_REPORT_HTML_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// Prints a page that needs no other file. `compilation` must have its
/// explanation.
llvm::Error printHtml(const Compilation &compilation, llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_HTML_H
