//===- Cascade.cpp - When the bytes of a run are alive --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cascade.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::cascader;

StorageModel::StorageModel(const Graph &graph, std::vector<hw::Layout> layouts,
                           int64_t sliceDepth)
    : graph(graph), layouts(std::move(layouts)), sliceDepth(sliceDepth),
      lifetimes(graph.tensors.size()), cutBytes(graph.parts.size() + 1) {
  for (const Tensor &tensor : graph.tensors) {
    Range &lifetime = lifetimes[tensor.owner];
    lifetime = {graph.tensors[tensor.owner].lifetime.begin,
                std::max(lifetime.end, tensor.lifetime.end)};
  }
  for (auto [index, tensor] : llvm::enumerate(graph.tensors)) {
    if (tensor.owner != index || tensor.isConstant)
      continue;
    cutBytes[lifetimes[index].begin + 1] += getBytes(index);
    cutBytes[lifetimes[index].end] -= getBytes(index);
  }
  std::partial_sum(cutBytes.begin(), cutBytes.end(), cutBytes.begin());
}

/// The rows under a window are then kept of the input instead of the result.
bool StorageModel::gainsBySlices(unsigned producer) const {
  const Part &part = graph.parts[producer];
  return graph.canHandOnSlices(producer) &&
         part.getShape().depth > part.inputs.front().shape.depth + sliceDepth;
}

namespace {
struct Touch {
  int64_t step;
  Range rows;
  bool isWrite;
};
} // namespace

static Range mirror(Range rows, int64_t numRows) {
  return {numRows - rows.end, numRows - rows.begin};
}

/// From the top down, the live rows run from the first that will be touched
/// again to the last that has been written.
static std::vector<Occupant::Span> findLiveRows(llvm::ArrayRef<Touch> touches,
                                                const Occupant &occupant,
                                                int64_t numRows,
                                                int64_t numSteps) {
  std::vector<int64_t> lowest(touches.size() + 1,
                              occupant.survives ? 0 : numRows);
  for (size_t i = touches.size(); i-- > 0;)
    lowest[i] = std::min(lowest[i + 1], touches[i].rows.begin);

  std::vector<Occupant::Span> spans;
  auto add = [&](Range steps, Range rows) {
    if (steps.empty() || rows.empty())
      return;
    if (!spans.empty() && spans.back().bytes == rows &&
        spans.back().steps.end == steps.begin)
      spans.back().steps.end = steps.end;
    else
      spans.push_back({steps, rows});
  };
  int64_t highest = occupant.isBorn ? 0 : numRows, now = 0;
  for (size_t i = 0; i < touches.size();) {
    int64_t step = touches[i].step, low = lowest[i];
    add({now, step}, {low, highest});
    for (; i < touches.size() && touches[i].step == step; ++i)
      if (touches[i].isWrite)
        highest = std::max(highest, touches[i].rows.end);
    now = step + 1;
    add({step, now}, {low, highest});
  }
  if (occupant.survives) {
    add({now, numSteps}, {0, highest});
    // Later runs take the whole of it to be alive.
    add({numSteps, numSteps + 1}, {0, numRows});
  }
  return spans;
}

static Occupant getOccupant(const StorageModel &storage, unsigned owner,
                            Run run, llvm::MutableArrayRef<Touch> touches,
                            int64_t numSteps) {
  const Tensor &tensor = storage.graph.tensors[owner];
  Occupant occupant{owner, storage.getBytes(owner), 0,
                    storage.lifetimes[owner].begin >= run.begin,
                    storage.lifetimes[owner].end > run.end};
  if (run.bottomUp)
    for (Touch &touch : touches)
      touch.rows = mirror(touch.rows, tensor.shape.height);
  occupant.spans =
      findLiveRows(touches, occupant, tensor.shape.height, numSteps);
  if (run.bottomUp)
    for (Occupant::Span &span : occupant.spans)
      span.bytes = mirror(span.bytes, tensor.shape.height);

  int64_t pitch = storage.getPitch(owner), mostRows = 0;
  for (const Occupant::Span &span : occupant.spans)
    mostRows = std::max(mostRows, span.bytes.size());
  if (occupant.isBorn && !occupant.survives && tensor.allowsRing &&
      mostRows < tensor.shape.height) {
    occupant.ringRows = mostRows;
    occupant.bytes = mostRows * pitch;
  }
  for (Occupant::Span &span : occupant.spans)
    span.bytes = occupant.ringRows
                     ? Range{0, occupant.bytes}
                     : Range{span.bytes.begin * pitch, span.bytes.end * pitch};
  return occupant;
}

