//===- Printable.h - Names and lists in messages --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_PRINTABLE_H
#define ETHOSU_LIB_SUPPORT_PRINTABLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/InterleavedRange.h"

#include <algorithm>
#include <string>

namespace ethosu {

/// Without control characters, which a terminal would obey, and so on one line.
inline std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

/// Such as "[1, 8, 3]".
inline std::string describeList(llvm::ArrayRef<int64_t> values) {
  return llvm::interleaved_array(values);
}

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_PRINTABLE_H
