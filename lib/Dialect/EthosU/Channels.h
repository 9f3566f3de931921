//===- Channels.h - Some of a convolution's channels ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_CHANNELS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_CHANNELS_H

#include "EthosUInterfaces.h"

namespace ethosu {

/// The biases and scales of `channels` of `op`, without reading the others.
std::vector<hw::ChannelScale> getChannelScales(ConvolutionOpInterface op,
                                               hw::Range channels);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_CHANNELS_H
