//===- Staging.h - Which weights to copy into spare SRAM ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_STAGING_H
#define ETHOSU_LIB_CASCADER_STAGING_H

#include "CostModel.h"
#include "FreeSpace.h"

namespace ethosu::cascader {

/// How the parts of a placed run get their weights, and what the run then
/// costs.
struct Supply {
  struct Entry {
    Variant variant;
    int64_t cycles;
    std::optional<Staging> staging;
  };

  /// One for each part; none on the host.
  llvm::SmallVector<Entry, 1> entries;
  int64_t cycles = 0;
  /// The widest gap that the buffers leave.
  int64_t spareBytes = 0;
};

/// The fastest supply for `trace`, whose buffers lie at `placed`, that
/// keeps its staging buffers within `gaps`.
Supply supplyWeights(CostModel &costs, const Trace &trace,
                     llvm::ArrayRef<Allocation> placed, const Gaps &gaps);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_STAGING_H
