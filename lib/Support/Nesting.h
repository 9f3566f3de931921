//===- Nesting.h - Text that would exhaust MLIR's stack -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_NESTING_H
#define ETHOSU_LIB_SUPPORT_NESTING_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace ethosu {

/// MLIR recurses at each bracket as it parses, and through each alias as it
/// walks or prints, without a limit of its own.
llvm::Error checkNesting(llvm::StringRef text);

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_NESTING_H
