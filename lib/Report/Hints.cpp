//===- Hints.cpp - What to try next ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimates.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace ethosu;

using Hints = std::vector<std::string>;

static void suggestPlacement(const Compilation &compilation, Hints &hints) {
  std::set<StringRef> types;
  for (const tfl::Edge &edge : compilation.edges)
    if (!edge.quantizableTo.empty())
      types.insert(edge.quantizableTo);
  if (!types.empty())
    hints.push_back(formatv("--io-type {0} would drop the float conversions at "
                            "the model's edges",
                            join(types, ",")));
  if (size_t count =
          count_if(compilation.cpuOperators,
                   [](const CpuOperator &op) { return op.hasInexactLowering; }))
    hints.push_back(formatv("--allow-inexact would place {0} more operator{1}, "
                            "and say how far off each may be",
                            count, count == 1 ? "" : "s"));
}

static void suggestPlans(const Compilation &compilation, Hints &hints) {
  const auto &[chosen, smallest, cheap, faster] = compilation.alternatives;
  if (chosen.cycles == 0)
    return;
  auto getSaving = [&](const Compilation::Tradeoff &plan) {
    return 1 - double(plan.sramBytes) / std::max<int64_t>(chosen.sramBytes, 1);
  };
  auto getDelay = [&](const Compilation::Tradeoff &plan) {
    return double(plan.cycles) / chosen.cycles - 1;
  };
  constexpr double noticeableSaving = 0.05, noticeableGain = 0.01;
  if (-getDelay(faster) >= noticeableGain)
    hints.push_back(formatv("--optimise Performance --arena-cache-size {0} "
                            "would take {1:P0} less time",
                            faster.sramBytes, -getDelay(faster)));
  if (chosen.sramBytes == 0)
    return;

  auto suggestSmaller = [&](const Twine &flag, const auto &plan) {
    hints.push_back(formatv(
        "{0} would save {1:P0} of the SRAM, and take about {2:P0} longer",
        flag.str(), getSaving(plan), std::max(getDelay(plan), 0.0)));
  };
  if (getSaving(cheap) >= noticeableSaving)
    suggestSmaller("--arena-cache-size " + Twine(cheap.sramBytes), cheap);
  // With a fast region, the least SRAM is none at all.
  if (smallest.sramBytes > 0 &&
      getSaving(smallest) >= std::max(getSaving(cheap), 0.0) + noticeableSaving)
    suggestSmaller("--optimise Smallest", smallest);
}

static void suggestMode(const Compilation &compilation,
                        const Estimates &estimates, Hints &hints) {
  const hw::System &system = compilation.system;
  int64_t waiting = 0;
  for (sim::Cause cause :
       {sim::Cause::Port1, sim::Cause::Dma, sim::Cause::CommandFetch})
    waiting += estimates.profile.cyclesByCause[unsigned(cause)];
  int64_t bytes = compilation.constantBytes + estimates.commandBytes +
                  compilation.arenaBytes;
  // Few chips with these NPUs have more.
  constexpr int64_t plausibleSram = 4 << 20;
  if (system.mode.constantPort == 1 && system.config.ports[0].name == "Sram" &&
      system.config.ports[1].name != "Sram" && bytes <= plausibleSram &&
      3 * waiting > estimates.profile.cycles)
    hints.push_back(
        formatv("--memory-mode Sram_Only (about {0:N} KiB){1} could "
                "spare up to the {2:P0} spent waiting for {3}",
                divideCeil(bytes, 1024),
                system.mode.hasFastRegion() || compilation.separateIoBytes ||
                        compilation.residentBytes
                    ? ""
                    : ", or --resident-size for a part,",
                double(waiting) / estimates.profile.cycles,
                getLabel(system.config.ports[1])));
}

Hints ethosu::getHints(const Compilation &compilation,
                       const Estimates &estimates) {
  Hints hints;
  suggestPlacement(compilation, hints);
  suggestPlans(compilation, hints);
  suggestMode(compilation, estimates, hints);
  return hints;
}
