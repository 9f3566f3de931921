//===- Errors.h - Formatted errors ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_ERRORS_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_ERRORS_H

#include "Spelling.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace ethosu::hw {

template <typename... Values>
[[gnu::cold]] llvm::Error makeError(const char *format, Values... values) {
  return llvm::createStringError(llvm::formatv(format, values...).str());
}

/// Finds the entry of `table` that `getName` calls `name`, or lists the names.
template <typename Table, typename GetName>
auto lookUp(const Table &table, llvm::StringRef what, llvm::StringRef name,
            GetName getName) -> llvm::Expected<decltype(*std::begin(table))> {
  for (const auto &entry : table)
    if (getName(entry) == name)
      return entry;
  auto names = llvm::map_range(table, getName);
  std::string suggestion = suggestNearest(name, names);
  return makeError("unknown {0} '{1}'{2} The choices are {3}", what, name,
                   suggestion.empty() ? "." : suggestion,
                   llvm::join(names, ", "));
}

/// Keeps the first of a series of failures, so that rules read as a list.
class Checker {
public:
  template <typename... Values>
  void require(bool condition, const char *format, Values... values) {
    if (!condition && !hasFailed()) [[unlikely]]
      message = llvm::formatv(format, values...).str();
  }
  void requireRange(llvm::StringRef what, int64_t value, int64_t min,
                    int64_t max) {
    require(value >= min && value <= max, "{0} {1} is outside {2}..{3}", what,
            value, min, max);
  }
  void requireMultiple(llvm::StringRef what, int64_t value, int64_t factor) {
    require(value % factor == 0, "{0} {1} is not a multiple of {2}", what,
            value, factor);
  }

  bool hasFailed() const { return !message.empty(); }
  llvm::Error getError(const llvm::Twine &prefix = "") const {
    return hasFailed() ? llvm::createStringError(prefix + message)
                       : llvm::Error::success();
  }

private:
  std::string message;
};

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_ERRORS_H
