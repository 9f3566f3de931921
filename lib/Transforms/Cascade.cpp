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

namespace {
struct CascadePass : ethosu::impl::CascadeBase<CascadePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
};
} // namespace

LogicalResult CascadePass::run() {
  FailureOr<hw::System> system = getSystem(getOperation());
  if (failed(system))
    return failure();
  FailureOr<std::vector<Network>> networks = Network::getAll(getOperation());
  if (failed(networks))
    return failure();

  // One network may call another, so each has its own part of the arena. They
  // share the fast region, which holds nothing between programs.
  bool sharesSram = system->mode.hasFastRegion();
  std::vector<std::vector<Point>> fronts;
  int64_t least = 0;
  for (const Network &network : *networks) {
    fronts.push_back(
        findFront(network.graph, *system, getSizer(network, *system->target)));
    least += fronts.back().front().bytes;
  }
  int64_t allowed = limit >= 0 ? limit
                               : system->mode.cacheBytes.value_or(
                                     system->target->getLimits().regionBytes);
  if (least > allowed)
    return emitError(getOperation().getLoc())
           << "the model needs at least " << least
           << " bytes of SRAM, but the limit is " << allowed;

  int64_t spare = allowed - least, arenaBytes = 0;
  for (auto [network, front] : llvm::zip_equal(*networks, fronts)) {
    const Point &point = *pick(front, goal, front.front().bytes + spare);
    if (!sharesSram)
      spare -= point.bytes - front.front().bytes;
    Plan plan = point.plan;
    confirmStaging(network.graph, plan, getSizer(network, *system->target));
    int64_t own = plan.getBytes(network.graph, hw::arenaRegion);
    moveArena(plan, std::exchange(arenaBytes, arenaBytes + own));
    network.annotate(plan);
  }
  return success();
}
