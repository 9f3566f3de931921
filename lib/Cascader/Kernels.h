//===- Kernels.h - What the search asks of a back end ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_KERNELS_H
#define ETHOSU_LIB_CASCADER_KERNELS_H

#include "Plan.h"

namespace ethosu::cascader {

/// One stripe of a kernel, in the memories that a plan might give it.
struct Workload {
  KernelId kernel;
  Operands operands;
  unsigned weightRegion = hw::constantRegion;
  EncodedSize weights;
  /// Absent if the scales lie with the weights.
  std::optional<unsigned> scaleRegion;
};

/// The cycles of some kernel operations, and how many of them the flash spends
/// on their commands and on the constants that they read in place.
struct Load {
  int64_t cycles = 0, flashCycles = 0;
};

/// Whether an operation keeps the flash so busy that a copy beside it, which
/// gets half of the port, would slow it down.
inline bool holdsFlash(int64_t cycles, int64_t flashCycles) {
  return 2 * flashCycles > cycles;
}

/// Some output channels of a kernel with weights, and the order to encode them
/// in.
struct WeightSlice {
  KernelId kernel;
  Range channels;
  Configuration configuration;
};

/// The kernels of a graph, for one NPU and its memories.
class Kernels {
public:
  virtual ~Kernels() = default;

  /// The legal configuration with the fewest cycles.
  virtual Configuration choose(const Workload &work) const = 0;
  virtual Load estimate(const Workload &work,
                        const Configuration &configuration) const = 0;
  /// The cycles to copy constants into SRAM.
  virtual int64_t estimateCopy(int64_t bytes) const = 0;
  /// Whether the NPU reads scales from the constants more slowly than weights,
  /// so that it may pay to copy them alone.
  virtual bool readsScalesSlowly() const { return false; }

  /// The fewest output channels that keep the whole NPU busy.
  virtual int64_t getSliceDepth() const = 0;
  /// Encodes slices to learn their sizes. It gets many at once, to use threads.
  virtual std::vector<EncodedSize>
  sizeWeights(llvm::ArrayRef<WeightSlice> slices) const = 0;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_KERNELS_H
