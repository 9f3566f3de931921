//===- Trace.h - When the bytes of a run are alive ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_TRACE_H
#define ETHOSU_LIB_CASCADER_TRACE_H

#include "Plan.h"
#include "llvm/ADT/DenseMap.h"

namespace ethosu::cascader {

/// What the search takes as given about storage. Tensors that share their
/// bytes count once, as their owner.
struct StorageModel {
  StorageModel(const Graph &graph, std::vector<hw::Layout> layouts,
               int64_t sliceDepth);

  /// Whether handing on its result in slices saves part `producer` any bytes.
  bool gainsBySlices(unsigned producer) const;

  int64_t getPitch(unsigned owner) const {
    return graph.tensors[owner].getPitch(layouts[owner]);
  }
  int64_t getBytes(unsigned owner) const {
    return graph.tensors[owner].shape.height * getPitch(owner);
  }
  /// The bytes of a buffer that are alive at `cut`. Once a tensor is complete,
  /// it gives up either end as soon as nothing will read that again.
  Range getKeptBytes(unsigned owner, int64_t cut) const;

  const Graph &graph;
  std::vector<hw::Layout> layouts;
  /// The fewest output channels that keep the whole NPU busy.
  int64_t sliceDepth;
  /// For each owner, the parts over which any of its tensors lives.
  std::vector<Range> lifetimes;
  /// The bytes of the tensors that are alive just before each part and after
  /// the last, and how many of those bytes they have given up.
  std::vector<int64_t> cutBytes, releasedBytes;

private:
  void findShrinking();

  /// For each owner, the cuts at which it shrinks, and the bytes that are left.
  std::vector<llvm::SmallVector<std::pair<int64_t, Range>, 0>> shrinking;
};

/// A buffer that a run touches.
struct TracedBuffer {
  /// During `steps`, only `bytes` of the buffer are alive.
  struct Span {
    Range steps, bytes;
  };

  unsigned owner;
  int64_t bytes;
  int64_t ringRows;
  /// Whether this run creates it, and whether a later run needs it.
  bool isBorn, survives;
  int64_t sliceDepth = 0;
  /// In order of time, leaving out the steps at which nothing is alive.
  std::vector<Span> spans;
  /// The bytes that it holds on entering the run, or else all; and on leaving.
  Range before = {0, bytes}, after = {0, bytes};
};

/// `count` kernel operations of `height` rows.
struct Stripes {
  int64_t height, count;
};

/// Which bytes of which buffers are alive at each step of a run, for one stripe
/// height. A trace has no addresses, so it serves every budget.
class Trace {
public:
  Trace(const StorageModel &storage, Run run, int64_t height, bool isSliced);

  /// The distances from the start of buffer `placed` at which buffer `other`
  /// may not start, since their live bytes would meet. Both ends of the range
  /// are allowed, and it is empty if the two are never alive together.
  ///
  /// This one rule lets an output grow over its input, and lets rings that are
  /// never in use together share their bytes.
  Range getForbidden(unsigned placed, unsigned other) const {
    if (forbidden.empty())
      measureDistances();
    return forbidden[other * buffers.size() + placed];
  }

  /// The index of the buffer of `owner`.
  unsigned findBuffer(unsigned owner) const;
  /// The rows of the tallest stripe of a part.
  int64_t getHeight(unsigned part) const;
  Peak getPeak(const StorageModel &storage) const;
  bool isStriped() const { return numSteps > run.size(); }

  Run run;
  int64_t numSteps = 0;
  /// The largest first.
  std::vector<TracedBuffer> buffers;
  /// For each part of the run: its stripes, and the depth of the slices that it
  /// hands on or is handed, or 0.
  std::vector<llvm::SmallVector<Stripes, 2>> stripes;
  std::vector<int64_t> sliceDepths;
  /// The most bytes alive at once, and the bytes if no buffers overlapped. Both
  /// include the tensors that live across the run untouched.
  int64_t peakBytes = 0, totalBytes = 0;

private:
  void measureDistances() const;

  int64_t peakStep = 0;
  unsigned peakPart = 0;
  /// Many traces are never placed, so this is filled on demand.
  mutable std::vector<Range> forbidden;
  /// The index of each owner's buffer, if there are too many to search.
  llvm::DenseMap<unsigned, unsigned> indices;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_TRACE_H
