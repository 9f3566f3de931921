//===- Expansion.cpp - The operations of a plan ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Cascader/Expansion.h"
#include "TableSlots.h"
#include "llvm/ADT/DenseMap.h"

using namespace ethosu;
using namespace ethosu::cascader;

namespace {
class Expander {
public:
  Expander(const Graph &graph, const Plan &plan, const hw::Target &target,
           TableFinder findTable)
      : graph(graph), plan(plan), findTable(findTable),
        slots(target.getTableMemory()) {}

  void expand(Run cascade);

  std::vector<Kernel> kernels;

private:
  void addSlice(const Step &step, Range channels);

  const Graph &graph;
  const Plan &plan;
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
  Kernel &kernel = kernels.emplace_back(
      Kernel{step.part, channels,
             getOperation(graph, graph.parts[step.part], box, plan.buffers)});
  kernel.operation.block = schedule.block;
  kernel.operation.traversal = schedule.traversal;

  auto [entry, isFirst] = tables.try_emplace(step.part);
  if (isFirst)
    entry->second = findTable(step.part);
  if (entry->second)
    kernel.tableLoad = slots.use(*entry->second, kernel.operation);
  else
    slots.skip();

  if (const std::optional<Staging> &staging = schedule.staging) {
    size_t turn = staging->streamed ? numStreamed++ : 0;
    kernel.staged = {staging->region,
                     staging->addresses[turn % staging->addresses.size()],
                     staging->bytes};
    kernel.copiesWeights = staging->streamed || isFirst;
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

std::vector<Kernel> cascader::expand(const Graph &graph, const Plan &plan,
                                     Range parts, const hw::Target &target,
                                     TableFinder findTable) {
  Expander expander(graph, plan, target, findTable);
  for (auto cascade = std::ranges::lower_bound(plan.cascades, parts.begin, {},
                                               &Run::begin);
       cascade != plan.cascades.end() && cascade->end <= parts.end; ++cascade)
    if (graph.parts[cascade->begin].operation)
      expander.expand(*cascade);
  return std::move(expander.kernels);
}