/// A buffer that is filled and read within each of the steps that touch it.
static Occupant getSliceOccupant(const StorageModel &storage, unsigned owner,
                                 llvm::ArrayRef<Touch> touches) {
  Buffer buffer{.sliceDepth = storage.sliceDepth};
  for (const Touch &touch : touches)
    buffer.ringRows = std::max(buffer.ringRows, touch.rows.size());
  Occupant occupant{
      owner,           buffer.getBytes(storage.graph.tensors[owner]),
      buffer.ringRows, true,
      false,           buffer.sliceDepth};
  for (const Touch &touch : touches)
    if (touch.isWrite)
      occupant.spans.push_back(
          {{touch.step, touch.step + 1}, {0, occupant.bytes}});
  return occupant;
}

static void tally(llvm::SmallVectorImpl<Stripes> &stripes, int64_t height) {
  auto *found = llvm::find_if(
      stripes, [&](const Stripes &known) { return known.height == height; });
  if (found == stripes.end())
    stripes.push_back({height, 1});
  else
    ++found->count;
}

Cascade::Cascade(const StorageModel &storage, Run run, int64_t height,
                 bool isSliced)
    : run(run), stripes(run.size()), sliceDepths(run.size()) {
  const Graph &graph = storage.graph;
  llvm::SmallVector<Striping> stripings(run.size(), {height});
  llvm::SmallVector<unsigned> slicedTensors;
  for (int64_t i = 0; isSliced && i + 1 < run.size(); ++i) {
    if (!storage.gainsBySlices(run.begin + i))
      continue;
    stripings[i].handsOnSlices = true;
    sliceDepths[i] = sliceDepths[i + 1] = storage.sliceDepth;
    slicedTensors.push_back(graph.parts[run.begin + i].outputs.front().tensor);
  }
  std::vector<Step> steps = traceCascade(graph, run, stripings);

  llvm::SmallMapVector<unsigned, std::vector<Touch>, 4> touches;
  for (const Step &step : steps) {
    const Part &part = graph.parts[step.part];
    tally(stripes[step.part - run.begin], step.rows.size());
    auto touch = [&](llvm::ArrayRef<Access> accesses, bool isWrite) {
      for (const Access &access : accesses)
        if (const Tensor &tensor = graph.tensors[access.tensor];
            !tensor.isConstant)
          touches[tensor.owner].push_back(
              {numSteps, access.getRows(step.rows), isWrite});
    };
    touch(part.inputs, false);
    touch(part.outputs, true);
    // Steps that take turns are alive together.
    numSteps += !step.handsOnSlices;
  }

  int64_t untouched = storage.cutBytes[run.begin];
  std::vector<int64_t> changes(steps.size() + 2);
  for (auto &[owner, own] : touches) {
    const Occupant &occupant = occupants.emplace_back(
        llvm::is_contained(slicedTensors, owner)
            ? getSliceOccupant(storage, owner, own)
            : getOccupant(storage, owner, run, own, numSteps));
    totalBytes += occupant.bytes;
    if (!occupant.isBorn)
      untouched -= occupant.bytes;
    for (auto [during, bytes] : occupant.spans) {
      changes[during.begin] += bytes.size();
      changes[during.end] -= bytes.size();
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  peakBytes = untouched + *llvm::max_element(changes);
  totalBytes += untouched;
  llvm::stable_sort(occupants,
                    [](auto &a, auto &b) { return a.bytes > b.bytes; });
  if (constexpr size_t mostSearched = 64; occupants.size() > mostSearched)
    for (auto [index, occupant] : llvm::enumerate(occupants))
      indices[occupant.owner] = index;
}

unsigned Cascade::findOccupant(unsigned owner) const {
  if (!indices.empty())
    return indices.at(owner);
  return std::ranges::find(occupants, owner, &Occupant::owner) -
         occupants.begin();
}

int64_t Cascade::getHeight(unsigned part) const {
  int64_t height = 1;
  for (Stripes own : stripes[part - run.begin])
    height = std::max(height, own.height);
  return height;
}

static Range measureDistance(const Occupant &placed, const Occupant &other) {
  Range meeting{INT64_MAX, INT64_MIN};
  auto a = placed.spans.begin(), b = other.spans.begin();
  while (a != placed.spans.end() && b != other.spans.end()) {
    if (a->steps.begin < b->steps.end && b->steps.begin < a->steps.end)
      meeting = {std::min(meeting.begin, a->bytes.begin - b->bytes.end),
                 std::max(meeting.end, a->bytes.end - b->bytes.begin)};
    ++(a->steps.end < b->steps.end ? a : b);
  }
  if (meeting.begin > meeting.end)
    return {};
  return {llvm::divideFloorSigned(meeting.begin, alignment) * alignment,
          llvm::divideCeilSigned(meeting.end, alignment) * alignment};
}

void Cascade::measureDistances() const {
  size_t count = occupants.size();
  forbidden.resize(count * count);
  for (size_t other = 0; other < count; ++other) {
    for (size_t placed = 0; placed < other; ++placed) {
      Range range = measureDistance(occupants[placed], occupants[other]);
      forbidden[other * count + placed] = range;
      forbidden[placed * count + other] = {-range.end, -range.begin};
    }
  }
}
