//===- Limits.h - What one operation of an NPU can take -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_LIMITS_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_LIMITS_H

#include "EthosU/Hardware/Target.h"
#include "FeatureMap.h"

namespace ethosu::hw {

/// The NPU's own memory for tables, addressed like one more region.
constexpr unsigned tableRegion = numRegions;

/// How much may be under way at once.
struct Concurrency {
  unsigned kernelOperations;
  unsigned dmas;
  unsigned maxBlockDependency;
  /// The most copies that a wait of Arm's compiler leaves incomplete.
  unsigned provenDmaWait = 0;
};

/// The part of `tableRegion` that holds activation tables.
struct TableMemory {
  int64_t offset;
  int64_t slotBytes;
  unsigned numSlots;
  /// If not, an operation without a table uses these bytes for accumulators.
  bool isReserved;
};

struct Limits {
  int64_t extent;
  int64_t stride;
  int64_t dilation;
  /// Convolutions, after dilation.
  int64_t kernelHeight, kernelArea;
  /// Max pools, and average pools without padding.
  int64_t poolHeight, poolArea;
  /// Either side of an average pool with padding.
  int64_t paddedAveragePool;
  int64_t paddingBefore, paddingAfter;
  /// The sum of one output channel's absolute weights.
  int64_t weightSum;
  /// The size of a region, and of a command stream, in bytes.
  int64_t regionBytes, streamBytes;
  /// The results that are computed at once, the input channels that a
  /// convolution reads at once, and the channels of an NHCWB16 brick. Any size
  /// is legal, but it costs as much as the next multiple.
  Shape microBlock;
  int64_t inputLanes, brickDepth;
  /// The memory of one core that holds the sums of a block.
  int64_t accumulatorBytes;
  /// The width of a sum of 16-bit inputs, and whether a result of 32 bits or
  /// more gets all of it.
  unsigned sumBits;
  bool storesWideSums;
  /// Whether a window can read its input as twice as high and wide.
  bool upscales;
  /// Whether a sum pool may have padding, and a result of another type.
  bool sumsAnyWindow;
  Concurrency concurrency;
  TableMemory tables;
};

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_LIMITS_H
