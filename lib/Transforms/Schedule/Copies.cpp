//===- Copies.cpp - Any strided copy, as kernel operations ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel operation runs three loops: contiguous channels, and rows and
// columns that the output may take in any order. A copy gives it the three that
// move the most, and unrolls the others.
//
//===----------------------------------------------------------------------===//

#include "Copies.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Storage.h"
#include "Transforms/Utils/Rewrite.h"

#include <numeric>

using namespace mlir;
using namespace ethosu;
using Loop = Copier::Loop;
using Nest = Copier::Nest;

/// A repetition makes this many copies of a block that is as much smaller.
constexpr int64_t repeatFanOut = 4;
/// A loop that is not there.
constexpr Loop unit{1, 0, 0};

static IndexMap getMap(const Nest &nest, int64_t first, int64_t Loop::*stride) {
  return {first, llvm::map_to_vector(nest.loops, [&](const Loop &loop) {
            return IndexMap::Axis{loop.size, loop.*stride};
          })};
}
static IndexMap getSourceMap(const Nest &nest) {
  return getMap(nest, nest.from, &Loop::from);
}
static IndexMap getDestinationMap(const Nest &nest) {
  return getMap(nest, nest.to, &Loop::to);
}

/// The loops that run through both maps, if their axes cut each other evenly.
static std::optional<Nest> zipMaps(const IndexMap &from, const IndexMap &to) {
  Nest nest{from.getOffset(), to.getOffset()};
  SmallVector<IndexMap::Axis> sources(from.getAxes()), targets(to.getAxes());
  while (!sources.empty()) {
    int64_t size = std::gcd(sources.back().size, targets.back().size);
    if (size == 1)
      return std::nullopt;
    nest.loops.insert(nest.loops.begin(),
                      {size, sources.back().stride, targets.back().stride});
    for (auto *axes : {&sources, &targets}) {
      IndexMap::Axis axis = axes->pop_back_val();
      if (axis.size != size)
        axes->push_back({axis.size / size, axis.stride * size});
    }
  }
  return nest;
}

/// Makes the source run forwards, from its largest stride to its smallest.
static void followSource(Nest &nest) {
  for (Loop &loop : nest.loops) {
    if (loop.from >= 0)
      continue;
    nest.from += (loop.size - 1) * loop.from;
    nest.to += (loop.size - 1) * loop.to;
    loop = {loop.size, -loop.from, -loop.to};
  }
  llvm::erase_if(nest.loops, [](const Loop &loop) { return loop.size == 1; });
  llvm::sort(nest.loops, [](const Loop &a, const Loop &b) {
    return std::pair(a.from, a.to) > std::pair(b.from, b.to);
  });
}

static bool isRunnable(const Backend &backend, const IndexMap &from,
                       const IndexMap &to, const hw::Shape &shape,
                       unsigned bits) {
  return backend.canAddress(from, shape, bits, Role::Input) &&
         backend.canAddress(to, shape, bits, Role::CopyResult);
}

/// Cuts `loop` into an outer one, which it becomes, and an inner one of at most
/// `most` steps, which is returned.
static Loop splitInner(Loop &loop, int64_t most) {
  int64_t size = std::min(loop.size, most);
  while (loop.size % size != 0)
    --size;
  Loop inner{size, loop.from, loop.to};
  loop = {loop.size / size, loop.from * size, loop.to * size};
  return inner;
}

/// Takes the largest rows and columns that can run around `channels` out of
/// `loops`, and says whether any can.
static std::pair<std::array<Loop, 3>, bool>
takeInnerLoops(SmallVector<Loop> &loops, Loop channels, const Backend &backend,
               unsigned bits) {
  loops.append(2, unit);
  size_t rows = loops.size() - 2, columns = rows + 1;
  int64_t most = 0;
  for (size_t y = 0; y < loops.size(); ++y) {
    for (size_t x = y + 1; x < loops.size(); ++x) {
      Nest inner{0, 0, {loops[y], loops[x], channels}};
      if (loops[y].size * loops[x].size > most &&
          isRunnable(backend, getSourceMap(inner), getDestinationMap(inner),
                     {loops[y].size, loops[x].size, channels.size}, bits))
        std::tie(rows, columns, most) =
            std::tuple(y, x, loops[y].size * loops[x].size);
    }
  }
  Loop height = std::exchange(loops[rows], unit);
  return {{height, std::exchange(loops[columns], unit), channels}, most > 0};
}

/// Reorders `nest` so that its last three loops are rows, columns and channels.
static void chooseInnerLoops(Nest &nest, const Backend &backend,
                             unsigned bits) {
  SmallVector<Loop> &loops = nest.loops;
  SmallVector<Loop> outer = loops;
  std::array<Loop, 3> inner = takeInnerLoops(outer, unit, backend, bits).first;
  // Channels that are scattered need an NPU that transposes or reverses them.
  if (!loops.empty() && loops.back().from == 1) {
    auto getSize = [](const std::array<Loop, 3> &three) {
      return three[0].size * three[1].size * three[2].size;
    };
    Loop channels = loops.pop_back_val();
    auto [deep, canRun] = takeInnerLoops(loops, channels, backend, bits);
    if (canRun && (channels.to == 1 || getSize(deep) >= getSize(inner)))
      std::tie(inner, outer) = std::pair(deep, loops);
  }
  loops = outer;
  auto [height, width, channels] = inner;

  // A micro-block spans rows and columns, and a cascade needs rows.
  constexpr int64_t handySize = 64;
  // Only channels that stay side by side are as good cut into rows.
  bool isContiguous = channels.to == channels.from;
  if (isContiguous && height.size * width.size == 1 &&
      channels.size > 2 * handySize) {
    height = channels;
    channels = splitInner(height, handySize);
    if (channels.size < handySize / 4)
      channels = {channels.size * std::exchange(height, unit).size, 1, 1};
  }
  if (width.size == 1) {
    Nest split{0, 0, {height, width, channels}};
    split.loops[1] = splitInner(split.loops[0], handySize / 4);
    if (isRunnable(backend, getSourceMap(split), getDestinationMap(split),
                   {split.loops[0].size, split.loops[1].size, channels.size},
                   bits))
      std::tie(height, width) = std::pair(split.loops[0], split.loops[1]);
  }
  loops.append({height, width, channels});
}

