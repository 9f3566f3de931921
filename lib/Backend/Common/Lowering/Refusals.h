//===- Refusals.h - What no NPU can compute exactly -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_REFUSALS_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_REFUSALS_H

#include "Backend.h"

namespace ethosu {

using Reason = std::optional<std::string>;

inline Reason refuseIf(bool condition, const char *reason) {
  return condition ? Reason(reason) : std::nullopt;
}

/// The part of `Backend::findRefusal` that the generations share.
Reason findCommonRefusal(mlir::Operation *op, const hw::Limits &limits);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_REFUSALS_H
