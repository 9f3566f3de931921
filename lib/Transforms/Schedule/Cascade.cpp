//===- Cascade.cpp - Plan the networks of a module ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Lowering/Scoring.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/NPUOps.h"
#include "EthosU/Hardware/Payload.h"
#include "Forms.h"
#include "Support/ErrorKind.h"
#include "Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

namespace ethosu {
#define GEN_PASS_DEF_CASCADE
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

/// With a cache, the default goal takes this many times the cycles for a
/// smaller arena. Raising it shrinks more arenas.
constexpr double arenaSlowdown = 1.01;

llvm::cl::ValuesClass ethosu::getGoalValues() {
  return llvm::cl::values(
      clEnumValN(Goal::Performance, "Performance",
                 "about the fewest cycles, in what layer by layer takes"),
      clEnumValN(Goal::Size, "Size",
                 "the least SRAM within three times the fewest cycles"),
      clEnumValN(Goal::Smallest, "Smallest", "the least SRAM"));
}

static void moveArena(Plan &plan, int64_t distance) {
  for (Buffer &buffer : plan.buffers)
    if (buffer.region == hw::arenaRegion)
      buffer.address += distance;
  for (Schedule &schedule : plan.schedules)
    if (schedule.staging && schedule.staging->region == hw::arenaRegion)
      for (int64_t &address : schedule.staging->addresses)
        address += distance;
}

namespace {
struct CascadePass : ethosu::impl::CascadeBase<CascadePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
  Request getRequest(const hw::System &system);
  void report(ArrayRef<Point> front, const Point &chosen, Scorer score);
  FailureOr<SmallVector<Point, 1>> choose(const Forms &forms);
  void searchSmallerIfNeeded(Forms &forms);
  LogicalResult shrinkArenas(const Forms &forms, MutableArrayRef<Point> points);
};
} // namespace

Request CascadePass::getRequest(const hw::System &system) {
  Request request{goal, system.mode.cacheBytes};
  if (limit >= 0)
    request.limit = limit;
  if (arenaLimit >= 0 && !system.mode.hasFastRegion())
    request.limit =
        std::min<int64_t>(request.limit.value_or(INT64_MAX), arenaLimit);
  if (auto bound = getOperation()->getAttrOfType<IntegerAttr>(
          goal == Goal::Size ? sizeBoundAttrName : performanceBoundAttrName))
    request.bound = bound.getInt();
  return request;
}

void CascadePass::report(ArrayRef<Point> front, const Point &chosen,
                         Scorer score) {
  Builder builder(&getContext());
  SmallVector<int64_t> figures;
  for (const Point &point : front) {
    if (!measureFront)
      figures.append({point.bytes, point.plan.cycles});
    else if (&point == &chosen ||
             &point == pick(front, {Goal::Performance, point.bytes}, score))
      figures.append({point.bytes, score(point)});
  }
  getOperation()->setAttr(frontAttrName, builder.getDenseI64ArrayAttr(figures));

  figures.clear();
  auto [smallest, cheap, faster] = findAlternatives(front, chosen, score);
  // The smallest plan of a large model has many stripes and is slow to score.
  // Above this many cycles it keeps the search's estimate, scaled as the chosen
  // one's is. Raising it makes that figure exact more often, but takes longer.
  constexpr int64_t maxScoredCycles = 1'000'000;
  double correction =
      double(score(chosen)) / std::max<int64_t>(chosen.plan.cycles, 1);
  for (const Point *point : {&chosen, smallest, cheap, faster}) {
    int64_t estimate = std::llround(point->plan.cycles * correction);
    bool isSlow = point == smallest && estimate > maxScoredCycles;
    figures.append({point->bytes, isSlow ? estimate : score(*point)});
  }
  getOperation()->setAttr(alternativesAttrName,
                          builder.getDenseI64ArrayAttr(figures));
}

