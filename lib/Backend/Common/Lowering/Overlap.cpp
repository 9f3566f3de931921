//===- Overlap.cpp - Whether commands touch the same bytes ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::hw;
using Spans = llvm::SmallVectorImpl<Span>;

static bool meet(const Span &a, const Span &b) {
  return a.region == b.region && a.offset < b.offset + b.length &&
         b.offset < a.offset + a.length;
}

static bool meet(llvm::ArrayRef<Span> some, llvm::ArrayRef<Span> others) {
  return llvm::any_of(some, [&](const Span &a) {
    return llvm::any_of(others, [&](const Span &b) { return meet(a, b); });
  });
}

/// Extends `box` to whole bricks, since the NPU may write their unused lanes.
static Box widenToBricks(const FeatureMap &map, Box box) {
  if (map.layout == Layout::NHCWB16)
    box.size.depth =
        llvm::alignTo(box.origin.depth + box.size.depth, brickDepth) -
        box.origin.depth;
  return box;
}

/// Adds, for each tile that `box` meets, the span from its first byte there to
/// its last.
static void addHulls(const FeatureMap &map, Box box, Spans &spans) {
  box = widenToBricks(map, box);
  auto split = [&](unsigned axis, int64_t at) {
    Range all{box.origin[axis], box.origin[axis] + box.size[axis]};
    return std::array<Range, 2>{{{all.begin, std::min(all.end, at)},
                                 {std::max(all.begin, at), all.end}}};
  };
  for (Range columns : split(1, map.width0)) {
    for (Range rows :
         split(0, columns.begin < map.width0 ? map.height0 : map.height1)) {
      if (rows.empty() || columns.empty())
        continue;
      int64_t first = INT64_MAX, last = 0;
      for (int64_t y : {rows.begin, rows.end - 1}) {
        for (int64_t x : {columns.begin, columns.end - 1}) {
          first = std::min(first, map.getAddress(y, x, box.origin.depth));
          last = std::max(
              last,
              map.getAddress(y, x, box.origin.depth + box.size.depth - 1));
        }
      }
      spans.push_back({map.region, first, last + map.elementBytes - first});
    }
  }
}

void Traffic::read(const FeatureMap &map) {
  addHulls(map, {{}, map.shape}, reads);
}

void Traffic::write(const FeatureMap &map) {
  addHulls(map, {{}, map.shape}, writes);
}

bool Traffic::overwrites(const Span &span) const {
  return llvm::any_of(writes, [&](const Span &own) { return meet(own, span); });
}

bool Traffic::conflictsWith(const Traffic &other) const {
  return meet(writes, other.reads) || meet(writes, other.writes) ||
         meet(reads, other.writes);
}

/// The runs of bytes in `box`, by rising address. Bricks count whole.
static llvm::SmallVector<Span> getRuns(const FeatureMap &map, const Box &box) {
  llvm::SmallVector<Span> runs;
  int64_t end = box.origin.depth + box.size.depth;
  bool isBricked = map.layout == Layout::NHCWB16;
  int64_t depth = isBricked ? brickDepth : box.size.depth;
  int64_t length = depth * map.elementBytes;
  auto add = [&](int64_t address, int64_t bytes) {
    if (!runs.empty() && runs.back().offset + runs.back().length == address)
      runs.back().length += bytes;
    else
      runs.push_back({map.region, address, bytes});
  };
  for (int64_t y = 0; y < box.size.height; ++y) {
    for (int64_t c = isBricked ? llvm::alignDown(box.origin.depth, brickDepth)
                               : box.origin.depth;
         c < end; c += depth) {
      auto getAddress = [&](int64_t x) {
        return map.getAddress(box.origin.height + y, box.origin.width + x, c);
      };
      // Most rows have no gaps, and need not be taken pixel by pixel.
      int64_t width = box.size.width;
      if (width > 1 && (isBricked || map.strideX == length) &&
          getAddress(width - 1) - getAddress(0) == (width - 1) * length) {
        add(getAddress(0), width * length);
        continue;
      }
      for (int64_t x = 0; x < width; ++x)
        add(getAddress(x), length);
    }
  }
  llvm::sort(runs);
  return runs;
}

static bool meet(const FeatureMap &mapA, const Box &boxA,
                 const FeatureMap &mapB, const Box &boxB) {
  llvm::SmallVector<Span, 4> hullsA, hullsB;
  addHulls(mapA, boxA, hullsA);
  addHulls(mapB, boxB, hullsB);
  if (!meet(hullsA, hullsB))
    return false;
  llvm::SmallVector<Span> runsA = getRuns(mapA, boxA),
                          runsB = getRuns(mapB, boxB);
  for (auto *a = runsA.begin(), *b = runsB.begin();
       a != runsA.end() && b != runsB.end();
       ++(a->offset + a->length < b->offset + b->length ? a : b))
    if (meet(*a, *b))
      return true;
  return false;
}

static int64_t countBlocks(const Shape &shape, const Shape &block,
                           unsigned axis) {
  return llvm::divideCeilSigned(shape[axis], block[axis]);
}

static int64_t countBlocks(const Shape &shape, const Shape &block) {
  return countBlocks(shape, block, 0) * countBlocks(shape, block, 1) *
         countBlocks(shape, block, 2);
}

