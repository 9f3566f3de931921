//===- Timeline.cpp - What runs when, and what is alive -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timeline.h"
#include "Backend/Common/Simulator/Machine.h"
#include "EthosU/Hardware/Payload.h"
#include "EthosU/Simulator/ByteSet.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace ethosu;
using hw::Range;

/// Grows `range`, which may be unset, to cover `other`.
static void cover(Range &range, Range other) {
  range = range == Range() ? other
                           : Range{std::min(range.begin, other.begin),
                                   std::max(range.end, other.end)};
}

sim::Cause Timeline::Activity::getChiefCause() const {
  return sim::Cause(max_element(cyclesByCause) - cyclesByCause.begin());
}

void Timeline::Activity::add(const Activity &other) {
  cover(time, other.time);
  cycles += other.cycles;
  numOperations += other.numOperations;
  macs += other.macs;
  commandBytes += other.commandBytes;
  constantBytes += other.constantBytes;
  computeCycles += other.computeCycles;
  for (auto [total, part] : zip_equal(portCycles, other.portCycles))
    total += part;
  for (auto [total, part] : zip_equal(cyclesByCause, other.cyclesByCause))
    total += part;
}

namespace {
class Builder {
public:
  explicit Builder(const Compilation &compilation);
  Expected<Timeline> build() &&;

private:
  void touch(size_t buffer, Range bytes, Range time);
  void touch(std::optional<size_t> buffer, const hw::FeatureMap &map,
             Range time);
  void addHostStep(size_t index);
  void addKernel(size_t step, const sim::CommandSummary::Operation &op,
                 Range time);
  void addCopy(size_t step, hw::Span destination, Range time);
  void addConstants(size_t step, const sim::CommandSummary &command);
  Error addStream(const Explanation::Stream &stream);

  const Compilation &compilation;
  const Explanation &explanation;
  Timeline result;
  /// For each buffer, which of its slices anything has touched.
  std::vector<std::vector<bool>> isTouched;
  /// By step and by address, the buffers that weights are copied to.
  std::map<std::pair<size_t, int64_t>, size_t> copies;
  /// For each byte of the constants, whether a step has been charged for it.
  BitVector isCharged;
};
} // namespace

/// A tensor's rows die one by one, so that another can grow over them.
static Timeline::Buffer slice(const Explanation::Buffer &buffer) {
  constexpr int64_t mostSlices = 32;
  bool rolls = buffer.rows < buffer.height;
  Timeline::Buffer result{buffer.name,
                          rolls           ? "rolling buffer"
                          : buffer.isEdge ? "input or output"
                                          : "tensor",
                          buffer.region,
                          {buffer.address, buffer.address + buffer.bytes}};
  int64_t rows = rolls ? 1 : std::max<int64_t>(buffer.rows, 1);
  int64_t step = divideCeil(rows, mostSlices) * divideCeil(buffer.bytes, rows);
  for (int64_t at = result.bytes.begin; at < result.bytes.end; at += step)
    result.slices.push_back({{at, std::min(at + step, result.bytes.end)}});
  return result;
}

Builder::Builder(const Compilation &compilation)
    : compilation(compilation), explanation(*compilation.explanation),
      isCharged(compilation.constantBytes) {
  result.steps.resize(explanation.steps.size());
  result.operators.resize(compilation.operators.size());
  for (const Explanation::Buffer &buffer : explanation.buffers)
    isTouched.emplace_back(
        result.buffers.emplace_back(slice(buffer)).slices.size());
}

void Builder::touch(size_t buffer, Range bytes, Range time) {
  for (auto [index, slice] : enumerate(result.buffers[buffer].slices)) {
    if (slice.bytes.begin >= bytes.end || bytes.begin >= slice.bytes.end)
      continue;
    if (!isTouched[buffer][index])
      slice.time = time;
    isTouched[buffer][index] = true;
    slice.time.end = std::max(slice.time.end, time.end);
  }
}

