//===- Trace.cpp - When the bytes of a run are alive ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trace.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::cascader;

/// A trace with more buffers gets a hash table of them. Raising this saves the
/// tables' memory, but lengthens linear searches. It changes no plan.
constexpr size_t maxLinearSearch = 64;

StorageModel::StorageModel(const Graph &graph, std::vector<hw::Layout> layouts,
                           int64_t sliceDepth)
    : graph(graph), layouts(std::move(layouts)), sliceDepth(sliceDepth),
      lifetimes(graph.tensors.size()), cutBytes(graph.parts.size() + 1),
      releasedBytes(cutBytes.size()), shrinking(graph.tensors.size()) {
  for (const Tensor &tensor : graph.tensors) {
    Range &lifetime = lifetimes[tensor.owner];
    lifetime = {graph.tensors[tensor.owner].lifetime.begin,
                std::max(lifetime.end, tensor.lifetime.end)};
  }
  findShrinking();
  for (auto [index, tensor] : llvm::enumerate(graph.tensors)) {
    if (tensor.owner != index || !tensor.isPlanned())
      continue;
    int64_t bytes = getBytes(index), held = bytes;
    cutBytes[lifetimes[index].begin + 1] += bytes;
    cutBytes[lifetimes[index].end] -= bytes;
    for (auto [cut, kept] : shrinking[index])
      releasedBytes[cut] += std::exchange(held, kept.size()) - kept.size();
    releasedBytes[lifetimes[index].end] -= bytes - held;
  }
  for (std::vector<int64_t> *changes : {&cutBytes, &releasedBytes})
    std::partial_sum(changes->begin(), changes->end(), changes->begin());
}

/// Goes backwards, and widens the hull of each tensor's later reads.
void StorageModel::findShrinking() {
  std::vector<Range> hulls(graph.tensors.size());
  for (int64_t index = std::ssize(graph.parts); index-- > 0;) {
    auto widen = [&](unsigned owner, Range touched) {
      Range &hull = hulls[owner];
      if (!hull.empty()) {
        touched = {std::min(touched.begin, hull.begin),
                   std::max(touched.end, hull.end)};
        auto &known = shrinking[owner];
        if (touched != hull && lifetimes[owner].end > index + 1 &&
            (known.empty() || known.back().first != index + 1))
          known.emplace_back(index + 1, hull);
      }
      hull = touched;
    };
    const Part &part = graph.parts[index];
    for (const Access &input : part.inputs) {
      const Tensor &tensor = graph.tensors[input.tensor];
      Range touched = input.bytes;
      // Bricks reorder the bytes within each row.
      if (layouts[tensor.owner] != hw::Layout::NHWC) {
        int64_t row = tensor.getPitch(hw::Layout::NHWC);
        touched = {touched.begin / row * getPitch(tensor.owner),
                   llvm::divideCeilSigned(touched.end, row) *
                       getPitch(tensor.owner)};
      }
      touched.begin = llvm::alignDown(touched.begin, alignment);
      widen(tensor.owner, touched);
    }
    for (const Access &output : part.outputs) {
      unsigned owner = graph.tensors[output.tensor].owner;
      widen(owner, {0, getBytes(owner)});
    }
  }
  for (auto &own : shrinking)
    std::ranges::reverse(own);
}

Range StorageModel::getKeptBytes(unsigned owner, int64_t cut) const {
  auto *later = llvm::partition_point(
      shrinking[owner], [&](auto &step) { return step.first <= cut; });
  return later == shrinking[owner].begin() ? Range{0, getBytes(owner)}
                                           : later[-1].second;
}

