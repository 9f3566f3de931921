//===- LastError.h - What ethosuGetLastError returns ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CAPI_LASTERROR_H
#define ETHOSU_LIB_CAPI_LASTERROR_H

#include "llvm/Support/Error.h"

namespace ethosu::capi {

/// The two C libraries share this. Each has its own copy of LLVM, so no
/// `llvm::Error` may pass between them.
void setLastError(const char *message);

/// Keeps the message of `error` for the caller, and returns whether it is one.
static inline bool report(llvm::Error error) {
  if (!error)
    return false;
  setLastError(llvm::toString(std::move(error)).c_str());
  return true;
}

/// Likewise, for an argument that the call cannot do without.
static inline bool reportNull(const void *pointer, const llvm::Twine &name) {
  return !pointer && report(llvm::createStringError(name + " is NULL"));
}

/// Likewise, for an array of `count` such arguments.
template <typename T>
static bool reportNull(T *const *pointers, size_t count, llvm::StringRef name) {
  if (count && reportNull(static_cast<const void *>(pointers), name))
    return true;
  for (size_t i = 0; i < count; ++i)
    if (reportNull(pointers[i], name + "[" + llvm::Twine(i) + "]"))
      return true;
  return false;
}

} // namespace ethosu::capi

#endif // ETHOSU_LIB_CAPI_LASTERROR_H
