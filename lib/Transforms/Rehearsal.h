//===- Rehearsal.h - The cycles of a plan as commands ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_REHEARSAL_H
#define ETHOSU_LIB_TRANSFORMS_REHEARSAL_H

#include "EthosU/Hardware/System.h"
#include "EthosU/Transforms/Network.h"

namespace ethosu {

/// The cycle model's verdict on the streams that `plan` would become. Only the
/// sizes of the weights are estimates, so that nothing has to be encoded.
int64_t rehearse(const Network &network, const cascader::Plan &plan,
                 const hw::System &system);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_REHEARSAL_H
