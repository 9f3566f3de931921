//===- Fuzzer.h - What the fuzzers share ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TEST_FUZZ_FUZZER_H
#define ETHOSU_TEST_FUZZ_FUZZER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Error.h"

namespace ethosu::fuzz {

/// Each fuzzer defines this. It may refuse `input`, but not crash on it.
llvm::Error read(llvm::ArrayRef<uint8_t> input);

/// Reports a finding, in any build.
inline void require(bool holds, const char *what) {
  if (!holds)
    llvm::report_fatal_error(what);
}

/// Takes a 16-bit number from the end of `input`.
inline size_t takeNumber(llvm::ArrayRef<uint8_t> &input) {
  if (input.size() < 2)
    return 0;
  input = input.drop_back(2);
  return llvm::support::endian::read16le(input.end());
}

} // namespace ethosu::fuzz

#endif // ETHOSU_TEST_FUZZ_FUZZER_H
