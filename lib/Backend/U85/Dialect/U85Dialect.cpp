//===- U85Dialect.cpp - The commands that only a U85 has ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/BytecodeVersion.h"
#include "U85Ops.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu::u85;

#include "Backend/U85/Dialect/U85Dialect.cpp.inc"
#include "Backend/U85/Dialect/U85Enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Backend/U85/Dialect/U85Attrs.cpp.inc"

#define GET_OP_CLASSES
#include "Backend/U85/Dialect/U85Ops.cpp.inc"

void U85Dialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Backend/U85/Dialect/U85Attrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Backend/U85/Dialect/U85Ops.cpp.inc"
      >();
  addInterfaces<VersionedBytecode<1>>();
}
