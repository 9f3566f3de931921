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

/// The raw bytes of the inputs and the outputs of a model's first inference.
struct TestVector {
  std::vector<std::string> inputs, outputs;
};

/// Wraps the compiled .tflite `file`, which must be 8-byte aligned, in files
/// that are to be saved as `name`.h and `name`.c. The plan
/// needs an arena of that `alignment`.
llvm::Expected<CSources> exportC(llvm::StringRef file, const hw::System &system,
                                 llvm::StringRef name, int64_t alignment = 16,
                                 const TestVector *vector = nullptr);

/// One small model that tests an NPU.
struct SelfTestCase {
  std::string name;
  /// A compiled .tflite file: one NPU operator, without a fast region.
  std::string file;
  TestVector vector;
  int64_t estimatedCycles;
};

/// One C file that runs `cases` on a board, and prints a line for each.
std::string exportSelfTest(llvm::ArrayRef<SelfTestCase> cases,
                           const hw::System &system);

/// Whether `text` is a file of `exportC`, from this version or an earlier one.
bool isGeneratedC(llvm::StringRef text);

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_C_EXPORT_H
