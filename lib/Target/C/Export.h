//===- Export.h - Sources for firmware ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_C_EXPORT_H
#define ETHOSU_LIB_TARGET_C_EXPORT_H

#include "EthosU/Hardware/System.h"

#include <vector>

namespace ethosu {

struct CSources {
  std::string header, source;
  /// Lines about operators that TFLite Micro has no kernel for.
  std::vector<std::string> warnings;
};

/// Wraps the compiled .tflite `file`, which must be 8-byte aligned, in files
/// that are to be saved as `name`.h and `name`.c. The plan
/// needs an arena of that `alignment`.
llvm::Expected<CSources> exportC(llvm::StringRef file, const hw::System &system,
                                 llvm::StringRef name, int64_t alignment = 16);

/// Whether `text` is a file of `exportC`, from this version or an earlier one.
bool isGeneratedC(llvm::StringRef text);

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_C_EXPORT_H
