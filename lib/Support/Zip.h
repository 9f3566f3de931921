//===- Zip.h - Zip archives in memory -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_ZIP_H
#define ETHOSU_LIB_SUPPORT_ZIP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace ethosu {

/// Returns an uncompressed archive of `files`, each a name and its contents.
/// The same files give the same bytes.
std::string writeZip(llvm::ArrayRef<std::pair<std::string, std::string>> files);

/// If `source` ends in an archive, appends its files to `destination` as they
/// are stored. The new archive counts its offsets from the start of
/// `destination`, which some readers insist on.
llvm::Error copyZip(llvm::StringRef source, std::string &destination);

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_ZIP_H