/// Blocks are produced depth first, then along the width, then the height.
static Box getBlock(const Shape &shape, const Shape &block, int64_t index) {
  Box box;
  for (unsigned axis : {2, 1, 0}) {
    box.origin[axis] = index % countBlocks(shape, block, axis) * block[axis];
    box.size[axis] = std::min(block[axis], shape[axis] - box.origin[axis]);
    index /= countBlocks(shape, block, axis);
  }
  return box;
}

Jobs Jobs::get(Shape shape, Shape block, Shape input, const Window &window,
               const Padding &padding, int64_t upscale) {
  Jobs jobs{shape,
            block,
            {{{input.height, window.strideY, window.getDilatedHeight(),
               -padding.top, upscale},
              {input.width, window.strideX, window.getDilatedWidth(),
               -padding.left, upscale},
              AxisPropagator::getIdentity(input.depth)}}};
  for (AxisPropagator &along : jobs.propagator)
    if (along.size == 1)
      along = AxisPropagator::getWhole(1);
  return jobs;
}

static int64_t countSlabs(const Jobs &jobs) {
  return jobs.slabDepth
             ? llvm::divideCeilSigned(jobs.propagator[2].size, jobs.slabDepth)
             : 1;
}

/// The part of the input that one of `jobs` reads.
static Box getReads(const Jobs &jobs, int64_t job) {
  int64_t numSlabs = countSlabs(jobs), index = job / numSlabs,
          slab = job % numSlabs;
  Box box = getBlock(jobs.shape, jobs.block, index);
  for (auto [axis, along] : llvm::enumerate(jobs.propagator)) {
    Range range =
        along.propagate({box.origin[axis], box.origin[axis] + box.size[axis]})
            .range;
    box.origin[axis] = range.begin;
    box.size[axis] = range.size();
  }
  if (!jobs.slabDepth)
    return box;
  if (jobs.turnsBack && index % countBlocks(jobs.shape, jobs.block, 2) % 2)
    slab = numSlabs - 1 - slab;
  box.origin.depth = slab * jobs.slabDepth;
  box.size.depth =
      std::min(jobs.slabDepth, jobs.propagator[2].size - box.origin.depth);
  return box;
}

/// Whether `input` and `written` are boxes of one tensor: a stripe, a slice of
/// channels or a piece of a concatenation, but not a reshape.
static bool areBoxesOfOneTensor(const FeatureMap &written,
                                const FeatureMap &input) {
  if (written.elementBytes != input.elementBytes ||
      written.layout != input.layout)
    return false;
  // Each axis, from the outside, with the bytes that one step along it covers.
  struct Axis {
    int64_t size, stride, span;
  };
  auto getAxes = [](const FeatureMap &map) -> std::array<Axis, 2> {
    auto [height, width, depth] = map.shape;
    Axis inner{width, map.strideX, depth * map.elementBytes};
    if (map.layout == Layout::NHCWB16)
      inner = {llvm::divideCeilSigned(depth, brickDepth), map.strideC,
               width * brickDepth * map.elementBytes};
    return {
        {{height, map.strideY, (inner.size - 1) * inner.stride + inner.span},
         inner}};
  };
  int64_t offset = input.bases[0] - written.bases[0];
  for (auto [own, other] : llvm::zip_equal(getAxes(written), getAxes(input))) {
    if (own.size == 1 && other.size == 1)
      continue;
    if (own.size > 1 && other.size > 1 && own.stride != other.stride)
      return false;
    int64_t stride = own.size > 1 ? own.stride : other.stride;
    if (stride < std::max(own.span, other.span))
      return false;
    // Reduce the offset to one step along this axis, so that the input starts
    // inside what was written or before it. Both must then fit in one stride.
    offset = llvm::mod(offset, stride);
    if (offset >= own.span)
      offset -= stride;
    if (std::max(own.span, offset + other.span) - std::min<int64_t>(offset, 0) >
        stride)
      return false;
  }
  return true;
}

bool ethosu::mayDepend(const FeatureMap &output, const FeatureMap &input) {
  llvm::SmallVector<Span, 4> written, read;
  addHulls(output, {{}, output.shape}, written);
  addHulls(input, {{}, input.shape}, read);
  return meet(written, read);
}

int64_t ethosu::countEarlyJobs(const FeatureMap &output, const Shape &block,
                               const FeatureMap &input, const Jobs &jobs,
                               int64_t most) {
  // Our order of jobs is inferred from Arm's compiler, so it is known to hold
  // only where that relies on it: for an input that is read as it was written.
  if (!areBoxesOfOneTensor(output, input))
    return 0;
  int64_t numWritten = countBlocks(output.shape, block);
  int64_t safe =
      std::min({most, numWritten,
                countBlocks(jobs.shape, jobs.block) * countSlabs(jobs)});
  for (int64_t job = 0; job < safe; ++job) {
    Box read = getReads(jobs, job);
    // With BLOCKDEP d, this job may run while the last d - job blocks are
    // incomplete. If it reads the one `back` from the end, d <= job + back.
    for (int64_t back = 0; job + back < safe; ++back)
      if (meet(output, getBlock(output.shape, block, numWritten - 1 - back),
               input, read))
        safe = job + back;
  }
  return safe;
}
