//===- WrongFile.h - Files that are mistaken for models -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_WRONGFILE_H
#define ETHOSU_LIB_SUPPORT_WRONGFILE_H

#include "llvm/ADT/StringRef.h"

namespace ethosu {

/// Says that `file` is not what was `expected`, and what it looks like instead.
std::string describeWrongFile(llvm::StringRef file, llvm::StringRef expected);

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_WRONGFILE_H
