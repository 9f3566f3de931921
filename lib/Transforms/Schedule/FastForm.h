//===- FastForm.h - Forms that fill the MAC array better ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_FASTFORM_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_FASTFORM_H

#include "Backend/Common/Lowering/Backend.h"

namespace ethosu {

/// Applies the rewrites that save cycles but hinder cascades, so that only the
/// cascader can tell whether they pay. Returns whether there were any.
bool fillMacArray(mlir::Block &body, const Backend &backend);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_FASTFORM_H
