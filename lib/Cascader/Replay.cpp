//===- Replay.cpp - Check a plan by replaying it --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The search only makes sound plans, but the plan that is compiled comes from
// the IR, where anyone may have edited it. The replay shares nothing with the
// search's model of lifetimes: it follows who owns each byte.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "Support/StepFunction.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace ethosu;
using namespace ethosu::cascader;

namespace {
/// What a range of addresses holds: each has byte `address + shift` of tensor
/// `id`. The ids after the tensors stand for the staged weights of each part.
struct Content {
  size_t id = 0;
  int64_t shift = 0;

  bool operator==(const Content &) const = default;
};

struct Extent {
  unsigned region;
  Range addresses;
  Content content;

  bool overlaps(const Extent &other) const {
    return region == other.region && addresses.begin < other.addresses.end &&
           other.addresses.begin < addresses.end;
  }
};

class Replay {
public:
  Replay(const Graph &graph, const Plan &plan)
      : graph(graph), plan(plan), written(graph.tensors.size()),
        isStaged(graph.parts.size()) {}

  /// These return a message, or nothing.
  std::string check(unsigned part) const;
  std::string run(const Step &step);

private:
  using Extents = llvm::SmallVector<Extent, 2>;
  static constexpr Range all = {0, INT64_MAX};

  std::string checkSlices(unsigned part) const;
  /// Of a dense tensor, it takes only the `bytes` within those rows.
  Extents getExtents(unsigned tensor, Range rows, Range bytes = all) const;
  std::string expect(const Extents &extents) const;
  std::string stage(unsigned part, Extents &reads);
  std::string expectWritten(unsigned tensor, Range rows,
                            Range bytes = all) const;
  void write(unsigned tensor, Range rows);

  const Graph &graph;
  const Plan &plan;
  std::array<StepFunction<std::optional<Content>>, hw::numRegions> memory;
  /// For each tensor, the ranges of rows written so far, as end and beginning.
  std::vector<std::map<int64_t, int64_t>> written;
  std::vector<bool> isStaged;
  /// What the current step reads, and so must not write.
  Extents stepReads;
  /// The part that must run next, since the last step handed it slices.
  std::optional<unsigned> sliceReader;
};
} // namespace

static std::string checkBuffer(const Tensor &tensor, const Buffer &buffer) {
  if (tensor.isShared && buffer.region != hw::arenaRegion)
    return "a tensor that the host sees must lie in the arena";
  if (buffer.layout == hw::Layout::NHCWB16 && !tensor.allowsBricks)
    return "a tensor is accessed in a way that NHCWB16 does not allow";
  if ((buffer.ringRows || buffer.sliceDepth) && !tensor.allowsRing)
    return "a tensor is accessed in a way that a rolling buffer does not allow";
  return {};
}

std::string Replay::checkSlices(unsigned index) const {
  const Buffer &buffer =
      plan.buffers[graph.parts[index].outputs.front().tensor];
  if (!graph.canHandOnSlices(index) ||
      std::ranges::binary_search(plan.cascades, int64_t(index) + 1, {},
                                 &Run::end))
    return "only a convolution can hand on channels, and only to a depthwise "
           "convolution or a pool that follows it in its cascade";
  if (buffer.layout != hw::Layout::NHWC)
    return "a buffer for some channels must be NHWC";
  for (unsigned part : {index, index + 1})
    if (plan.schedules[part].stripe.depth != buffer.sliceDepth)
      return llvm::formatv("both ops need stripes of the buffer's {0} channels",
                           buffer.sliceDepth);
  return {};
}

std::string Replay::check(unsigned index) const {
  const Part &part = graph.parts[index];
  for (const Access &output : part.outputs)
    if (std::string fault = checkBuffer(graph.tensors[output.tensor],
                                        plan.buffers[output.tensor]);
        !fault.empty())
      return fault;
  if (!part.kernel)
    return {};
  const Schedule &schedule = plan.schedules[index];
  hw::Shape shape = part.getShape();
  if (schedule.stripe.width != shape.width)
    return llvm::formatv("a stripe must have the whole width, {0}",
                         shape.width);
  if (plan.buffers[part.outputs.front().tensor].sliceDepth)
    if (std::string fault = checkSlices(index); !fault.empty())
      return fault;
  if (part.bandRows &&
      std::ranges::upper_bound(plan.cascades, int64_t(index), {}, &Run::end)
          ->bottomUp)
    return "bands come and go from the top down";
  if (schedule.staging && !part.hasWeights())
    return "there are no weights to stage";
  if (schedule.stripe.depth >= shape.depth)
    return {};
  if (schedule.stripe.depth % brickDepth != 0)
    return "the depth of a slice must be a multiple of 16";
  if (schedule.staging && !schedule.staging->streamed)
    return "the weights of depth slices can only be staged by streaming";
  return {};
}

Replay::Extents Replay::getExtents(unsigned tensor, Range rows,
                                   Range bytes) const {
  const Buffer &buffer = plan.buffers[tensor];
  int64_t pitch = graph.tensors[tensor].getPitch(buffer.layout);
  Extents extents;
  if (graph.tensors[tensor].isConstant)
    return extents;
  if (buffer.sliceDepth)
    return {{buffer.region,
             {buffer.address,
              buffer.address + buffer.getBytes(graph.tensors[tensor])},
             {tensor}}};
  if (buffer.layout == hw::Layout::NHWC && !buffer.ringRows) {
    bytes = {buffer.address + std::max(rows.begin * pitch, bytes.begin),
             buffer.address + std::min(rows.end * pitch, bytes.end)};
    if (!bytes.empty())
      extents.push_back({buffer.region, bytes, {tensor, -buffer.address}});
    return extents;
  }
  for (int64_t row = rows.begin, count; row < rows.end; row += count) {
    int64_t slot = buffer.ringRows ? row % buffer.ringRows : row;
    count = rows.end - row;
    if (buffer.ringRows)
      count = std::min(count, buffer.ringRows - slot);
    int64_t address = buffer.address + slot * pitch;
    extents.push_back({buffer.region,
                       {address, address + count * pitch},
                       {tensor, row * pitch - address}});
  }
  return extents;
}

