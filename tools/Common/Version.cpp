//===- Version.cpp - What --version prints --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Version.h"
#include "llvm/Support/CommandLine.h"

void ethosu::printVersion(llvm::raw_ostream &os) {
  os << "ethosu-mlir " ETHOSU_VERSION "\n";
}

void ethosu::addVersion() { llvm::cl::AddExtraVersionPrinter(printVersion); }
