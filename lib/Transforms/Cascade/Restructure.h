//===- Restructure.h - Rewrites of an NPU function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_CASCADE_RESTRUCTURE_H
#define ETHOSU_LIB_TRANSFORMS_CASCADE_RESTRUCTURE_H

#include "EthosU/Hardware/Target.h"
#include "mlir/IR/Block.h"

namespace ethosu {

/// Rewrites a resolved function into a form that can run in less SRAM but may
/// take more cycles. Returns whether there is one; it is resolved and ordered.
bool restructure(mlir::Block &body, const hw::Limits &limits);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_CASCADE_RESTRUCTURE_H
