//===- VelaSummary.cpp - Figures in Vela's words --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VelaSummary.h"
#include "Backend/Common/Model/Limits.h"
#include "Support/Printable.h"
#include "Timeline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace ethosu;

constexpr double kibi = 1024, mebi = kibi * kibi, gibi = mebi * kibi;

/// As in `Ethos_U55_128`.
static std::string getAcceleratorName(const hw::Target &target) {
  std::string name =
      (target.getProduct() + "-" + target.getName().rsplit('-').second).str();
  std::ranges::replace(name, '-', '_');
  return name;
}

static void printRow(const Twine &label, const std::string &value,
                     StringRef unit, raw_ostream &os) {
  constexpr int64_t width = 52;
  std::string text = label.str();
  text.append(
      std::max<int64_t>(width - std::ssize(text) - std::ssize(value), 0) + 1,
      ' ');
  os << text << printable(value) << (unit.empty() ? "" : " ") << unit << '\n';
}

static std::string twoPlaces(double value) { return formatv("{0:F2}", value); }

void ethosu::printVelaHeader(const Compilation &compilation,
                             const Estimates &estimates, raw_ostream &os) {
  const hw::System &system = compilation.system;
  os << "Network summary for " << printable(compilation.name) << '\n';
  printRow("Accelerator configuration", getAcceleratorName(*system.target), "",
           os);
  printRow("System configuration", system.config.name, "", os);
  printRow("Memory mode", system.mode.name, "", os);
  printRow("Accelerator clock", itostr(system.config.clockHz / 1e6), "MHz", os);
  for (const MemoryUse &use : estimates.memories)
    if (use.usedBytes || &use == &estimates.memories.front())
      printRow("Total " + use.label + " used", twoPlaces(use.usedBytes / kibi),
               "KiB", os);
  printRow("Neural network macs", itostr(estimates.macs), "MACs/batch", os);
}

static int64_t getFeatureReads(const MemoryUse &use) {
  return std::max<int64_t>(
      use.readBytes - use.weightReadBytes - use.commandReadBytes, 0);
}

static int64_t getFeatureWrites(const MemoryUse &use) {
  return std::max<int64_t>(use.writtenBytes - use.weightWrittenBytes, 0);
}

static double getRate(const Estimates &estimates) {
  return estimates.seconds > 0 ? 1 / estimates.seconds : 0;
}

static double getTops(const Estimates &estimates) {
  return 2e-12 * estimates.macs * getRate(estimates);
}

void ethosu::printVelaCycles(const Estimates &estimates, raw_ostream &os) {
  for (const MemoryUse &use : estimates.memories) {
    int64_t total = use.readBytes + use.writtenBytes;
    if (total == 0)
      continue;
    printRow("Design peak " + use.label + " bandwidth",
             twoPlaces(use.bytesPerSecond / gibi), "GB/s", os);
    printRow("Average " + use.label + " bandwidth",
             twoPlaces(total * getRate(estimates) / gibi), "GB/s", os);
    for (auto [what, bytes] :
         {std::pair("Input   ", getFeatureReads(use)),
          {"Weight  ", use.weightReadBytes + use.weightWrittenBytes},
          {"Output  ", getFeatureWrites(use)},
          {"Total   ", total}})
      printRow(what + use.label + " bandwidth", twoPlaces(bytes / mebi),
               "MB/batch", os);
    printRow(formatv("{0,-33} per input",
                     ("Total   " + use.label + " bandwidth").str()),
             twoPlaces(total / mebi), "MB/inference (batch size 1)", os);
  }
  printRow("Network Tops/s", twoPlaces(getTops(estimates)), "Tops/s", os);
  printRow("NPU cycles", itostr(estimates.computeCycles), "cycles/batch", os);
  for (const MemoryUse &use : estimates.memories)
    printRow(use.label + " Access cycles", itostr(use.busyCycles),
             "cycles/batch", os);
  printRow("Total cycles", itostr(estimates.profile.cycles), "cycles/batch",
           os);
  printRow("Batch Inference time", twoPlaces(1e3 * estimates.seconds),
           "ms, " + twoPlaces(getRate(estimates)) +
               " inferences/s (batch size 1)",
           os);
}

namespace {
class Table {
public:
  void add(const Twine &column, StringRef text) {
    columns.push_back(column.str());
    // A spreadsheet takes these for the start of a formula, unless an
    // apostrophe comes first.
    bool looksLikeFormula = text.ltrim().find_first_of("=+-@") == 0;
    std::string cell = (looksLikeFormula ? "'" : "") + text.str();
    if (text.find_first_of(",\"\r\n") == StringRef::npos)
      values.push_back(cell);
    else
      values.push_back('"' + join(split(cell, '"'), "\"\"") + '"');
  }
  void add(const Twine &column, int64_t value) { add(column, itostr(value)); }
  void add(const Twine &column, double value) {
    std::string text = formatv("{0}", format("%.15g", value));
    add(column, all_of(text, isDigit) ? text + ".0" : text);
  }
  void printColumns(raw_ostream &os) const {
    os << join(columns, ",") << "\r\n";
  }
  void printValues(raw_ostream &os) const { os << join(values, ",") << "\r\n"; }

private:
  std::vector<std::string> columns, values;
};
} // namespace

