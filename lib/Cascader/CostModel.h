//===- CostModel.h - Cycles of the parts, memoised ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_COSTMODEL_H
#define ETHOSU_LIB_CASCADER_COSTMODEL_H

#include "Search.h"
#include "Trace.h"
#include "llvm/ADT/DenseMap.h"

#include <map>

namespace ethosu::cascader {

/// Which of a part's constants are copied to SRAM.
enum class Staged : uint8_t { Nothing, Scales, All };

/// All that a part's cycles depend on, besides the heights of its stripes.
struct Variant {
  unsigned part;
  /// Bit 0 is set if the output lies in the fast region, and so on for inputs.
  unsigned fastOperands = 0;
  Staged staged = Staged::Nothing;
  /// The depth of a slice, or 0 for all channels.
  int64_t sliceDepth = 0;
};

/// Estimates of the encoded size of every part's weights. The exact size
/// depends on the block, which is not chosen yet.
class WeightEstimates {
public:
  WeightEstimates(const Graph &graph, const Kernels &kernels);

  /// The mean size of a slice.
  EncodedSize getMean(unsigned part, int64_t sliceDepth) const;
  /// A depth of slice, or 0 for all channels, and bytes that should hold any
  /// such slice.
  struct Slicing {
    int64_t depth, reserve;
  };
  /// The slicings worth trying: all channels, then halves, quarters and so on,
  /// down to the fewest channels that keep the whole NPU busy.
  llvm::ArrayRef<Slicing> getSlicings(unsigned part) const {
    return summaries[part].slicings;
  }

private:
  const Graph &graph;
  struct Summary {
    EncodedSize total;
    llvm::SmallVector<Slicing> slicings;
  };
  std::vector<Summary> summaries;
};

class CostModel {
public:
  CostModel(const StorageModel &storage, const hw::System &system,
            const Kernels &kernels, const WeightEstimates &weights);

  /// The stripe and the best block for stripes of at most `height` rows.
  Schedule getSchedule(const Variant &variant, int64_t height);
  /// The part's kernel operations in `trace`, if they never wait for weights.
  Load getLoad(const Variant &variant, const Trace &trace);
  /// The number of those operations.
  int64_t count(const Variant &variant, const Trace &trace) const;
  /// The cycles to copy what `variant` stages of one slice.
  int64_t getCopyCycles(const Variant &variant);
  /// Whether there is any memory quicker than that of the constants.
  bool canStage() const {
    return system.mode.constantPort != system.mode.cachePort;
  }
  /// The buffer that `variant` would need for its scales alone, if that may
  /// gain. It still lacks its address.
  std::optional<Staging> getScaleStaging(const Variant &variant) const;
  hw::Layout getLayout(unsigned tensor) const { return buffers[tensor].layout; }

  const Graph &graph;
  const hw::System &system;
  const WeightEstimates &weights;

private:
  using Key = uint64_t;
  static Key getKey(const Variant &variant, int64_t height, int64_t actual);
  hw::Shape getStripe(const Variant &variant, int64_t height) const;
  Workload getSample(const Variant &variant, int64_t height);
  Configuration chooseBlock(const Variant &variant, int64_t height);

  const Kernels &kernels;
  std::vector<Buffer> buffers;
  /// For each part, since small tables stay in the processor's cache.
  std::vector<llvm::DenseMap<Key, Configuration>> blocks;
  std::vector<llvm::DenseMap<Key, Load>> loads;
  /// By the bytes that are copied.
  llvm::DenseMap<int64_t, int64_t> copyCycles;
  /// Layers repeat and a block search is slow, so like parts share its result.
  std::map<std::vector<int64_t>, Configuration> blocksByShape;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_COSTMODEL_H
