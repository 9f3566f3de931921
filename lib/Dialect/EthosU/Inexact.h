//===- Inexact.h - The record of inexact operators ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_INEXACT_H
#define ETHOSU_LIB_DIALECT_ETHOSU_INEXACT_H

#include "llvm/ADT/StringRef.h"

namespace ethosu {

/// On the module, an array with a dictionary for each operator that was lowered
/// inexactly: its `kind`, its `name`, and its largest error in `steps`.
constexpr llvm::StringLiteral inexactAttrName = "ethosu.inexact";

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_INEXACT_H