/// What `plan` holds at its peak, in figures that add up to `total`.
static std::string describePeak(const Network &network, const Plan &plan,
                                int64_t total) {
  constexpr size_t mostNamed = 4;
  auto alive = plan.peak.alive;
  llvm::sort(alive, [](auto a, auto b) {
    return std::pair(-a.second, a.first) < std::pair(-b.second, b.first);
  });
  SmallVector<std::string> texts;
  for (auto [index, bytes] : ArrayRef(alive).take_front(mostNamed)) {
    const Tensor &tensor = network.graph.tensors[index];
    auto source =
        network.ops[tensor.lifetime.begin]->getLoc()->findInstanceOf<NameLoc>();
    // Converters join the names of the layers that they fuse.
    std::string name =
        tensor.lifetime.begin == 0 ? "an input or a state"
        : source
            ? "'" + source.getName().getValue().split(';').first.str() + "'"
            : "a tensor";
    if (!network.values[index].empty())
      name += " " + llvm::interleaved_array(
                        getShape(network.values[index].front()), ",")
                        .str();
    if (int64_t rows = plan.buffers[index].ringRows)
      name =
          llvm::formatv("{0} row{1} of {2}", rows, rows == 1 ? "" : "s", name);
    else if (tensor.isBand || bytes < tensor.bytes)
      name.insert(0, tensor.isBand ? "a band of " : "part of ");
    texts.push_back(llvm::formatv("{0} ({1} bytes)", name, bytes));
  }
  auto sum = [](auto entries) {
    return llvm::sum_of(llvm::make_second_range(entries));
  };
  if (alive.size() > mostNamed)
    texts.push_back(llvm::formatv("{0} smaller ({1} bytes)",
                                  alive.size() - mostNamed,
                                  sum(ArrayRef(alive).drop_front(mostNamed))));
  if (int64_t rest = total - sum(ArrayRef(alive)); rest > 0)
    texts.push_back(
        llvm::formatv("gaps and other subgraphs ({0} bytes)", rest));
  return llvm::join(texts, ", ");
}

/// Reports that a model whose largest network has `point` needs `least` bytes
/// of `memory`.
static LogicalResult refuse(const Forms &forms, size_t index,
                            const Point &point, const Twine &memory,
                            int64_t least, int64_t limit) {
  const Network &network = forms.getNetwork(index, point);
  InFlightDiagnostic error = emitError(forms.module->getLoc())
                             << "the model needs at least " << least
                             << " bytes of " << memory << ", but the limit is "
                             << limit << "; at its peak it holds "
                             << describePeak(network, point.plan, least);
  error.attachNote(network.ops[point.plan.peak.part]->getLoc())
      << "the peak is at";
  setErrorKind(error, ErrorKind::DoesNotFit);
  return error;
}

/// The last few bytes take long to find, so only those who need them wait.
void CascadePass::searchSmallerIfNeeded(Forms &forms) {
  const hw::System &system = forms.backend.getSystem();
  Request request = getRequest(system);
  int64_t least =
      JointFront(forms.fronts, system, hostAlignment).getFront().front().bytes;
  if (goal == Goal::Smallest || least > request.limit.value_or(INT64_MAX)) {
    // A search that aims at one size can find what the wide one misses, and no
    // other goal may give a smaller plan than this one.
    SmallVector<std::optional<int64_t>> aims = {std::nullopt};
    for (StringRef name : {performanceBoundAttrName, sizeBoundAttrName})
      if (auto bound = getOperation()->getAttrOfType<IntegerAttr>(name);
          bound && !llvm::is_contained(aims, bound.getInt()))
        aims.push_back(bound.getInt());
    forms.searchSmaller(aims);
  } else if (request.bound && (goal == Goal::Size || !request.limit)) {
    forms.searchSmaller(request.bound);
  }
}

FailureOr<SmallVector<Point, 1>> CascadePass::choose(const Forms &forms) {
  const hw::System &system = forms.backend.getSystem();
  JointFront joint(forms.fronts, system, hostAlignment);
  int64_t least = joint.getFront().front().bytes;
  Request request = getRequest(system);
  int64_t allowed =
      request.limit.value_or(system.target->getLimits().regionBytes);
  if (least > allowed) {
    auto largest = std::ranges::max_element(
        forms.fronts, {}, [](auto &front) { return front.front().bytes; });
    return refuse(forms, largest - forms.fronts.begin(), largest->front(),
                  "SRAM", least, allowed);
  }

  DenseMap<const Point *, int64_t> scores;
  auto score = [&](const Point &whole) {
    int64_t cycles = 0;
    for (auto [index, point] : llvm::enumerate(joint.getMembers(whole))) {
      auto [entry, isNew] = scores.try_emplace(point);
      if (isNew)
        entry->second = scorePlan(forms.getNetwork(index, *point), point->plan,
                                  *forms.selector);
      cycles += entry->second;
    }
    return cycles;
  };
  ArrayRef<Point> front = joint.getFront();
  const Point &chosen = *pick(front, request, score);
  report(front, chosen, score);
  return SmallVector<Point, 1>(
      llvm::make_pointee_range(joint.getMembers(chosen)));
}

/// Whether `plan` keeps a tensor in the arena that only the NPU touches.
static bool spills(const Graph &graph, const Plan &plan) {
  return llvm::any_of(
      llvm::zip_equal(graph.tensors, plan.buffers), [](auto own) {
        auto [tensor, buffer] = own;
        return !tensor.isShared && buffer.region == hw::arenaRegion;
      });
}

