//===- Summary.cpp - What a compilation comes to --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Report/Summary.h"
#include "Estimates.h"
#include "Support/Printable.h"
#include "Timeline.h"
#include "VelaSummary.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

using namespace ethosu;
using llvm::formatv;

/// Converters join the names of all that they fuse. The first says enough.
static std::string abbreviate(llvm::StringRef name) {
  llvm::StringRef first = name.split(';').first;
  return printable(first.str()) + (first.size() < name.size() ? ";..." : "");
}

namespace {
/// What the summary says of one operator.
struct Remark {
  llvm::StringRef kind, name;
  std::string text;
};
} // namespace

/// A longer list would bury the rest of the summary.
constexpr size_t mostLines = 8;

/// Prints a line for operators of one kind that share a text.
static void printAlike(llvm::ArrayRef<Remark> remarks, llvm::raw_ostream &os) {
  const auto &[kind, name, text] = remarks.front();
  os << "  " << printable(kind.str());
  if (remarks.size() > 1)
    os << " x" << remarks.size();
  else if (!name.empty())
    os << " '" << abbreviate(name) << "'";
  os << ": " << printable(text) << '\n';
}

static std::vector<std::vector<Remark>>
groupAlike(llvm::ArrayRef<Remark> remarks) {
  llvm::MapVector<std::pair<llvm::StringRef, llvm::StringRef>,
                  std::vector<Remark>>
      groups;
  for (const Remark &remark : remarks)
    groups[{remark.kind, remark.text}].push_back(remark);
  return {groups.values().begin(), groups.values().end()};
}

static void printCpuOperators(llvm::ArrayRef<CpuOperator> operators,
                              llvm::raw_ostream &os) {
  std::vector<Remark> remarks;
  for (const CpuOperator &op : operators)
    remarks.push_back({op.kind, op.name, op.reason});
  std::vector<std::vector<Remark>> groups = groupAlike(remarks);
  for (const auto &group : llvm::ArrayRef(groups).take_front(mostLines))
    printAlike(group, os);
  if (groups.size() > mostLines)
    os << "  and more, which --show-cpu-operations lists\n";
}

static void printInexactOperators(llvm::ArrayRef<InexactOperator> operators,
                                  llvm::raw_ostream &os) {
  if (!operators.empty())
    os << formatv("Inexact operators = {0}\n", operators.size());
  std::vector<Remark> remarks;
  for (const auto &[kind, name, steps] : operators)
    remarks.push_back(
        {kind, name,
         formatv("off by at most {0} step{1}", steps, steps == 1 ? "" : "s")});
  if (remarks.size() <= mostLines)
    for (const Remark &remark : remarks)
      printAlike(remark, os);
  else
    for (const std::vector<Remark> &group : groupAlike(remarks))
      printAlike(group, os);
}

static void printEdges(llvm::ArrayRef<tfl::Edge> edges, llvm::raw_ostream &os) {
  for (const tfl::Edge &edge : edges) {
    os << formatv("{0,-10} '{1}' {2}",
                  edge.isInput ? "Input:" : "Output:", printable(edge.name),
                  edge.type)
       << llvm::interleaved_array(edge.shape);
    // Nine digits give back the same float32.
    if (edge.scale != 0)
      os << llvm::format(", scale %.9g", edge.scale) << ", zero point "
         << edge.zeroPoint;
    if (edge.bandRows)
      os << formatv(", in {0} bands of {1} rows", edge.numBands, edge.bandRows);
    os << '\n';
  }
  if (llvm::any_of(edges, [](const tfl::Edge &x) { return x.scale != 0; }))
    os << "           real = scale * (integer - zero point)\n";
}

static void printOperators(const Compilation &compilation,
                           llvm::raw_ostream &os) {
  size_t total = compilation.operators.size(),
         onCpu = compilation.cpuOperators.size();
  auto printCount = [&](llvm::StringRef where, size_t count) {
    os << formatv("{0} operators = {1} ({2:P1})\n", where, count,
                  double(count) / std::max<size_t>(total, 1));
  };
  printCount("CPU", onCpu);
  printCpuOperators(compilation.cpuOperators, os);
  printCount("NPU", total - onCpu);
  printInexactOperators(compilation.inexactOperators, os);
}