void Builder::touch(std::optional<size_t> buffer, const hw::FeatureMap &map,
                    Range time) {
  if (!buffer)
    return;
  const Timeline::Buffer &own = result.buffers[*buffer];
  if (own.slices.size() == 1 || map.region != own.region)
    return touch(*buffer, own.bytes, time);
  Range bytes;
  for (int64_t y : {int64_t(0), map.shape.height - 1})
    for (int64_t x : {int64_t(0), map.shape.width - 1})
      cover(bytes, {map.getAddress(y, x, 0),
                    map.getAddress(y, x, map.shape.depth - 1) + 1});
  touch(*buffer, bytes, time);
}

void Builder::addHostStep(size_t index) {
  const Explanation::Step &step = explanation.steps[index];
  Range time{result.end, result.end + step.source.has_value()};
  result.end = time.end;
  result.steps[index].time = time;
  for (const auto &buffers : {step.inputs, step.outputs})
    for (std::optional<size_t> buffer : buffers)
      if (buffer)
        touch(*buffer, result.buffers[*buffer].bytes, time);
}

void Builder::addKernel(size_t index, const sim::CommandSummary::Operation &op,
                        Range time) {
  const Explanation::Step &step = explanation.steps[index];
  ++result.steps[index].numOperations;
  result.steps[index].macs += op.macs;
  cover(result.steps[index].time, time);
  for (auto [buffer, input] : zip(step.inputs, op.inputs))
    touch(buffer, input, time);
  touch(step.outputs.front(), op.output, time);
  for (hw::Span span : ArrayRef(op.weights).take_front()) {
    auto after = copies.upper_bound({index, span.offset});
    if (span.region != hw::constantRegion && after != copies.begin() &&
        std::prev(after)->first.first == index)
      cover(result.buffers[std::prev(after)->second].slices.front().time, time);
  }
}

void Builder::addCopy(size_t step, hw::Span destination, Range time) {
  auto [entry, isNew] =
      copies.try_emplace({step, destination.offset}, result.buffers.size());
  if (isNew) {
    std::optional<size_t> source = explanation.steps[step].source;
    result.buffers.push_back({source ? compilation.operators[*source].name : "",
                              "weights",
                              destination.region,
                              {},
                              {Timeline::Slice()}});
  }
  Timeline::Buffer &buffer = result.buffers[entry->second];
  cover(buffer.bytes,
        {destination.offset, destination.offset + destination.length});
  buffer.slices.front().bytes = buffer.bytes;
  cover(buffer.slices.front().time, time);
}

void Builder::addConstants(size_t step, const sim::CommandSummary &command) {
  SmallVector<hw::Span> spans;
  if (command.copy)
    spans.push_back(command.copy->source);
  if (const auto &op = command.operation) {
    append_range(spans, concat<const hw::Span>(op->weights, op->scales));
    for (const hw::FeatureMap &map : op->inputs) {
      auto [height, width, depth] = map.shape;
      int64_t last = map.getAddress(height - 1, width - 1, depth - 1);
      spans.push_back(
          {map.region, map.bases[0], last + map.elementBytes - map.bases[0]});
    }
  }
  for (auto [region, offset, length] : spans) {
    // The constants end with what is copied to the resident region.
    if (compilation.residentBytes && region == hw::residentRegion)
      offset += compilation.constantBytes - compilation.residentBytes;
    else if (region != hw::constantRegion)
      continue;
    unsigned end = offset + length;
    for (int byte = isCharged.find_first_unset_in(offset, end); byte >= 0;
         byte = isCharged.find_first_unset_in(byte, end)) {
      isCharged.set(byte);
      ++result.steps[step].constantBytes;
    }
  }
}

Error Builder::addStream(const Explanation::Stream &stream) {
  const hw::System &system = compilation.system;
  auto profiled = sim::decodeAndProfile(stream.words, system);
  if (!profiled)
    return profiled.takeError();
  const auto &[decoded, profile] = *profiled;
  for (auto [index, entry] : enumerate(profile.commands)) {
    // The last is STOP.
    Timeline::Activity &step =
        result.steps[stream.steps[std::min(index, stream.steps.size() - 1)]];
    step.cycles += entry.cycles;
    step.cyclesByCause[unsigned(entry.cause)] += entry.cycles;
    step.computeCycles +=
        std::max(entry.cost.macCycles, entry.cost.outputCycles);
    for (auto [total, load] : zip_equal(step.portCycles, entry.cost.ports))
      total += load.cycles;
  }
  size_t wordsBefore = 0;
  for (auto [index, step] : enumerate(stream.steps)) {
    const sim::CommandProfile &entry = profile.commands[index];
    Range time{result.end + entry.start, result.end + entry.end};
    sim::CommandSummary command = decoded->summarize(index);
    size_t numWords = command.position + 1 - wordsBefore;
    wordsBefore += numWords;
    result.steps[step].commandBytes += numWords * sizeof(uint32_t);
    addConstants(step, command);
    if (command.operation)
      addKernel(step, *command.operation, time);
    else if (command.copy && command.copy->destination)
      addCopy(step, *command.copy->destination, time);
  }
  result.end += profile.cycles;
  return Error::success();
}

