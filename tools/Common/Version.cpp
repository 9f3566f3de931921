//===- Version.cpp - What --version prints --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Version.h"
#include "EthosU/Hardware/Origin.h"
#include "llvm/Support/CommandLine.h"

void ethosu::printVersion(llvm::raw_ostream &os) {
  os << hw::getCompilerVersion() << '\n';
}

void ethosu::addVersion() { llvm::cl::AddExtraVersionPrinter(printVersion); }
