//===- Overlap.h - Whether commands touch the same bytes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The simulator answers the same questions with code of its own, so that each
// checks the other.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_OVERLAP_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_OVERLAP_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Propagator.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace ethosu {

/// Spans that cover all that a command reads and writes.
struct Traffic {
  llvm::SmallVector<hw::Span, 4> reads, writes;
  /// The weights and the scales among the reads, which BLOCKDEP does not guard.
  llvm::SmallVector<hw::Span, 4> streams;

  void read(const hw::FeatureMap &map);
  void write(const hw::FeatureMap &map);
  void readStream(const hw::Span &stream) {
    reads.push_back(stream);
    streams.push_back(stream);
  }

  bool overwrites(const hw::Span &span) const;
  bool conflictsWith(const Traffic &other) const;
};

/// Whether any of `input` lies between the first and the last byte of `output`.
bool mayDepend(const hw::FeatureMap &output, const hw::FeatureMap &input);

/// How an operation goes through one of its inputs. A job fills an input
/// buffer: once for each block, and for each slab of the channels that it
/// reduces.
struct Jobs {
  /// Of the result, and of its blocks.
  hw::Shape shape, block;
  /// From the result to the input.
  std::array<hw::AxisPropagator, 3> propagator;
  /// 0 if a job reads all the channels that its block needs.
  int64_t slabDepth = 0;
  /// Whether every other block of a pixel takes the slabs from the last.
  bool turnsBack = false;

  /// For an operation that slides `window` over `input`. An elementwise one has
  /// a window of 1x1.
  static Jobs get(hw::Shape shape, hw::Shape block, hw::Shape input,
                  const hw::Window &window = {},
                  const hw::Padding &padding = {}, int64_t upscale = 1);
};

/// How many of `jobs`, up to `most`, can read `input` while the operation
/// before still writes `output` in blocks of `block`.
int64_t countEarlyJobs(const hw::FeatureMap &output, const hw::Shape &block,
                       const hw::FeatureMap &input, const Jobs &jobs,
                       int64_t most);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_OVERLAP_H
