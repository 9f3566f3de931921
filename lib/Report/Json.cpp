//===- Json.cpp - All that is known, for programs -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Json.h"
#include "Estimates.h"
#include "Timeline.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace ethosu;
using json::Array;
using json::Object;
using json::Value;

/// A model's names may be any bytes.
static Value toText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static Value toArray(const hw::Shape &shape) {
  return {shape.height, shape.width, shape.depth};
}

static Value toIndex(std::optional<size_t> index) {
  return index ? Value(*index) : Value(nullptr);
}

namespace {
class Writer {
public:
  Writer(const Compilation &compilation, const Estimates &estimates,
         const Timeline *timeline, raw_ostream &os)
      : compilation(compilation), system(compilation.system),
        estimates(estimates), timeline(timeline), out(os, /*IndentSize=*/1) {}

  void write();

private:
  /// Writes a list with each element on one line.
  void writeList(StringRef key, auto &&items, auto describe) {
    out.attributeArray(key, [&] {
      for (const auto &item : items)
        out.rawValue(formatv("{0}", Value(describe(item))).str());
    });
  }
  Object describeCauses(ArrayRef<int64_t> cycles) const;
  Object describe(const Timeline::Activity &activity) const;
  Object describeOperator(size_t index) const;
  Object describeStep(size_t index) const;
  Object describeBuffer(size_t index) const;

  void writeTotals();
  void writeModel();
  void writePlan();

  const Compilation &compilation;
  const hw::System &system;
  const Estimates &estimates;
  const Timeline *timeline;
  json::OStream out;
};
} // namespace

Object Writer::describeCauses(ArrayRef<int64_t> cycles) const {
  Object causes;
  for (auto [cause, count] : enumerate(cycles))
    if (count)
      causes[getName(sim::Cause(cause))] = count;
  return causes;
}

Object Writer::describe(const Timeline::Activity &activity) const {
  return Object{{"start", activity.time.begin},
                {"end", activity.time.end},
                {"cycles", activity.cycles},
                {"cycles_by_cause", describeCauses(activity.cyclesByCause)},
                {"kernel_operations", activity.numOperations},
                {"macs", activity.macs},
                {"command_bytes", activity.commandBytes},
                {"constant_bytes", activity.constantBytes}};
}

Object Writer::describeOperator(size_t index) const {
  const SourceOperator &op = compilation.operators[index];
  Object object = timeline ? describe(timeline->operators[index]) : Object();
  object["kind"] = toText(op.kind);
  object["name"] = toText(op.name);
  object["shape"] = op.shape;
  object["runs_on"] = op.cpuReason ? "CPU" : "NPU";
  if (op.cpuReason)
    object["reason"] = toText(*op.cpuReason);
  return object;
}

Object Writer::describeStep(size_t index) const {
  const Explanation::Step &step = compilation.explanation->steps[index];
  Object object = describe(timeline->steps[index]);
  object["operator"] = toIndex(step.source);
  object["output"] = toIndex(step.outputs.front());
  object["shape"] = toArray(step.shape);
  object["stripe"] = toArray(step.stripe);
  object["block"] = toArray(step.block);
  if (!step.weights.empty())
    object["weights"] = step.weights;
  return object;
}

Object Writer::describeBuffer(size_t index) const {
  const Timeline::Buffer &buffer = timeline->buffers[index];
  Array slices;
  for (auto [bytes, time] : buffer.slices)
    slices.push_back(Array{bytes.begin, bytes.end, time.begin, time.end});
  Object object{{"name", toText(buffer.name)},  {"kind", buffer.kind},
                {"region", buffer.region},      {"address", buffer.bytes.begin},
                {"bytes", buffer.bytes.size()}, {"slices", std::move(slices)}};
  if (const auto &tensors = compilation.explanation->buffers;
      index < tensors.size()) {
    object["rows"] = tensors[index].rows;
    object["height"] = tensors[index].height;
  }
  return object;
}