static void printCosts(const Compilation &compilation,
                       const Estimates &estimates, llvm::raw_ostream &os) {
  const hw::System &system = compilation.system;
  auto printRegion = [&](llvm::StringRef label, unsigned region,
                         int64_t bytes) {
    os << formatv("{0,-10} {1:N} bytes of {2}\n", label, bytes,
                  system.config.ports[system.mode.getPort(region)].name);
  };
  printRegion("Arena:", hw::arenaRegion, compilation.arenaBytes);
  if (compilation.residentBytes)
    os << formatv("{0,-10} {1:N} of those bytes\n",
                  "Resident:", compilation.residentBytes);
  if (compilation.separateStateBytes)
    os << formatv("{0,-10} {1:N} of those bytes\n",
                  "State:", compilation.separateStateBytes);
  if (compilation.separateIoBytes)
    printRegion("In, out:", hw::arenaRegion, compilation.separateIoBytes);
  if (system.mode.hasFastRegion())
    printRegion("Cache:", hw::fastRegion, compilation.fastBytes);
  printRegion("Constants:", hw::constantRegion, compilation.constantBytes);
  printRegion("Commands:", hw::constantRegion, estimates.commandBytes);
  // The CPU's weights are in the file too.
  if (!compilation.cpuOperators.empty())
    printRegion("File:", hw::constantRegion, compilation.modelBytes);

  const sim::Profile &profile = estimates.profile;
  os << formatv("NPU time:  {0:N} cycles, {1:F3} ms (an estimate)",
                profile.cycles, 1e3 * estimates.seconds);
  if (const int64_t *most = llvm::max_element(profile.cyclesByCause); *most)
    os << formatv(
        "; {0}: {1:P0}",
        getLabel(sim::Cause(most - profile.cyclesByCause.begin()), system),
        double(*most) / profile.cycles);
  os << formatv("\nCPU time:  {0:N} instructions (a rough estimate)\n",
                compilation.cpuInstructions);
}

void ethosu::printSummary(const Compilation &compilation,
                          const Estimates &estimates, llvm::raw_ostream &os) {
  printVelaHeader(compilation, estimates, os);
  printOperators(compilation, os << '\n');
  printCosts(compilation, estimates, os);
  if (compilation.hasNewEdges)
    printEdges(compilation.edges, os);
  if (!compilation.firmwareNeeds.empty())
    os << "\nThe firmware must:\n  "
       << llvm::join(compilation.firmwareNeeds, "\n  ") << '\n';
  std::vector<std::string> hints = getHints(compilation, estimates);
  if (!compilation.explanation && !compilation.streams.empty())
    hints.emplace_back(
        "--report FILE.html would show where the SRAM and the time go");
  if (!hints.empty())
    os << "\nTo try next:\n  " << llvm::join(hints, "\n  ") << '\n';
}

llvm::Error ethosu::printSummary(const Compilation &compilation,
                                 llvm::raw_ostream &os) {
  llvm::Expected<Estimates> estimates = Estimates::get(compilation);
  if (estimates)
    printSummary(compilation, *estimates, os);
  return estimates.takeError();
}

void ethosu::printPlacement(const Compilation &compilation,
                            llvm::raw_ostream &os) {
  for (const auto &[kind, name, reason, shape] : compilation.operators)
    os << printable(formatv("   {0}: {1} = {2}{3}", reason ? "CPU" : "NPU",
                            kind, name, reason ? " (" + *reason + ")" : ""))
       << '\n';
  os << '\n';
}

llvm::Error ethosu::printOperatorCycles(const Compilation &compilation,
                                        llvm::raw_ostream &os) {
  llvm::Expected<Timeline> timeline = Timeline::get(compilation);
  if (!timeline)
    return timeline.takeError();
  const char *format = "{0,-24} {1,10}  {2,-20} {3}\n";
  os << formatv(format, "operator", "cycles", "chief cause", "name");
  for (auto [op, activity] :
       llvm::zip_equal(compilation.operators, timeline->operators)) {
    std::string cause =
        activity.cycles ? getLabel(activity.getChiefCause(), compilation.system)
                        : "(fused or free)";
    os << formatv(format, printable(op.kind), activity.cycles,
                  op.cpuReason ? "(on the CPU)" : cause, abbreviate(op.name));
  }
  os << '\n';
  return llvm::Error::success();
}

void ethosu::printFront(const Compilation &compilation, llvm::raw_ostream &os) {
  os << formatv("{0,12} {1,12}\n", "SRAM bytes", "cycles");
  for (auto [bytes, cycles] : compilation.front)
    os << formatv("{0,12} {1,12}\n", bytes, cycles);
}
