//===- Expansion.cpp - The operations of a plan ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"
#include "Backend.h"
#include "TableSlots.h"
#include "llvm/ADT/DenseMap.h"

using namespace ethosu;
using namespace ethosu::cascader;

namespace {
class Expander {
public:
  Expander(const Graph &graph, const Plan &plan, const KernelSelector &selector,
           TablePlacer placeTable)
      : graph(graph), plan(plan), selector(selector), placeTable(placeTable),
        slots(selector.backend.getLimits().tables) {}

  void expand(Run cascade);

  std::vector<Issue> issues;

private:
  void addSlice(const Step &step, Range channels);
  void addBands(const Step &step);

  const Graph &graph;
  const Plan &plan;
  const KernelSelector &selector;
  TablePlacer placeTable;
  TableSlots slots;
  /// The tables of the parts that have begun.
  llvm::DenseMap<unsigned, llvm::SmallVector<hw::Span, 1>> tables;
  /// The slices that the current cascade has streamed.
  size_t numStreamed = 0;
  /// The number of the current program, and its parts that have copied a band.
  unsigned program = 0;
  llvm::SmallVector<unsigned, 2> bandParts;
};
} // namespace

void Expander::addSlice(const Step &step, Range channels) {
  const Schedule &schedule = plan.schedules[step.part];
  const Part &part = graph.parts[step.part];
  Issue issue{{part.kernel->id, schedule.configuration}, step.part, channels};
  issue.step = program;

  auto [entry, isFirst] = tables.try_emplace(step.part);
  if (isFirst)
    entry->second =
        llvm::map_to_vector<1>(selector.getTables(issue.kernel), placeTable);
  for (const hw::Span &table : entry->second) {
    auto [place, isNew] = slots.use(table);
    issue.tables.push_back(place);
    if (isNew)
      issue.tableLoads.push_back({table, place});
  }
  if (issue.tables.empty())
    slots.skip();

  if (const std::optional<Staging> &staging = schedule.staging) {
    size_t turn = staging->streamed ? numStreamed++ : 0;
    issue.staged = {staging->region,
                    staging->addresses[turn % staging->addresses.size()],
                    staging->bytes};
    issue.copiesWeights = staging->streamed || isFirst;
    issue.stagesScalesOnly = staging->scalesOnly;
  }

  auto locate = [&](int64_t first, int64_t count) {
    return locateOperands(graph, part,
                          {{first, 0, channels.begin},
                           {count, schedule.stripe.width, channels.size()}},
                          plan.buffers);
  };
  for (int64_t row = step.rows.begin; row < step.rows.end;) {
    issue.operands = locate(row, step.rows.end - row);
    int64_t count = selector.countRowsAtOnce(issue.kernel, issue.operands);
    if (row + count < step.rows.end)
      issue.operands = locate(row, count);
    issues.push_back(issue);
    issue.copiesWeights = false;
    issue.tableLoads.clear();
    row += count;
  }
}

/// A program ends where a band would be used for the second time.
void Expander::addBands(const Step &step) {
  const Part &part = graph.parts[step.part];
  for (int64_t row = step.rows.begin; row < step.rows.end;
       row += part.bandRows) {
    if (llvm::is_contained(bandParts, step.part)) {
      ++program;
      bandParts.clear();
      // The driver may reset the NPU, or switch it off, between two programs.
      slots = TableSlots(selector.backend.getLimits().tables);
    }
    bandParts.push_back(step.part);
    addSlice({step.part, {row, std::min(row + part.bandRows, step.rows.end)}},
             {0, part.getShape().depth});
  }
}

void Expander::expand(Run cascade) {
  numStreamed = 0;
  std::vector<Step> steps = traceCascade(graph, plan, cascade);
  for (llvm::ArrayRef<Step> rest = steps; !rest.empty();) {
    llvm::ArrayRef<Step> together =
        rest.take_front(1 + rest.front().handsOnSlices);
    rest = rest.drop_front(together.size());
    if (graph.parts[together.front().part].bandRows) {
      addBands(together.front());
      continue;
    }
    int64_t depth = graph.parts[together.front().part].getShape().depth;
    int64_t slice = plan.schedules[together.front().part].stripe.depth;
    for (int64_t first = 0; first < depth; first += slice)
      for (const Step &step : together)
        addSlice(step, {first, std::min(first + slice, depth)});
  }
}

std::vector<Issue> ethosu::expand(const Graph &graph, const Plan &plan,
                                  Range parts, const KernelSelector &selector,
                                  TablePlacer placeTable) {
  Expander expander(graph, plan, selector, placeTable);
  for (auto cascade = std::ranges::lower_bound(plan.cascades, parts.begin, {},
                                               &Run::begin);
       cascade != plan.cascades.end() && cascade->end <= parts.end; ++cascade)
    if (graph.parts[cascade->begin].kernel)
      expander.expand(*cascade);
  return std::move(expander.issues);
}
