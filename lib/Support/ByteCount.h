//===- ByteCount.h - Sizes as users write them ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_BYTECOUNT_H
#define ETHOSU_LIB_SUPPORT_BYTECOUNT_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace ethosu {

/// Reads a number that is decimal, or hexadecimal after `0x`. A decimal one may
/// end in K, M or G, with or without B or iB, which are powers of 1024 as in
/// linker scripts. A size beyond int64_t saturates.
std::optional<int64_t> parseByteCount(llvm::StringRef text);

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_BYTECOUNT_H
