//===- Summary.cpp - What a compilation comes to --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Report/Summary.h"
#include "EthosU/Simulator/Profile.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

#include <set>

using namespace ethosu;
using llvm::formatv;

/// Operators of one kind that share a reason take one line.
static void printCpuOperators(llvm::ArrayRef<CpuOperator> operators,
                              llvm::raw_ostream &os) {
  llvm::MapVector<std::pair<llvm::StringRef, llvm::StringRef>,
                  std::vector<llvm::StringRef>>
      groups;
  for (const CpuOperator &op : operators)
    groups[{op.kind, op.reason}].push_back(op.name);
  for (const auto &[key, names] : groups) {
    os << "  " << key.first;
    if (names.size() > 1)
      os << " x" << names.size();
    else if (!names.front().empty())
      os << " '" << names.front() << "'";
    os << ": " << key.second << '\n';
  }
}

static void printInexactOperators(llvm::ArrayRef<InexactOperator> operators,
                                  llvm::raw_ostream &os) {
  if (!operators.empty())
    os << formatv("Inexact operators = {0}\n", operators.size());
  for (const auto &[kind, name, steps] : operators)
    os << formatv("  {0}{1}: off by at most {2} step{3}\n", kind,
                  name.empty() ? "" : " '" + name + "'", steps,
                  steps == 1 ? "" : "s");
}

static void printEdges(llvm::ArrayRef<tfl::Edge> edges, llvm::raw_ostream &os) {
  for (const tfl::Edge &edge : edges) {
    os << formatv("{0,-10} '{1}' {2}",
                  edge.isInput ? "Input:" : "Output:", edge.name, edge.type)
       << llvm::interleaved_array(edge.shape);
    // Nine digits give back the same float32.
    if (edge.scale != 0)
      os << llvm::format(", scale %.9g", edge.scale) << ", zero point "
         << edge.zeroPoint;
    os << '\n';
  }
  if (llvm::any_of(edges, [](const tfl::Edge &x) { return x.scale != 0; }))
    os << "           real = scale * (integer - zero point)\n";
}

static void suggestIoType(llvm::ArrayRef<tfl::Edge> edges,
                          llvm::raw_ostream &os) {
  std::set<llvm::StringRef> types;
  for (const tfl::Edge &edge : edges)
    if (!edge.quantizableTo.empty())
      types.insert(edge.quantizableTo);
  if (!types.empty())
    os << formatv("Hint:      --io-type {0} would drop the float conversions "
                  "at the model's edges\n",
                  llvm::join(types, ","));
}

llvm::Error ethosu::printSummary(const Compilation &compilation,
                                 llvm::raw_ostream &os) {
  const hw::System &system = compilation.system;
  int64_t commandBytes = 0, cycles = 0;
  for (llvm::ArrayRef<uint32_t> words : compilation.streams) {
    llvm::Expected<hw::DecodedStream> stream =
        system.target->decodeCommands(words);
    if (!stream)
      return stream.takeError();
    llvm::Expected<sim::Profile> profile = sim::profile(*stream, system);
    if (!profile)
      return profile.takeError();
    commandBytes += words.size() * sizeof(uint32_t);
    cycles += profile->cycles;
  }

  os << formatv("Target:    {0}, {1}, {2}\n", system.target->getName(),
                system.config.name, system.mode.name);
  os << formatv("NPU operators = {0}\nCPU operators = {1}\n",
                compilation.streams.size(), compilation.cpuOperators.size());
  printCpuOperators(compilation.cpuOperators, os);
  printInexactOperators(compilation.inexactOperators, os);
  auto printRegion = [&](llvm::StringRef label, unsigned region,
                         int64_t bytes) {
    os << formatv("{0,-10} {1:N} bytes of {2}\n", label, bytes,
                  system.config.ports[system.mode.getPort(region)].name);
  };
  printRegion("Arena:", hw::arenaRegion, compilation.arenaBytes);
  if (system.mode.hasFastRegion())
    printRegion("Cache:", hw::fastRegion, compilation.fastBytes);
  printRegion("Constants:", hw::constantRegion, compilation.constantBytes);
  printRegion("Commands:", hw::constantRegion, commandBytes);
  os << formatv(
      "NPU time:  {0:N} cycles, {1:F3} ms at {2:F0} MHz (an estimate)\n",
      cycles, cycles / system.config.clockHz * 1e3,
      system.config.clockHz / 1e6);
  if (compilation.hasNewEdges)
    printEdges(compilation.edges, os);
  suggestIoType(compilation.edges, os);
  return llvm::Error::success();
}

void ethosu::printFront(const Compilation &compilation, llvm::raw_ostream &os) {
  os << formatv("{0,12} {1,12}\n", "SRAM bytes", "cycles");
  for (auto [bytes, cycles] : compilation.front)
    os << formatv("{0,12} {1,12}\n", bytes, cycles);
}
