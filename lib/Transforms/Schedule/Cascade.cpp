//===- Cascade.cpp - Plan the networks of a module ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Lowering/Scoring.h"
#include "Cascader/Search.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/NPUOps.h"
#include "Network.h"
#include "Support/Limits.h"
#include "Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ethosu {
#define GEN_PASS_DEF_CASCADE
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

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

/// The largest tensors that are alive where `plan` needs the most memory.
static std::string describePeak(const Network &network, const Plan &plan) {
  constexpr size_t mostNamed = 4;
  SmallVector<std::pair<int64_t, std::string>> alive;
  DenseSet<unsigned> owners;
  for (auto [tensor, buffer] : llvm::zip(network.graph.tensors, plan.buffers)) {
    if (tensor.isConstant || tensor.lifetime.end <= plan.busiest.begin ||
        tensor.lifetime.begin >= plan.busiest.end ||
        !owners.insert(tensor.owner).second)
      continue;
    auto source =
        network.ops[tensor.lifetime.begin]->getLoc()->findInstanceOf<NameLoc>();
    // Converters join the names of the layers that they fuse.
    std::string name =
        tensor.lifetime.begin == 0 ? "an input or a state"
        : source
            ? "'" + source.getName().getValue().split(';').first.str() + "'"
            : "a tensor";
    if (buffer.ringRows)
      name = llvm::formatv("{0} rows of {1}", buffer.ringRows, name);
    alive.emplace_back(buffer.getBytes(tensor), name);
  }
  llvm::sort(alive, std::greater<>());
  SmallVector<std::string> texts;
  for (auto &[bytes, name] : ArrayRef(alive).take_front(mostNamed))
    texts.push_back(llvm::formatv("{0} ({1} bytes)", name, bytes));
  if (alive.size() > mostNamed)
    texts.push_back(llvm::formatv("{0} smaller", alive.size() - mostNamed));
  return llvm::join(texts, ", ");
}

namespace {
/// The networks of a module, each in its own form and perhaps in the leaner
/// ones that --ethosu-restructure has added.
class Forms {
public:
  Forms(ModuleOp module, const Backend &backend)
      : module(module), backend(backend), selector(backend.createSelector()) {}

  LogicalResult search(int64_t hostAlignment);
  /// Leaves the module with the form that each point plans, and with no other.
  void keep(ArrayRef<const Point *> points);

  ModuleOp module;
  const Backend &backend;
  std::unique_ptr<KernelSelector> selector;
  /// Indexed by Network::Form.
  std::vector<std::vector<Network>> networks;
  /// For each network, over all of its forms.
  std::vector<std::vector<Point>> fronts;

private:
  LogicalResult readNextForm();
};
} // namespace

static bool hasLeanForm(const Network &network) {
  return llvm::any_of(network.calls, [](const Network::Call &call) {
    return call.callee->hasAttr(leanFormAttrName);
  });
}

LogicalResult Forms::readNextForm() {
  FailureOr<std::vector<Network>> found =
      Network::getAll(module, backend, *selector, networks.size());
  if (succeeded(found))
    networks.push_back(std::move(*found));
  return found;
}

LogicalResult Forms::search(int64_t hostAlignment) {
  auto find = [&](Network &network, ArrayRef<Point> baseline = {}) {
    network.graph.hostAlignment = hostAlignment;
    std::vector<Point> front = findFront(network.graph, backend.getSystem(),
                                         selector->getKernels(), baseline);
    // Such plans' commands would take gigabytes to make, only to be refused.
    std::erase_if(front, [&](const Point &point) {
      return point.plan.countStripes(network.graph) > limits::stripes;
    });
    return front;
  };
  if (failed(readNextForm()))
    return failure();
  for (Network &network : networks.front())
    if (fronts.emplace_back(find(network)).empty())
      return emitError(
          module.getLoc(),
          limits::describeExcess("the model", limits::stripes, "stripes"));

  for (unsigned form = 1; llvm::any_of(networks.back(), hasLeanForm); ++form) {
    if (failed(readNextForm()))
      return failure();
    for (auto [front, previous, network] :
         llvm::zip_equal(fronts, networks[form - 1], networks[form])) {
      if (!hasLeanForm(previous))
        continue;
      for (Point &point : find(network, front))
        front.emplace_back(std::move(point)).form = form;
      front = keepFront(std::move(front));
    }
  }
  return success();
}

void Forms::keep(ArrayRef<const Point *> points) {
  for (auto [index, point] : llvm::enumerate(points)) {
    for (auto [position, call] :
         llvm::enumerate(networks[point->form][index].calls)) {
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
  FailureOr<SmallVector<const Point *>> choose(const Forms &forms);
};
} // namespace

Request CascadePass::getRequest(const hw::System &system) {
  Request request{goal, system.mode.cacheBytes};
  if (limit >= 0)
    request.limit = limit;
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

FailureOr<SmallVector<const Point *>> CascadePass::choose(const Forms &forms) {
  const hw::System &system = forms.backend.getSystem();
  JointFront joint(forms.fronts, system, hostAlignment);
  int64_t least = joint.getFront().front().bytes;
  Request request = getRequest(system);
  int64_t allowed =
      request.limit.value_or(system.target->getLimits().regionBytes);
  if (least > allowed) {
    auto largest = std::ranges::max_element(
        forms.fronts, {}, [](auto &front) { return front.front().bytes; });
    const Point &point = largest->front();
    return emitError(getOperation().getLoc())
           << "the model needs at least " << least
           << " bytes of SRAM, but the limit is " << allowed
           << "; at its peak it holds "
           << describePeak(
                  forms.networks[point.form][largest - forms.fronts.begin()],
                  point.plan);
  }

  DenseMap<const Point *, int64_t> scores;
  auto score = [&](const Point &whole) {
    int64_t cycles = 0;
    for (auto [index, point] : llvm::enumerate(joint.getMembers(whole))) {
      auto [entry, isNew] = scores.try_emplace(point);
      const Network &network = forms.networks[point->form][index];
      if (isNew)
        entry->second = scorePlan(network, point->plan, *forms.selector);
      cycles += entry->second;
    }
    return cycles;
  };
  ArrayRef<Point> front = joint.getFront();
  const Point &chosen = *pick(front, request, score);
  report(front, chosen, score);
  return llvm::to_vector(joint.getMembers(chosen));
}

LogicalResult CascadePass::run() {
  ModuleOp module = getOperation();
  if (preserveInputs)
    module->setAttr(preserveInputsAttrName, UnitAttr::get(&getContext()));
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend || failed(verifyHostAlignment(module, hostAlignment)))
    return failure();
  Forms forms(module, *backend);
  if (failed(forms.search(hostAlignment)))
    return failure();
  auto points = choose(forms);
  if (failed(points))
    return failure();
  forms.keep(*points);

  int64_t arenaBytes = 0;
  for (auto [index, point] : llvm::enumerate(*points)) {
    const Network &network = forms.networks[point->form][index];
    Plan plan = point->plan;
    confirmStaging(network.graph, plan, forms.selector->getKernels());
    int64_t own = plan.getBytes(network.graph, hw::arenaRegion);
    arenaBytes = llvm::alignTo(arenaBytes, hostAlignment);
    moveArena(plan, std::exchange(arenaBytes, arenaBytes + own));
    network.annotate(plan);
  }
  return success();
}
