//===- Fuzzer.cpp - libFuzzer's entry point -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (llvm::Error error = ethosu::fuzz::read({data, size}))
    ethosu::fuzz::require(!llvm::toString(std::move(error)).empty(),
                          "a refusal gives no cause");
  return 0;
}
