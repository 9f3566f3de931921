//===- StripeOrder.cpp - The order of the stripes in a cascade ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

namespace {
class Tracer {
public:
  Tracer(const Graph &graph, Run run, llvm::ArrayRef<Striping> stripings);
  std::vector<Step> trace() &&;

private:
  /// Rows are counted in the order in which they are computed.
  struct Progress {
    int64_t done = 0, total = 0, height = 0, granule = 1;
  };

  Progress &getProgress(unsigned part) { return progress[part - run.begin]; }
  bool isSink(unsigned part) const;
  void runUntil(unsigned part, int64_t rows);
  void runStripe(unsigned part, int64_t limit);
  void pull(unsigned reader, const Access &input, Range rows);
  void finishRowsBefore(unsigned part);

  const Graph &graph;
  Run run;
  llvm::ArrayRef<Striping> stripings;
  std::vector<Progress> progress;
  /// The parts of the run that touch each tensor.
  llvm::SmallDenseMap<unsigned, llvm::SmallVector<unsigned, 2>> writers,
      readers;
  std::vector<Step> steps;
};
} // namespace

Tracer::Tracer(const Graph &graph, Run run, llvm::ArrayRef<Striping> stripings)
    : graph(graph), run(run), stripings(stripings) {
  for (unsigned index = run.begin; index < run.end; ++index) {
    const Part &part = graph.parts[index];
    int64_t granule = part.getGranule();
    int64_t height =
        llvm::alignTo(stripings[index - run.begin].height, granule);
    progress.push_back({0, part.getShape().height, height, granule});
    for (const Access &output : part.outputs)
      writers[output.tensor].push_back(index);
    for (const Access &input : part.inputs)
      readers[input.tensor].push_back(index);
  }
}

/// Whether `part` must run to its end, rather than as far as its readers pull.
bool Tracer::isSink(unsigned part) const {
  const Part &own = graph.parts[part];
  if (!own.kernel)
    return true;
  unsigned tensor = own.outputs.front().tensor;
  auto found = readers.find(tensor);
  return graph.tensors[tensor].lifetime.end > run.end ||
         found == readers.end() || found->second.back() <= part;
}

/// Runs the producers of `input` as far as `rows` of `reader` need.
void Tracer::pull(unsigned reader, const Access &input, Range rows) {
  Range needed = input.getRows(rows);
  if (auto found = writers.find(input.tensor); found != writers.end()) {
    for (unsigned writer : found->second) {
      if (writer >= reader)
        break;
      runUntil(writer, graph.parts[writer].outputs.front().countRowsToReach(
                           needed, run.bottomUp));
    }
  }
  // A part that overwrites its input must let the other readers finish.
  if (llvm::any_of(graph.parts[reader].outputs, [&](const Access &output) {
        return graph.tensors[output.tensor].owner ==
               graph.tensors[input.tensor].owner;
      }))
    for (unsigned other : readers.find(input.tensor)->second)
      if (other < reader)
        runUntil(other, getProgress(other).total);
}

/// Finishes the parts that write earlier rows of the same tensor. The live rows
/// of a tensor count as one range, which is shortest if it grows from one end.
void Tracer::finishRowsBefore(unsigned part) {
  auto getRows = [&](unsigned writer) {
    const Part &own = graph.parts[writer];
    return own.outputs.front().getRows({0, own.getShape().height});
  };
  if (!graph.parts[part].kernel)
    return;
  Range rows = getRows(part);
  for (unsigned other :
       writers.find(graph.parts[part].outputs.front().tensor)->second) {
    if (other >= part)
      break;
    if (run.bottomUp ? getRows(other).begin >= rows.end
                     : getRows(other).end <= rows.begin)
      runUntil(other, getProgress(other).total);
  }
}

void Tracer::runStripe(unsigned part, int64_t limit) {
  Progress &own = getProgress(part);
  if (own.done == 0)
    finishRowsBefore(part);
  int64_t next = std::min(own.done + own.height, limit);
  Range rows = run.bottomUp ? Range{own.total - next, own.total - own.done}
                            : Range{own.done, next};
  // Slices go to the first input. Their producer takes turns with this part, so
  // nothing may come between the two.
  llvm::ArrayRef<Access> inputs = graph.parts[part].inputs;
  bool takesSlices =
      part > run.begin && stripings[part - 1 - run.begin].handsOnSlices;
  for (const Access &input : inputs.drop_front(takesSlices))
    pull(part, input, rows);
  if (takesSlices) {
    Range needed = inputs.front().getRows(rows);
    for (const Access &source : graph.parts[part - 1].inputs)
      pull(part - 1, source, needed);
    steps.push_back({part - 1, needed, /*handsOnSlices=*/true});
  }
  steps.push_back({part, rows});
  own.done = next;
}

void Tracer::runUntil(unsigned part, int64_t rows) {
  Progress &own = getProgress(part);
  if (rows <= own.done)
    return;
  // Its rows are computed only for its reader, so that has to finish.
  if (stripings[part - run.begin].handsOnSlices)
    return runUntil(part + 1, getProgress(part + 1).total);
  int64_t limit =
      std::min<int64_t>(llvm::alignTo(rows, own.granule), own.total);
  while (own.done < limit)
    runStripe(part, limit);
}

std::vector<Step> Tracer::trace() && {
  llvm::SmallVector<unsigned> sinks;
  for (unsigned part = run.begin; part < run.end; ++part)
    if (isSink(part))
      sinks.push_back(part);
  while (true) {
    // The sink with the least done / total goes next.
    unsigned next = *llvm::min_element(sinks, [&](unsigned a, unsigned b) {
      return getProgress(a).done * getProgress(b).total <
             getProgress(b).done * getProgress(a).total;
    });
    const Progress &own = getProgress(next);
    if (own.done == own.total)
      break;
    runStripe(next, own.total);
  }
  // A camera delivers even the rows that nothing reads.
  for (unsigned part = run.begin; part < run.end; ++part)
    if (graph.parts[part].bandRows)
      runUntil(part, getProgress(part).total);
  return std::move(steps);
}

std::vector<Step> cascader::traceCascade(const Graph &graph, Run run,
                                         llvm::ArrayRef<Striping> stripings) {
  return Tracer(graph, run, stripings).trace();
}

std::vector<Step> cascader::traceCascade(const Graph &graph, const Plan &plan,
                                         Run run) {
  llvm::SmallVector<Striping> stripings;
  for (int64_t part = run.begin; part < run.end; ++part)
    stripings.push_back(
        {plan.schedules[part].stripe.height,
         part + 1 < run.end &&
             plan.buffers[graph.parts[part].outputs.front().tensor].sliceDepth >
                 0});
  return traceCascade(graph, run, stripings);
}
