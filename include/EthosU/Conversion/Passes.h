//===- Passes.h - Conversions between dialects ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_CONVERSION_PASSES_H
#define ETHOSU_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace ethosu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "EthosU/Conversion/Passes.h.inc"

} // namespace ethosu

#endif // ETHOSU_CONVERSION_PASSES_H
