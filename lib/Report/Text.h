//===- Text.h - A model's names on a terminal -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_TEXT_H
#define ETHOSU_LIB_REPORT_TEXT_H

#include "llvm/ADT/STLExtras.h"

#include <string>

namespace ethosu {

/// Without control characters, which a terminal would obey.
inline std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_TEXT_H