/// With a cache, trades for a smaller arena the cycles that the goal allows,
/// and as many more as the limit on the arena takes.
LogicalResult CascadePass::shrinkArenas(const Forms &forms,
                                        MutableArrayRef<Point> points) {
  std::optional<int64_t> cacheLimit =
      getRequest(forms.backend.getSystem()).limit;
  bool isFast = goal == Goal::Performance;
  int64_t total = 0;
  for (auto [index, point] : llvm::enumerate(points)) {
    int64_t fewest = forms.fronts[index].back().plan.cycles;
    int64_t mostCycles = INT64_MAX;
    if (isFast)
      mostCycles = point.plan.cycles * arenaSlowdown;
    else if (goal == Goal::Size)
      mostCycles = std::max<int64_t>(fewest * sizeSlowdown, point.plan.cycles);
    if (!isFast || spills(forms.getNetwork(index, point).graph, point.plan))
      point = forms.shrinkArena(
          index, point, isFast ? cacheLimit.value_or(point.bytes) : point.bytes,
          mostCycles, /*isThorough=*/!isFast);
    total += llvm::alignTo(forms.getArenaBytes(index, point), hostAlignment);
  }

  for (auto [index, point] : llvm::enumerate(points)) {
    if (arenaLimit < 0 || total <= arenaLimit)
      return success();
    int64_t cacheBytes = cacheLimit.value_or(forms.fronts[index].back().bytes);
    total -= llvm::alignTo(forms.getArenaBytes(index, point), hostAlignment);
    std::optional<Point> fitting =
        total < arenaLimit
            ? forms.planWithin(
                  index, cacheBytes,
                  llvm::alignDown(arenaLimit - total, int64_t(hostAlignment)))
            : std::nullopt;
    point = fitting ? *fitting
                    : forms.shrinkArena(index, point, cacheBytes, INT64_MAX,
                                        /*isThorough=*/true);
    total += llvm::alignTo(forms.getArenaBytes(index, point), hostAlignment);
  }
  if (arenaLimit < 0 || total <= arenaLimit)
    return success();
  Point &first = points.front();
  llvm::erase_if(first.plan.peak.alive, [&](auto entry) {
    return first.plan.buffers[entry.first].region != hw::arenaRegion;
  });
  return refuse(forms, 0, first, "arena", total, arenaLimit);
}

/// Gives the tensors that have regions of their own a place from `end` on.
static void placeSeparate(const Graph &graph, Plan &plan, int64_t &end) {
  for (auto [tensor, buffer] : llvm::zip_equal(graph.tensors, plan.buffers)) {
    if (!tensor.isSeparate)
      continue;
    buffer.address =
        llvm::alignTo(end, std::max(graph.hostAlignment, hw::cacheLineBytes));
    end = buffer.address + tensor.bytes;
  }
}

LogicalResult CascadePass::run() {
  ModuleOp module = getOperation();
  Builder builder(module);
  if (preserveInputs)
    module->setAttr(preserveInputsAttrName, builder.getUnitAttr());
  // The size of region 1 is not known yet.
  if (separateIo)
    module->setAttr(separateIoAttrName, builder.getI64IntegerAttr(0));
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend || failed(verifyHostAlignment(module, hostAlignment)))
    return failure();
  Forms forms(module, *backend);
  if (failed(forms.search(hostAlignment)))
    return failure();
  const hw::System &system = backend->getSystem();
  if (!system.mode.hasFastRegion())
    searchSmallerIfNeeded(forms);
  FailureOr<SmallVector<Point, 1>> points = choose(forms);
  if (failed(points) ||
      (system.mode.hasFastRegion() && failed(shrinkArenas(forms, *points))))
    return failure();
  forms.keep(*points);

  int64_t end = 0;
  for (auto [index, point] : llvm::enumerate(*points)) {
    confirmStaging(forms.getNetwork(index, point).graph, point.plan,
                   forms.selector->getKernels());
    int64_t own = forms.getArenaBytes(index, point);
    end = llvm::alignTo(end, hostAlignment);
    moveArena(point.plan, std::exchange(end, end + own));
  }
  // A runtime gives an empty tensor no aligned address.
  end = std::max(end, alignment);
  if (module->hasAttr(separateIoAttrName))
    module->setAttr(separateIoAttrName, builder.getI64IntegerAttr(end));
  for (auto [index, point] : llvm::enumerate(*points)) {
    const Network &network = forms.getNetwork(index, point);
    placeSeparate(network.graph, point.plan, end);
    network.annotate(point.plan);
  }
  return success();
}
