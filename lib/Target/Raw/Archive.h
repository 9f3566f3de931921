//===- Archive.h - NumPy archives -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_RAW_ARCHIVE_H
#define ETHOSU_LIB_TARGET_RAW_ARCHIVE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace ethosu {

/// An uncompressed .npz, whose bytes depend only on what is added to it.
class NumPyArchive {
public:
  /// Adds a scalar of type `S<n>`.
  void addBytes(llvm::StringRef key, llvm::ArrayRef<uint8_t> bytes);
  /// Adds a vector of that type, whose shorter strings are padded with zeros.
  void addStrings(llvm::StringRef key, llvm::ArrayRef<std::string> strings);
  /// An empty `shape` makes a scalar.
  void addIntegers(llvm::StringRef key, llvm::ArrayRef<int64_t> values,
                   llvm::ArrayRef<int64_t> shape);
  void addFloats(llvm::StringRef key, llvm::ArrayRef<float> values);

  std::string getBytes() const;

private:
  /// Starts an array. Its data is to be appended to the result.
  std::string &add(llvm::StringRef key, llvm::StringRef type,
                   llvm::ArrayRef<int64_t> shape);

  std::vector<std::pair<std::string, std::string>> files;
};

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_RAW_ARCHIVE_H
