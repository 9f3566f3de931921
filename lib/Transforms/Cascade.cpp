//===- Cascade.cpp - Plan the networks of a module ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Cascader/Search.h"
#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/NPU/Weights.h"
#include "EthosU/Transforms/Network.h"
#include "EthosU/Transforms/Passes.h"
#include "Restructure.h"

namespace ethosu {
#define GEN_PASS_DEF_CASCADE
#include "EthosU/Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

llvm::cl::ValuesClass ethosu::getGoalValues() {
  return llvm::cl::values(
      clEnumValN(Goal::Performance, "Performance", "the fewest cycles"),
      clEnumValN(Goal::Size, "Size",
                 "the least SRAM within three times the fewest cycles"),
      clEnumValN(Goal::Smallest, "Smallest", "the least SRAM"));
}

static WeightSizer getSizer(const Network &network, const hw::Target &target) {
  return [&](ArrayRef<WeightSlice> slices) {
    auto weights = llvm::map_to_vector(slices, [&](const WeightSlice &slice) {
      return npu::getWeights(
          cast<ConvolutionOpInterface>(network.ops[slice.part]), slice.channels,
          slice.blockDepth, slice.traversal);
    });
    std::vector<EncodedSize> sizes;
    for (const npu::EncodedWeights *encoded : npu::encode(weights, target)) {
      EncodedSize &size = sizes.emplace_back();
      for (auto [own, scales] : llvm::zip(encoded->weights, encoded->scales))
        size = {size.weights + std::ssize(own),
                size.scales + std::ssize(scales)};
    }
    return sizes;
  };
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

constexpr unsigned restructuredForm = 1;

/// Restructures the functions that `network` calls, in `module` or a clone of
/// it.
static bool restructure(const Network &network, ModuleOp module,
                        const hw::Limits &limits) {
  SymbolTable symbols(module);
  bool changed = false;
  for (Network::Call call : network.calls)
    changed |= restructure(
        symbols.lookup<func::FuncOp>(call.callee.getName()).front(), limits);
  return changed;
}

/// The front of each network, over both of its forms.
static FailureOr<std::vector<std::vector<Point>>>
findFronts(ModuleOp module, ArrayRef<Network> networks,
           const hw::System &system) {
  auto search = [&](const Network &network) {
    return findFront(network.graph, system, getSizer(network, *system.target));
  };
  std::vector<std::vector<Point>> fronts;
  for (const Network &network : networks)
    fronts.push_back(search(network));

  OwningOpRef<ModuleOp> twin = module.clone();
  SmallVector<bool> differs;
  for (const Network &network : networks)
    differs.push_back(restructure(network, *twin, system.target->getLimits()));
  if (!llvm::is_contained(differs, true))
    return fronts;
  FailureOr<std::vector<Network>> twins = Network::getAll(*twin);
  if (failed(twins))
    return failure();
  for (auto [front, network, isNew] :
       llvm::zip_equal(fronts, *twins, differs)) {
    if (!isNew)
      continue;
    for (Point &point : search(network))
      front.emplace_back(std::move(point)).form = restructuredForm;
    front = keepFront(std::move(front));
  }
  return fronts;
}

namespace {
struct CascadePass : ethosu::impl::CascadeBase<CascadePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
  FailureOr<SmallVector<const Point *>>
  choose(ArrayRef<std::vector<Point>> fronts, const hw::System &system);
};
} // namespace

/// One network may call another, so each has its own part of the arena. They
/// share the fast region, which holds nothing between programs.
FailureOr<SmallVector<const Point *>>
CascadePass::choose(ArrayRef<std::vector<Point>> fronts,
                    const hw::System &system) {
  int64_t least = 0;
  for (ArrayRef<Point> front : fronts)
    least += front.front().bytes;
  int64_t allowed = limit >= 0 ? limit
                               : system.mode.cacheBytes.value_or(
                                     system.target->getLimits().regionBytes);
  if (least > allowed)
    return emitError(getOperation().getLoc())
           << "the model needs at least " << least
           << " bytes of SRAM, but the limit is " << allowed;

  SmallVector<const Point *> points;
  int64_t spare = allowed - least;
  for (ArrayRef<Point> front : fronts) {
    points.push_back(pick(front, goal, front.front().bytes + spare));
    if (!system.mode.hasFastRegion())
      spare -= points.back()->bytes - front.front().bytes;
  }
  return points;
}

LogicalResult CascadePass::run() {
  ModuleOp module = getOperation();
  FailureOr<hw::System> system = getSystem(module);
  if (failed(system))
    return failure();
  FailureOr<std::vector<Network>> networks = Network::getAll(module);
  if (failed(networks))
    return failure();
  auto fronts = findFronts(module, *networks, *system);
  if (failed(fronts))
    return failure();
  auto points = choose(*fronts, *system);
  if (failed(points))
    return failure();

  bool changed = false;
  for (auto [network, point] : llvm::zip_equal(*networks, *points))
    if (point->form == restructuredForm)
      changed |= restructure(network, module, system->target->getLimits());
  if (changed && failed(networks = Network::getAll(module)))
    return failure();

  int64_t arenaBytes = 0;
  for (auto [network, point] : llvm::zip_equal(*networks, *points)) {
    Plan plan = point->plan;
    confirmStaging(network.graph, plan, getSizer(network, *system->target));
    int64_t own = plan.getBytes(network.graph, hw::arenaRegion);
    moveArena(plan, std::exchange(arenaBytes, arenaBytes + own));
    network.annotate(plan);
  }
  return success();
}
