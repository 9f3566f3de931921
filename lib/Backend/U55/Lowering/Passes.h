//===- Passes.h - Code generation for the U55 and the U65 -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_PASSES_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace ethosu::u55 {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Backend/U55/Lowering/Passes.h.inc"

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_PASSES_H
