//===- Violation.h - The wording of a broken rule -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_VIOLATION_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_VIOLATION_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace ethosu::sim {

/// Says that `rule`, as docs/simulator.md names it, is broken.
template <typename... Args>
llvm::Error violation(llvm::StringRef rule, const char *format,
                      const Args &...args) {
  return llvm::createStringError(rule + ": " + llvm::formatv(format, args...));
}

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_VIOLATION_H
