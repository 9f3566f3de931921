//===- GeneratedOps.cpp - The generated code of the tfl ops ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is the slowest file of the project to compile, so it holds nothing that
// is written by hand.
//
//===----------------------------------------------------------------------===//

#include "OpSupport.h"

#include <cmath>

using namespace ethosu::tfl;

#define GET_OP_CLASSES
#include "Dialect/TFL/TFLOps.cpp.inc"

void TFLDialect::registerOperations() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/TFL/TFLOps.cpp.inc"
      >();
}
