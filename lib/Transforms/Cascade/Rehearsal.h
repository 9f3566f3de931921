//===- Rehearsal.h - The cycles of a plan as commands ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_CASCADE_REHEARSAL_H
#define ETHOSU_LIB_TRANSFORMS_CASCADE_REHEARSAL_H

#include "EthosU/Cascader/Search.h"
#include "EthosU/Transforms/Network.h"

namespace ethosu {

/// The cycle model's verdict on the streams that `plan` would become. Large
/// layers count with the estimated sizes of their weights, which are close and
/// spare encoding them.
int64_t rehearse(const Network &network, const cascader::Plan &plan,
                 const hw::System &system, const cascader::WeightSizer &sizer);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_CASCADE_REHEARSAL_H