int64_t Timeline::getMostBytes(Range time) const {
  int64_t most = 0;
  for (auto [when, bytes] : make_range(neededBytes.lower_bound(time.begin),
                                       neededBytes.lower_bound(time.end)))
    most = std::max(most, bytes);
  return most;
}

/// The most bytes are alive just after some slice is born.
static void findPeak(Timeline &timeline, unsigned region) {
  struct Entry {
    size_t buffer;
    Timeline::Slice slice;
  };
  std::map<int64_t, std::vector<Entry>> births;
  for (const Timeline::Activity &activity : timeline.operators)
    births[activity.time.begin];
  for (auto [index, buffer] : enumerate(timeline.buffers))
    if (buffer.region == region)
      for (const Timeline::Slice &slice : buffer.slices)
        births[std::max(slice.time.begin, buffer.neededFrom)].push_back(
            {index, slice});

  Timeline::Peak peak{region};
  std::vector<Entry> alive, atPeak;
  for (const auto &[time, born] : births) {
    append_range(alive, born);
    erase_if(alive, [&](const Entry &x) { return x.slice.time.end <= time; });
    std::vector<sim::ByteRange> ranges;
    ranges.reserve(alive.size());
    for (const Entry &entry : alive)
      ranges.push_back({entry.slice.bytes.begin, entry.slice.bytes.end});
    sim::ByteSet taken(std::move(ranges));
    int64_t bytes = 0;
    for (sim::ByteRange range : taken.getRanges())
      bytes += range.end - range.begin;
    timeline.neededBytes[time] = bytes;
    if (bytes > peak.bytes) {
      peak = {region, time, bytes};
      atPeak = alive;
    }
  }
  std::map<size_t, int64_t> sizes;
  for (const Entry &entry : atPeak)
    sizes[entry.buffer] += entry.slice.bytes.size();
  peak.alive.assign(sizes.begin(), sizes.end());
  sort(peak.alive, [](auto a, auto b) {
    return std::pair(-a.second, a.first) < std::pair(-b.second, b.first);
  });
  timeline.peak = std::move(peak);
}

Expected<Timeline> Builder::build() && {
  // With strips, the commands of one cascade are spread over several streams.
  std::vector<SetVector<size_t>> streamsOfCascade(explanation.steps.size());
  for (auto [index, stream] : enumerate(explanation.streams))
    for (size_t step : stream.steps)
      streamsOfCascade[explanation.steps[step].cascade].insert(index);
  std::vector<bool> hasRun(explanation.streams.size());
  for (auto [index, step] : enumerate(explanation.steps)) {
    for (size_t stream : streamsOfCascade[index]) {
      if (hasRun[stream])
        continue;
      hasRun[stream] = true;
      if (Error error = addStream(explanation.streams[stream]))
        return error;
    }
    if (!step.isOnNpu)
      addHostStep(index);
    if (step.source)
      result.operators[*step.source].add(result.steps[index]);
  }
  for (const auto &[place, buffer] : copies)
    result.buffers[buffer].neededFrom = result.steps[place.first].time.begin;
  for (Timeline::Buffer &buffer : result.buffers)
    erase_if(buffer.slices, [](auto &slice) { return slice.time.empty(); });
  findPeak(result, compilation.fastBytes ? hw::fastRegion : hw::arenaRegion);
  return std::move(result);
}

Expected<Timeline> Timeline::get(const Compilation &compilation) {
  if (!compilation.explanation)
    return createStringError("this report needs CompileOptions::explain");
  return Builder(compilation).build();
}
