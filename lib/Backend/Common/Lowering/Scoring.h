//===- Scoring.h - The cycle model's figure for a plan ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_SCORING_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_SCORING_H

#include "Transforms/Schedule/Network.h"

namespace ethosu {

/// The cycles of the streams that `plan` would become.
int64_t scorePlan(const Network &network, const cascader::Plan &plan,
                  const KernelSelector &selector);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_SCORING_H
