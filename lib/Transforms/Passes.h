//===- Passes.h - Passes on the ethosu and npu dialects -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_PASSES_H
#define ETHOSU_LIB_TRANSFORMS_PASSES_H

#include "EthosU/Cascader/Goal.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace ethosu {

/// The spellings of the goals on a command line.
llvm::cl::ValuesClass getGoalValues();

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/Passes.h.inc"

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_PASSES_H
