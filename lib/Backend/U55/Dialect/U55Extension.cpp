//===- U55Extension.cpp - What a U55 adds to the npu dialect --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Ops.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;

#include "Backend/U55/Dialect/U55Enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Backend/U55/Dialect/U55Attrs.cpp.inc"

void u55::registerKernelOp(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, npu::NPUDialect *dialect) {
    dialect->addSpelledAttributes<
#define GET_ATTRDEF_LIST
#include "Backend/U55/Dialect/U55Attrs.cpp.inc"
        >();
    dialect->addOperations<npu::KernelOp>();
  });
}