std::string Replay::expect(const Extents &extents) const {
  for (auto [region, addresses, content] : extents)
    if (llvm::any_of(memory[region].getValues(addresses.begin, addresses.end),
                     [&](auto &held) { return held != content; }))
      return llvm::formatv("bytes {0} to {1} of region {2} are overwritten "
                           "while they are still needed",
                           addresses.begin, addresses.end - 1, region);
  return {};
}

std::string Replay::stage(unsigned part, Extents &reads) {
  const std::optional<Staging> &staging = plan.schedules[part].staging;
  if (!staging)
    return {};
  Extents own;
  for (int64_t address : staging->addresses)
    own.push_back({staging->region,
                   {address, address + staging->bytes},
                   {graph.tensors.size() + part}});
  if (staging->streamed || !isStaged[part])
    for (const Extent &extent : own)
      memory[extent.region].assign(extent.addresses.begin, extent.addresses.end,
                                   extent.content);
  isStaged[part] = true;
  reads.append(own);
  return expect(own);
}

/// A strided access spans rows that may not have been written yet.
std::string Replay::expectWritten(unsigned tensor, Range rows,
                                  Range bytes) const {
  const std::map<int64_t, int64_t> &ranges = written[tensor];
  for (auto range = ranges.upper_bound(rows.begin);
       range != ranges.end() && range->second < rows.end; ++range)
    if (std::string fault =
            expect(getExtents(tensor,
                              {std::max(rows.begin, range->second),
                               std::min(rows.end, range->first)},
                              bytes));
        !fault.empty())
      return fault;
  return {};
}

void Replay::write(unsigned tensor, Range rows) {
  for (const Extent &extent : getExtents(tensor, rows))
    memory[extent.region].assign(extent.addresses.begin, extent.addresses.end,
                                 extent.content);
  std::map<int64_t, int64_t> &ranges = written[tensor];
  for (auto range = ranges.lower_bound(rows.begin);
       range != ranges.end() && range->second <= rows.end;
       range = ranges.erase(range))
    rows = {std::min(rows.begin, range->second),
            std::max(rows.end, range->first)};
  ranges[rows.end] = rows.begin;
}

std::string Replay::run(const Step &step) {
  const Part &part = graph.parts[step.part];
  if (sliceReader && *sliceReader != step.part)
    return "it comes between the two ops that take turns on slices";
  sliceReader =
      step.handsOnSlices ? std::optional(step.part + 1) : std::nullopt;
  if (std::string fault = stage(step.part, stepReads); !fault.empty())
    return fault;
  for (const Access &input : part.inputs) {
    Range rows = input.getRows(step.rows);
    if (std::string fault = expectWritten(input.tensor, rows, input.bytes);
        !fault.empty())
      return fault;
    const Access *output = part.kernel ? &part.outputs.front() : nullptr;
    bool isApart = output && output->tensor == input.tensor;
    bool isInPlace = part.canOverwrite(input) &&
                     plan.buffers[input.tensor] == plan.buffers[output->tensor];
    bool isAhead =
        part.runsForward &&
        plan.buffers[part.outputs.front().tensor].address + forwardLead <=
            plan.buffers[input.tensor].address;
    if (!isApart && !isInPlace && !isAhead)
      stepReads.append(getExtents(input.tensor, rows, input.bytes));
  }
  for (const Access &output : part.outputs) {
    if (plan.buffers[output.tensor].region == hw::constantRegion)
      return "it runs, so its result needs a buffer in region 1 or 2";
    Range rows = output.getRows(step.rows);
    if (step.handsOnSlices) {
      if (rows.size() > plan.buffers[output.tensor].ringRows)
        return llvm::formatv("the buffer must have {0} rows", rows.size());
      written[output.tensor].clear();
    }
    for (const Extent &extent : getExtents(output.tensor, rows))
      if (llvm::any_of(stepReads,
                       [&](auto &other) { return extent.overlaps(other); }))
        return llvm::formatv(
            "the output at {0} of region {1} overlaps what the op reads",
            extent.addresses.begin, extent.region);
    // Other parts may have filled other columns or channels of these rows.
    if (std::string fault = expectWritten(output.tensor, rows); !fault.empty())
      return fault;
    write(output.tensor, rows);
  }
  if (!step.handsOnSlices)
    stepReads.clear();
  return {};
}

std::optional<PlanFault> cascader::findFault(const Graph &graph,
                                             const Plan &plan) {
  Replay replay(graph, plan);
  for (unsigned part = 0; part < graph.parts.size(); ++part)
    if (std::string fault = replay.check(part); !fault.empty())
      return PlanFault{part, fault};
  for (Run run : plan.cascades)
    for (const Step &step : traceCascade(graph, plan, run))
      if (std::string fault = replay.run(step); !fault.empty())
        return PlanFault{step.part, fault};
  return std::nullopt;
}
