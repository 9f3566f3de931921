//===- Forms.cpp - The forms of a module's networks -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms.h"
#include "Cascader/ArenaSearch.h"
#include "Dialect/EthosU/Annotations.h"
#include "Support/ErrorKind.h"
#include "Support/Limits.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

static bool hasLeanForm(const Network &network) {
  return llvm::any_of(network.calls, [](const Network::Call &call) {
    return call.callee->hasAttr(leanFormAttrName);
  });
}

unsigned Forms::count(size_t index) const {
  unsigned count = 1;
  while (hasLeanForm(networks[count - 1][index]))
    ++count;
  return count;
}

LogicalResult Forms::readForms(int64_t hostAlignment) {
  do {
    FailureOr<std::vector<Network>> found =
        Network::getAll(module, backend, *selector, networks.size());
    if (failed(found))
      return failure();
    for (Network &network : networks.emplace_back(std::move(*found)))
      network.graph.hostAlignment = hostAlignment;
  } while (llvm::any_of(networks.back(), hasLeanForm));
  return success();
}

/// Bands are pointless unless some form can do without the whole input.
LogicalResult Forms::checkBands() const {
  if (networks.front().empty() ||
      llvm::any_of(networks, [](const std::vector<Network> &form) {
        return !form.front().graph.findWholeReader();
      }))
    return success();
  const Network &network = networks.front().front();
  InFlightDiagnostic error =
      emitError(module->getLoc(), "--stream-input cannot help, since the model "
                                  "needs its whole input at once");
  error.attachNote(network.ops[*network.graph.findWholeReader()]->getLoc())
      << "that is for";
  setErrorKind(error, ErrorKind::NeedsWholeInput);
  return error;
}

/// Such a plan's commands would take gigabytes to make, only to be refused.
static bool hasTooManyStripes(const Graph &graph, const Plan &plan) {
  return plan.countStripes(graph) > limits::stripes;
}

LogicalResult Forms::search(int64_t hostAlignment) {
  if (failed(readForms(hostAlignment)) || failed(checkBands()))
    return failure();
  for (size_t index = 0; index < networks.front().size(); ++index) {
    std::vector<Point> &front = fronts.emplace_back();
    for (unsigned form = 0; form < count(index); ++form) {
      const Graph &graph = networks[form][index].graph;
      if (graph.findWholeReader())
        continue;
      for (Point &point :
           findFront(graph, backend.getSystem(), selector->getKernels(), front))
        if (!hasTooManyStripes(graph, point.plan))
          front.emplace_back(std::move(point)).form = form;
      if (front.empty())
        return emitError(
            module.getLoc(),
            limits::describeExcess("the model", limits::stripes, "stripes"));
      front = keepFront(std::move(front));
    }
  }
  return success();
}

void Forms::searchSmaller(ArrayRef<std::optional<int64_t>> aims) {
  for (auto [index, front] : llvm::enumerate(fronts)) {
    // Each search starts alike, so that it finds what it would alone.
    int64_t leastAtFirst = front.front().bytes;
    for (std::optional<int64_t> enough : aims) {
      int64_t least = leastAtFirst;
      for (unsigned form = count(index); form-- > 0;) {
        const Graph &graph = networks[form][index].graph;
        if (graph.findWholeReader() || least <= enough)
          continue;
        std::optional<Point> point =
            findSmaller(graph, backend.getSystem(), selector->getKernels(),
                        enough ? Range{*enough, *enough + 1} : Range{0, least});
        if (point && !hasTooManyStripes(graph, point->plan)) {
          least = std::min(least, point->bytes);
          front.emplace_back(std::move(*point)).form = form;
          front = keepFront(std::move(front));
        }
      }
    }
  }
}

std::optional<Point> Forms::planWithin(size_t index, int64_t cacheBytes,
                                       int64_t arenaBytes) const {
  std::optional<Point> best;
  for (unsigned form = 0; form < count(index); ++form) {
    const Graph &graph = networks[form][index].graph;
    std::optional<Plan> plan =
        ArenaSearch(graph, chooseLayouts(graph), backend.getSystem(),
                    selector->getKernels())
            .planWithin(cacheBytes, arenaBytes, /*isThorough=*/true);
    if (plan && !hasTooManyStripes(graph, *plan) &&
        (!best || plan->cycles < best->plan.cycles))
      best = {plan->getBytes(graph, hw::fastRegion), *plan, form};
  }
  return best;
}

Point Forms::shrinkArena(size_t index, Point point, int64_t cacheBytes,
                         int64_t mostCycles, bool isThorough) const {
  for (unsigned form = 0; form < count(index); ++form) {
    if (!isThorough && form != point.form)
      continue;
    const Graph &graph = networks[form][index].graph;
    std::vector<hw::Layout> layouts = chooseLayouts(graph);
    if (!isThorough)
      for (auto [layout, buffer] : llvm::zip_equal(layouts, point.plan.buffers))
        layout = buffer.sliceDepth ? layout : buffer.layout;
    std::optional<Plan> plan =
        ArenaSearch(graph, layouts, backend.getSystem(), selector->getKernels())
            .findLeast(cacheBytes, getArenaBytes(index, point), mostCycles,
                       isThorough);
    if (plan && !hasTooManyStripes(graph, *plan))
      point = {plan->getBytes(graph, hw::fastRegion), *plan, form};
  }
  return point;
}

void Forms::keep(ArrayRef<Point> points) {
  for (auto [index, point] : llvm::enumerate(points)) {
    for (auto [position, call] :
         llvm::enumerate(networks[point.form][index].calls)) {
      llvm::SmallSetVector<func::FuncOp, 4> forms;
      for (std::vector<Network> &form : networks)
        forms.insert(form[index].calls[position].callee);
      func::FuncOp own = forms.front();
      own->removeAttr(leanFormAttrName);
      // The ops themselves move, so the chosen network stays valid.
      if (call.callee != own)
        own.getBody().takeBody(std::exchange(call.callee, own).getBody());
      for (func::FuncOp other : llvm::drop_begin(forms))
        other.erase();
    }
  }
}
