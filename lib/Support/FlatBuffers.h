//===- FlatBuffers.h - LLVM's views of optional fields --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_FLATBUFFERS_H
#define ETHOSU_LIB_SUPPORT_FLATBUFFERS_H

#include "flatbuffers/flatbuffers.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace ethosu {

/// Views a vector of scalars. An absent vector is empty.
template <typename T>
llvm::ArrayRef<T> toArrayRef(const flatbuffers::Vector<T> *vector) {
  return vector ? llvm::ArrayRef(vector->data(), vector->size())
                : llvm::ArrayRef<T>();
}

/// Views a string. An absent string is empty.
inline llvm::StringRef toStringRef(const flatbuffers::String *string) {
  return string ? llvm::StringRef(string->c_str(), string->size()) : "";
}

/// Lists a vector of tables. An absent vector is empty.
template <typename T>
std::vector<const T *>
toVector(const flatbuffers::Vector<flatbuffers::Offset<T>> *tables) {
  if (!tables)
    return {};
  return {tables->begin(), tables->end()};
}

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_FLATBUFFERS_H