void ethosu::printVelaCsv(const Compilation &compilation,
                          const Estimates &estimates, raw_ostream &os) {
  const hw::System &system = compilation.system;
  const auto &memories = estimates.memories;
  Table table;
  table.add("experiment", "default");
  table.add("network", compilation.name);
  table.add("accelerator_configuration", getAcceleratorName(*system.target));
  table.add("system_config", system.config.name);
  table.add("memory_mode", system.mode.name);
  table.add("core_clock", system.config.clockHz);
  table.add("arena_cache_size", system.mode.cacheBytes.value_or(
                                    system.target->getLimits().regionBytes) /
                                    kibi);
  for (const MemoryUse &use : memories)
    table.add(use.key + "_bandwidth", use.bytesPerSecond / gibi);
  table.add("weights_storage_area", memories[estimates.constantMemory].label);
  table.add("feature_map_storage_area", memories[estimates.arenaMemory].label);
  table.add("inferences_per_second", getRate(estimates));
  table.add("batch_size", "1");
  table.add("inference_time", estimates.seconds);
  table.add("passes_before_fusing", std::ssize(compilation.operators));
  table.add("passes_after_fusing", estimates.numOperations);
  for (const MemoryUse &use : memories)
    table.add(use.key + "_memory_used", use.usedBytes / kibi);
  table.add("total_original_weights", compilation.sourceWeightBytes);
  table.add("total_npu_encoded_weights", compilation.constantBytes);
  for (const MemoryUse &use : memories) {
    table.add(use.key + "_feature_map_read_bytes", getFeatureReads(use));
    table.add(use.key + "_feature_map_write_bytes", getFeatureWrites(use));
    table.add(use.key + "_weight_read_bytes", use.weightReadBytes);
    table.add(use.key + "_weight_write_bytes", use.weightWrittenBytes);
    table.add(use.key + "_total_bytes", use.readBytes + use.writtenBytes);
  }
  table.add("nn_macs", estimates.macs);
  table.add("nn_tops", getTops(estimates));
  table.add("cycles_npu", estimates.computeCycles);
  for (const MemoryUse &use : memories)
    table.add("cycles_" + use.key + "_access", use.busyCycles);
  table.add("cycles_total", estimates.profile.cycles);
  table.printColumns(os);
  table.printValues(os);
}

static double getPercent(int64_t part, int64_t whole) {
  return whole ? 100.0 * part / whole : 0;
}

static Table describeLayer(const SourceOperator &op,
                           const Timeline::Activity &activity,
                           const Timeline &timeline, const hw::System &system,
                           const Estimates &estimates) {
  Table table;
  table.add("Original Operator", op.kind);
  table.add("NNG Operator", op.kind);
  table.add("Target", op.cpuReason ? "CPU" : "NPU");
  int64_t bytes = timeline.getMostBytes(activity.time);
  table.add("Staging Usage", bytes);
  table.add("Peak% (Staging)", getPercent(bytes, timeline.peak.bytes));
  table.add("Op Cycles", activity.cycles);
  table.add("Network% (cycles)",
            getPercent(activity.cycles, estimates.profile.cycles));
  table.add("NPU", activity.computeCycles);
  constexpr StringRef columns[] = {"SRAM AC", "DRAM AC", "OnFlash AC",
                                   "OffFlash AC"};
  for (auto [column, use] : zip_equal(columns, estimates.memories)) {
    int64_t cycles = 0;
    for (auto [memory, own] :
         zip_equal(system.config.ports, activity.portCycles))
      if (getLabel(memory) == use.label)
        cycles += own;
    table.add(column, cycles);
  }
  table.add("MAC Count", activity.macs);
  table.add("Network% (MAC)", getPercent(activity.macs, estimates.macs));
  table.add(
      "Util% (MAC)",
      getPercent(activity.macs, activity.cycles * system.target->getNumMacs()));
  table.add("Name", op.name);
  return table;
}

Error ethosu::printVelaLayerCsv(const Compilation &compilation,
                                const Estimates &estimates, raw_ostream &os) {
  Expected<Timeline> timeline = Timeline::get(compilation);
  if (!timeline)
    return timeline.takeError();
  describeLayer({}, {}, *timeline, compilation.system, estimates)
      .printColumns(os);
  for (auto [op, activity] :
       zip_equal(compilation.operators, timeline->operators))
    describeLayer(op, activity, *timeline, compilation.system, estimates)
        .printValues(os);
  return Error::success();
}
