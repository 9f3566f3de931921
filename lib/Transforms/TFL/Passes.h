//===- Passes.h - Passes on the tfl dialect -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_TFL_PASSES_H
#define ETHOSU_LIB_TRANSFORMS_TFL_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace ethosu::tfl {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/TFL/Passes.h.inc"

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_TRANSFORMS_TFL_PASSES_H
