//===- Passes.h - Code generation for any NPU -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_PASSES_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace ethosu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Backend/Common/Lowering/Passes.h.inc"

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_PASSES_H
