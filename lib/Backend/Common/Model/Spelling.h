//===- Spelling.h - What a user probably meant ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_SPELLING_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_SPELLING_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace ethosu {

/// "; did you mean 'x'?" if one of `names` is close to `name`, or else nothing.
template <typename Names>
std::string suggestNearest(llvm::StringRef name, const Names &names) {
  unsigned least = name.size() / 3 + 2;
  std::string suggestion;
  for (const auto &candidate : names) {
    if (unsigned distance = name.edit_distance_insensitive(
            candidate, /*AllowReplacements=*/true, least);
        distance < least) {
      least = distance;
      suggestion = "; did you mean '" + std::string(candidate) + "'?";
    }
  }
  return suggestion;
}

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_SPELLING_H