int64_t Copier::getMaxDepth(Value source) const {
  // Wider elements are copied as several of 16 bits.
  return maxExtent / std::max(getBits(source) / 16, 1u);
}

void Copier::unroll(Value source, Nest nest, SmallVectorImpl<Piece> &pieces) {
  size_t numOuter = nest.loops.size() - 3;
  for (auto [index, loop] : llvm::enumerate(nest.loops)) {
    int64_t most = index < numOuter       ? 1
                   : index < numOuter + 2 ? maxExtent
                                          : getMaxDepth(source);
    if (loop.size <= most)
      continue;
    for (int64_t rest = loop.size; rest > 0; rest -= most) {
      loop.size = std::min(rest, most);
      unroll(source, nest, pieces);
      nest.from += most * loop.from;
      nest.to += most * loop.to;
    }
    return;
  }
  ArrayRef<Loop> inner = ArrayRef(nest.loops).take_back(3);
  Value view =
      emit.view(source, {1, inner[0].size, inner[1].size, inner[2].size},
                getSourceMap(nest));
  pieces.push_back({emit.copy(view), getDestinationMap(nest)});
}

/// Expands a fraction of the repeating loop `axis`, and copies that several
/// times.
void Copier::repeat(Value source, const Nest &nest, unsigned axis,
                    SmallVectorImpl<Piece> &pieces) {
  int64_t total = nest.loops[axis].size;
  int64_t count = llvm::divideCeilSigned(total, repeatFanOut);
  Nest part = nest;
  part.loops[axis].size = count;
  auto shape = llvm::map_to_vector(part.loops, [](Loop x) { return x.size; });
  Value block = materialize(emit.view(source, shape, getSourceMap(part)));

  for (int64_t done = 0; done < total; done += count) {
    part.loops[axis].size = std::min(count, total - done);
    copy(emit.slice(block, axis, {0, part.loops[axis].size}),
         getDestinationMap(part), pieces);
    part.to += count * part.loops[axis].to;
  }
}

void Copier::copyNest(Value source, Nest nest, SmallVectorImpl<Piece> &pieces) {
  int64_t repeats = 1;
  std::optional<unsigned> longest;
  for (auto [axis, loop] : llvm::enumerate(nest.loops)) {
    if (loop.from != 0)
      continue;
    repeats *= loop.size;
    if (!longest || loop.size > nest.loops[*longest].size)
      longest = axis;
  }
  if (repeats > repeatFanOut)
    return repeat(source, nest, *longest, pieces);
  followSource(nest);
  // Repeats sort last, but are never among the NPU's loops.
  std::rotate(nest.loops.begin(),
              llvm::find_if(nest.loops, [](Loop x) { return x.from == 0; }),
              nest.loops.end());
  chooseInnerLoops(nest, backend, getBits(source));
  auto shape = llvm::map_to_vector(nest.loops, [](Loop x) { return x.size; });
  int64_t count = llvm::product_of(ArrayRef(shape).drop_back(3));
  if (Value standIn = Budget::preempt(emit, count, shape, getBits(source),
                                      budget.getRoom()))
    return pieces.push_back({standIn, getDestinationMap(nest)});
  unroll(source, nest, pieces);
}

void Copier::copy(Value value, const IndexMap &destination,
                  SmallVectorImpl<Piece> &pieces) {
  Value source = value;
  IndexMap map = IndexMap::getIdentity(getNumElements(value));
  if (auto view = value.getDefiningOp<ViewOp>();
      view && !isStoredConstant(view)) {
    source = view.getSource();
    map = view.getMap();
  }

  // The value's own shape keeps its rows, which lets it be cascaded.
  hw::Shape shape = getFeatureMapShape(value);
  if (std::max(shape.height, shape.width) <= maxExtent &&
      shape.depth <= getMaxDepth(source) && shape.depth > 1 &&
      isRunnable(backend, map, destination, shape, getBits(value))) {
    Value rows =
        emit.reshape(value, {1, shape.height, shape.width, shape.depth});
    pieces.push_back({emit.copy(rows), destination});
  } else if (std::optional<Nest> nest = zipMaps(map, destination)) {
    copyNest(source, *nest, pieces);
  } else {
    copy(materialize(value), destination, pieces);
  }
}

Value Copier::materialize(Value value) {
  SmallVector<Piece> pieces;
  copy(value, IndexMap::getIdentity(getNumElements(value)), pieces);
  return emit.assemble(getShape(value), pieces);
}

bool ethosu::isStoredConstant(Value value) {
  constexpr int64_t mostRepeated = 256;
  std::optional<ConstantView> constant = ConstantView::get(value);
  if (!constant)
    return false;
  auto view = value.getDefiningOp<ViewOp>();
  return !view || getNumElements(value) <= mostRepeated ||
         llvm::none_of(view.getMap().getAxes(),
                       [](IndexMap::Axis axis) { return axis.stride == 0; });
}
