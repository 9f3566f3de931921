//===- Peaks.h - The SRAM that simple schedules take ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_BOUNDSRAM_PEAKS_H
#define ETHOSU_LIB_TRANSFORMS_BOUNDSRAM_PEAKS_H

#include "Layers.h"

namespace ethosu::bounds {

/// The most bytes that are alive at once.
struct Peaks {
  /// When each layer runs whole, with its buffers for weights.
  int64_t layerByLayer;
  /// When chains of layers without branches run as cascades, wherever that
  /// takes less. A cascade's input and its output are both stored whole.
  int64_t cascaded;
};

/// The lowest peaks among the usual orders of the layers: the source's own, and
/// depth first from the outputs in either direction.
Peaks findPeaks(const Network &network);

} // namespace ethosu::bounds

#endif // ETHOSU_LIB_TRANSFORMS_BOUNDSRAM_PEAKS_H
