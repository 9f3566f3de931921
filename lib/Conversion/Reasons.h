//===- Reasons.h - Phrases that mark a damaged model ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_REASONS_H
#define ETHOSU_LIB_CONVERSION_REASONS_H

#include "llvm/ADT/StringRef.h"

/// A conversion keeps any operator that it cannot lower, with a reason. These
/// parts of a reason tell a compiler that no interpreter could run it either.
namespace ethosu::reasons {

/// The remedy for wrong shapes, indices and options.
inline constexpr llvm::StringLiteral exportAgain =
    "export the model again, with static shapes";
/// What a tensor has, if it is not quantised or if its scale is nonsense.
inline constexpr llvm::StringLiteral noScale = "no positive, finite scale";

} // namespace ethosu::reasons

#endif // ETHOSU_LIB_CONVERSION_REASONS_H