void Writer::writeTotals() {
  auto getMemory = [&](unsigned region) {
    return getLabel(system.config.ports[system.mode.getPort(region)]);
  };
  out.attribute("target",
                Object{{"accelerator", system.target->getName()},
                       {"system_config", toText(system.config.name)},
                       {"memory_mode", toText(system.mode.name)},
                       {"clock_hz", system.config.clockHz},
                       {"macs_per_cycle", system.target->getNumMacs()},
                       {"ports", Array{getLabel(system.config.ports[0]),
                                       getLabel(system.config.ports[1])}}});
  out.attribute("memory",
                Object{{"sram_bytes", estimates.getSramBytes()},
                       {"arena_bytes", compilation.arenaBytes},
                       {"sram_limit_bytes", system.mode.cacheBytes},
                       {"arena_in", getMemory(hw::arenaRegion)},
                       {"resident_bytes", compilation.residentBytes},
                       {"separate_io_bytes", compilation.separateIoBytes},
                       {"separate_state_bytes", compilation.separateStateBytes},
                       {"fast_bytes", compilation.fastBytes},
                       {"constant_bytes", compilation.constantBytes},
                       {"constants_in", getMemory(hw::constantRegion)},
                       {"command_bytes", estimates.commandBytes},
                       {"model_bytes", compilation.modelBytes}});
  out.attribute("estimate",
                Object{{"cycles", estimates.profile.cycles},
                       {"seconds", estimates.seconds},
                       {"cpu_instructions", compilation.cpuInstructions},
                       {"macs", estimates.macs},
                       {"cycles_by_cause",
                        describeCauses(estimates.profile.cyclesByCause)}});
  writeList("hints", getHints(compilation, estimates), toText);
  writeList("warnings", compilation.warnings, toText);
  writeList("firmware_needs", compilation.firmwareNeeds, toText);
  writeList("front", compilation.front, [&](const auto &plan) {
    return Object{{"sram_bytes", plan.sramBytes},
                  {"cycles", plan.cycles},
                  {"chosen", &plan == getChosenPlan(compilation)}};
  });
}

void Writer::writeModel() {
  for (bool isInput : {true, false})
    writeList(isInput ? "inputs" : "outputs",
              make_filter_range(
                  compilation.edges,
                  [&](const auto &edge) { return edge.isInput == isInput; }),
              [](const tfl::Edge &edge) {
                Object object{{"name", toText(edge.name)},
                              {"type", edge.type},
                              {"shape", edge.shape},
                              {"scale", edge.scale},
                              {"zero_point", edge.zeroPoint}};
                if (edge.bandRows) {
                  object["band_rows"] = edge.bandRows;
                  object["bands"] = edge.numBands;
                }
                return object;
              });
  writeList("operators", seq(compilation.operators.size()),
            [&](size_t index) { return describeOperator(index); });
  writeList("inexact_operators", compilation.inexactOperators,
            [](const InexactOperator &op) {
              return Object{{"kind", toText(op.kind)},
                            {"name", toText(op.name)},
                            {"steps", op.steps}};
            });
}

void Writer::writePlan() {
  std::map<size_t, std::vector<size_t>> cascades;
  for (auto [index, step] : enumerate(compilation.explanation->steps))
    if (step.stream)
      cascades[step.cascade].push_back(index);
  writeList("cascades", make_second_range(cascades), [&](const auto &steps) {
    Array list;
    for (size_t index : steps)
      list.push_back(describeStep(index));
    return list;
  });
  writeList("buffers", seq(timeline->buffers.size()),
            [&](size_t index) { return describeBuffer(index); });
  const Timeline::Peak &peak = timeline->peak;
  out.attributeObject("peak", [&] {
    out.attribute("region", peak.region);
    out.attribute("time", peak.time);
    out.attribute("bytes", peak.bytes);
    writeList("alive", peak.alive, [](auto entry) {
      return Object{{"buffer", entry.first}, {"bytes", entry.second}};
    });
  });
  out.attribute("end", timeline->end);
}

void Writer::write() {
  out.object([&] {
    out.attribute("version", 1);
    out.attribute("model", toText(compilation.name));
    writeTotals();
    writeModel();
    if (timeline)
      writePlan();
  });
}

Error ethosu::printJson(const Compilation &compilation, raw_ostream &os) {
  Expected<Estimates> estimates = Estimates::get(compilation);
  if (!estimates)
    return estimates.takeError();
  std::optional<Timeline> timeline;
  if (compilation.explanation)
    if (Error error = Timeline::get(compilation).moveInto(timeline))
      return error;
  Writer(compilation, *estimates, timeline ? &*timeline : nullptr, os).write();
  os << '\n';
  return Error::success();
}
