//===- Version.h - What --version prints ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TOOLS_COMMON_VERSION_H
#define ETHOSU_TOOLS_COMMON_VERSION_H

#include "llvm/Support/raw_ostream.h"

namespace ethosu {

void printVersion(llvm::raw_ostream &os);
/// Makes the --version of `llvm::cl` name this project.
void addVersion();

} // namespace ethosu

#endif // ETHOSU_TOOLS_COMMON_VERSION_H
