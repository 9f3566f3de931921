//===- TosaFuzzer.cpp - Reads .tosa files ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"
#include "Importing.h"
#include "Target/Tosa/Translation.h"
#include "llvm/ADT/StringExtras.h"

llvm::Error ethosu::fuzz::read(llvm::ArrayRef<uint8_t> input) {
  Importing importing;
  llvm::MemoryBufferRef file(llvm::toStringRef(input), "input");
  return importTosa(file, importing.context) ? llvm::Error::success()
                                             : importing.getError();
}
