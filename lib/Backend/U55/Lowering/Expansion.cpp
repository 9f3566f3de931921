//===- Expansion.cpp - The operations of a plan ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"
#include "TableSlots.h"
#include "llvm/ADT/DenseMap.h"

using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::cascader;

namespace {
class Expander {
public:
  Expander(const Graph &graph, const Plan &plan, const U55Kernels &selected,
           TableFinder findTable)
      : graph(graph), plan(plan), selected(selected), findTable(findTable),
        slots(selected.target.getTableMemory()) {}

  void expand(Run cascade);

  std::vector<Issue> issues;

private:
  void addSlice(const Step &step, Range channels);

  const Graph &graph;
  const Plan &plan;
  const U55Kernels &selected;
  TableFinder findTable;
  TableSlots slots;
  /// The tables of the parts that have begun.
  llvm::DenseMap<unsigned, std::optional<hw::Span>> tables;
  /// The slices that the current cascade has streamed.
  size_t numStreamed = 0;
};
} // namespace

void Expander::addSlice(const Step &step, Range channels) {
  const Schedule &schedule = plan.schedules[step.part];
  hw::Box box{{step.rows.begin, 0, channels.begin},
              {step.rows.size(), schedule.stripe.width, channels.size()}};
  const Part &part = graph.parts[step.part];
  Issue &issue = issues.emplace_back(Issue{
      step.part, channels,
      selected.getOperation(part.kernel->id,
                            locateOperands(graph, part, box, plan.buffers))});
  issue.operation.block = schedule.block;
  issue.operation.traversal = schedule.traversal;

  auto [entry, isFirst] = tables.try_emplace(step.part);
  if (isFirst)
    entry->second = findTable(step.part);
  if (entry->second)
    issue.tableLoad = slots.use(*entry->second, issue.operation);
  else
    slots.skip();

  if (const std::optional<Staging> &staging = schedule.staging) {
    size_t turn = staging->streamed ? numStreamed++ : 0;
    issue.staged = {staging->region,
                    staging->addresses[turn % staging->addresses.size()],
                    staging->bytes};
    issue.copiesWeights = staging->streamed || isFirst;
  }
}

void Expander::expand(Run cascade) {
  numStreamed = 0;
  std::vector<Step> steps = traceCascade(graph, plan, cascade);
  for (llvm::ArrayRef<Step> rest = steps; !rest.empty();) {
    llvm::ArrayRef<Step> together =
        rest.take_front(1 + rest.front().handsOnSlices);
    rest = rest.drop_front(together.size());
    int64_t depth = graph.parts[together.front().part].getShape().depth;
    int64_t slice = plan.schedules[together.front().part].stripe.depth;
    for (int64_t first = 0; first < depth; first += slice)
      for (const Step &step : together)
        addSlice(step, {first, std::min(first + slice, depth)});
  }
}

std::vector<Issue> u55::expand(const Graph &graph, const Plan &plan,
                               Range parts, const U55Kernels &selected,
                               TableFinder findTable) {
  Expander expander(graph, plan, selected, findTable);
  for (auto cascade = std::ranges::lower_bound(plan.cascades, parts.begin, {},
                                               &Run::begin);
       cascade != plan.cascades.end() && cascade->end <= parts.end; ++cascade)
    if (graph.parts[cascade->begin].kernel)
      expander.expand(*cascade);
  return std::move(expander.issues);
}