/// With slices, the rows under the reader's window are kept of the producer's
/// input and of one slice, instead of its whole result. That has to be less.
bool StorageModel::gainsBySlices(unsigned producer) const {
  const Part &part = graph.parts[producer];
  if (!graph.canHandOnSlices(producer))
    return false;
  // The two take turns, so the reader must not write the rows that the producer
  // reads, as it would if both were pieces of one concatenation.
  const Access &input = part.inputs.front();
  return input.tensor != graph.parts[producer + 1].outputs.front().tensor &&
         part.getShape().depth > input.shape.depth + sliceDepth;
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

/// For a run from the top down, the live rows reach from the first that will be
/// touched again to the last that has been written. The spans count rows here,
/// and the caller turns them into bytes.
static std::vector<TracedBuffer::Span>
findLiveRows(llvm::ArrayRef<Touch> touches, const TracedBuffer &buffer,
             int64_t numRows, int64_t numSteps) {
  std::vector<int64_t> lowest(touches.size() + 1,
                              buffer.survives ? 0 : numRows);
  for (size_t i = touches.size(); i-- > 0;)
    lowest[i] = std::min(lowest[i + 1], touches[i].rows.begin);

  std::vector<TracedBuffer::Span> spans;
  auto add = [&](Range steps, Range rows) {
    if (steps.empty() || rows.empty())
      return;
    if (!spans.empty() && spans.back().bytes == rows &&
        spans.back().steps.end == steps.begin)
      spans.back().steps.end = steps.end;
    else
      spans.push_back({steps, rows});
  };
  int64_t highest = buffer.isBorn ? 0 : numRows, now = 0;
  for (size_t i = 0; i < touches.size();) {
    int64_t step = touches[i].step, low = lowest[i];
    add({now, step}, {low, highest});
    for (; i < touches.size() && touches[i].step == step; ++i)
      if (touches[i].isWrite)
        highest = std::max(highest, touches[i].rows.end);
    now = step + 1;
    add({step, now}, {low, highest});
  }
  if (buffer.survives) {
    add({now, numSteps}, {0, highest});
    // Later runs take all that it keeps to be alive.
    spans.push_back({{numSteps, numSteps + 1}, {0, numRows}});
  }
  return spans;
}

static TracedBuffer traceBuffer(const StorageModel &storage, unsigned owner,
                                Run run, llvm::MutableArrayRef<Touch> touches,
                                int64_t numSteps) {
  const Tensor &tensor = storage.graph.tensors[owner];
  TracedBuffer buffer{owner, storage.getBytes(owner), 0,
                      storage.lifetimes[owner].begin >= run.begin,
                      storage.lifetimes[owner].end > run.end};
  if (run.bottomUp)
    for (Touch &touch : touches)
      touch.rows = mirror(touch.rows, tensor.shape.height);
  buffer.spans = findLiveRows(touches, buffer, tensor.shape.height, numSteps);
  if (run.bottomUp)
    for (TracedBuffer::Span &span : buffer.spans)
      span.bytes = mirror(span.bytes, tensor.shape.height);

  int64_t pitch = storage.getPitch(owner), mostRows = 0;
  for (const TracedBuffer::Span &span : buffer.spans)
    mostRows = std::max(mostRows, span.bytes.size());
  if (buffer.isBorn && !buffer.survives && tensor.allowsRing &&
      mostRows < tensor.shape.height) {
    buffer.ringRows = mostRows;
    buffer.bytes = mostRows * pitch;
  }
  buffer.before = buffer.isBorn ? Range{0, buffer.bytes}
                                : storage.getKeptBytes(owner, run.begin);
  buffer.after = storage.getKeptBytes(owner, run.end);
  for (TracedBuffer::Span &span : buffer.spans) {
    Range held = span.steps.begin < numSteps ? buffer.before : buffer.after;
    span.bytes = buffer.ringRows
                     ? held
                     : Range{std::max(span.bytes.begin * pitch, held.begin),
                             std::min(span.bytes.end * pitch, held.end)};
  }
  llvm::erase_if(buffer.spans, [](auto &span) { return span.bytes.empty(); });
  return buffer;
}

/// A buffer that is filled and read within each of the steps that touch it.
static TracedBuffer traceSliceBuffer(const StorageModel &storage,
                                     unsigned owner,
                                     llvm::ArrayRef<Touch> touches) {
  Buffer slice{.sliceDepth = storage.sliceDepth};
  for (const Touch &touch : touches)
    slice.ringRows = std::max(slice.ringRows, touch.rows.size());
  TracedBuffer buffer{
      owner,          slice.getBytes(storage.graph.tensors[owner]),
      slice.ringRows, true,
      false,          slice.sliceDepth};
  for (const Touch &touch : touches)
    if (touch.isWrite)
      buffer.spans.push_back({{touch.step, touch.step + 1}, {0, buffer.bytes}});
  return buffer;
}

/// Whether `run` is a loop of the host, on an input that nothing reads later.
/// Only the start of its output then needs bytes beside that input.
static bool growsOverInput(const StorageModel &storage, Run run) {
  const Part &part = storage.graph.parts[run.begin];
  if (!part.runsForward)
    return false;
  const Tensor &input = storage.graph.tensors[part.inputs.front().tensor];
  return input.isPlanned() && storage.lifetimes[input.owner].end == run.end;
}

static void tally(llvm::SmallVectorImpl<Stripes> &stripes, int64_t height) {
  auto *found = llvm::find_if(
      stripes, [&](const Stripes &known) { return known.height == height; });
  if (found == stripes.end())
    stripes.push_back({height, 1});
  else
    ++found->count;
}

Trace::Trace(const StorageModel &storage, Run run, int64_t height,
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
  std::vector<unsigned> partOfStep;
  for (const Step &step : steps) {
    const Part &part = graph.parts[step.part];
    tally(stripes[step.part - run.begin], step.rows.size());
    auto touch = [&](llvm::ArrayRef<Access> accesses, bool isWrite) {
      for (const Access &access : accesses)
        if (const Tensor &tensor = graph.tensors[access.tensor];
            tensor.isPlanned())
          touches[tensor.owner].push_back(
              {numSteps, access.getRows(step.rows), isWrite});
    };
    touch(part.inputs, false);
    touch(part.outputs, true);
    partOfStep.resize(numSteps + 1, step.part);
    // Parts that alternate slice by slice are alive together, as one step.
    numSteps += !step.handsOnSlices;
  }

  int64_t untouched =
      storage.cutBytes[run.begin] - storage.releasedBytes[run.begin];
  std::vector<int64_t> changes(steps.size() + 2);
  for (auto &[owner, own] : touches) {
    TracedBuffer &buffer = buffers.emplace_back(
        llvm::is_contained(slicedTensors, owner)
            ? traceSliceBuffer(storage, owner, own)
            : traceBuffer(storage, owner, run, own, numSteps));
    if (buffer.isBorn && growsOverInput(storage, run))
      buffer.spans.front().bytes.end = std::min(buffer.bytes, forwardLead);
    totalBytes += buffer.before.size();
    if (!buffer.isBorn)
      untouched -= buffer.before.size();
    for (auto [during, bytes] : buffer.spans) {
      changes[during.begin] += bytes.size();
      changes[during.end] -= bytes.size();
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  peakStep = llvm::max_element(changes) - changes.begin();
  peakPart = partOfStep[std::min(peakStep, numSteps - 1)];
  peakBytes = untouched + changes[peakStep];
  totalBytes += untouched;
  llvm::stable_sort(buffers,
                    [](auto &a, auto &b) { return a.bytes > b.bytes; });
  if (buffers.size() > maxLinearSearch)
    for (auto [index, buffer] : llvm::enumerate(buffers))
      indices[buffer.owner] = index;
}

Peak Trace::getPeak(const StorageModel &storage) const {
  Peak peak{peakPart};
  llvm::SmallDenseSet<unsigned> touched;
  for (const TracedBuffer &buffer : buffers) {
    touched.insert(buffer.owner);
    for (auto [during, bytes] : buffer.spans)
      if (during.begin <= peakStep && peakStep < during.end)
        peak.alive.emplace_back(buffer.owner, bytes.size());
  }
  for (auto [index, tensor, lifetime] :
       llvm::enumerate(storage.graph.tensors, storage.lifetimes))
    if (tensor.isPlanned() && lifetime.begin < run.begin &&
        lifetime.end > run.begin && !touched.contains(index))
      peak.alive.emplace_back(index,
                              storage.getKeptBytes(index, run.begin).size());
  return peak;
}

unsigned Trace::findBuffer(unsigned owner) const {
  if (!indices.empty())
    return indices.at(owner);
  return std::ranges::find(buffers, owner, &TracedBuffer::owner) -
         buffers.begin();
}

int64_t Trace::getHeight(unsigned part) const {
  int64_t height = 1;
  for (Stripes own : stripes[part - run.begin])
    height = std::max(height, own.height);
  return height;
}

/// If `other` starts `d` bytes above `placed`, their live ranges `a` and `b`
/// meet when a.begin - b.end < d < a.end - b.begin. This is the hull of those
/// intervals over all steps, widened to aligned distances.
static Range measureDistance(const TracedBuffer &placed,
                             const TracedBuffer &other) {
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

void Trace::measureDistances() const {
  size_t count = buffers.size();
  forbidden.resize(count * count);
  for (size_t other = 0; other < count; ++other) {
    for (size_t placed = 0; placed < other; ++placed) {
      Range range = measureDistance(buffers[placed], buffers[other]);
      forbidden[other * count + placed] = range;
      forbidden[placed * count + other] = {-range.end, -range.begin};
    }
  }
}
