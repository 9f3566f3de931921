//===- PlaceEdges.cpp - Host tensors where firmware wants them ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/EthosU/LayerOps.h"
#include "EthosU/Hardware/Payload.h"
#include "Network.h"
#include "Storage.h"
#include "Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_PLACEEDGES
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

namespace {
/// The plans of a module, with its cascades dissolved until `write`.
class Arena {
public:
  explicit Arena(int64_t step) : step(step) {}

  LogicalResult read(ModuleOp module);
  void write() const;

  /// Moves some tensors of each call above all others, and returns the size of
  /// what stays below them.
  using Selector = SmallVector<unsigned> (Network::Call::*)() const;
  int64_t separate(Selector getTensors);

private:
  struct Slot {
    int64_t *address;
    int64_t bytes;
  };
  /// Every buffer in the arena, by rising address.
  std::vector<Slot> getSlots();

  int64_t step;
  std::vector<Network> networks;
  std::vector<Plan> plans;
};
} // namespace

LogicalResult Arena::read(ModuleOp module) {
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend)
    return failure();
  Network::Runs runs = Network::dissolveCascades(module);
  FailureOr<std::vector<Network>> found = Network::getAll(module, *backend);
  if (failed(found))
    return failure();
  networks = std::move(*found);
  for (const Network &network : networks) {
    FailureOr<Plan> plan = network.readPlan(runs);
    if (failed(plan))
      return failure();
    plans.push_back(std::move(*plan));
  }
  return success();
}

void Arena::write() const {
  for (auto [network, plan] : llvm::zip_equal(networks, plans))
    network.annotate(plan);
}

std::vector<Arena::Slot> Arena::getSlots() {
  std::vector<Slot> slots;
  for (auto [network, plan] : llvm::zip_equal(networks, plans)) {
    for (auto [tensor, buffer] : llvm::zip(network.graph.tensors, plan.buffers))
      if (buffer.region == hw::arenaRegion)
        slots.push_back({&buffer.address, buffer.getBytes(tensor)});
    for (Schedule &schedule : plan.schedules)
      if (schedule.staging && schedule.staging->region == hw::arenaRegion)
        for (int64_t &address : schedule.staging->addresses)
          slots.push_back({&address, schedule.staging->bytes});
  }
  std::ranges::sort(slots, {}, [](const Slot &slot) { return *slot.address; });
  return slots;
}

int64_t Arena::separate(Selector getTensors) {
  llvm::MapVector<int64_t *, int64_t> edges;
  for (auto [network, plan] : llvm::zip_equal(networks, plans)) {
    for (const Network::Call &call : network.calls) {
      for (unsigned tensor : (call.*getTensors)())
        edges[&plan.buffers[tensor].address] =
            network.graph.tensors[tensor].bytes;
    }
  }

  // The gaps that they leave are closed.
  int64_t end = 0, saved = 0;
  for (Slot slot : getSlots()) {
    if (edges.contains(slot.address))
      continue;
    if (int64_t gap = *slot.address - saved - end; gap > 0)
      saved += llvm::alignDown(gap, step);
    *slot.address -= saved;
    end = std::max(end, *slot.address + slot.bytes);
  }
  // A runtime gives an empty tensor no aligned address.
  int64_t arenaBytes = llvm::alignTo(std::max<int64_t>(end, 1), alignment);
  end = arenaBytes;
  // Any of them may be the base address of a region.
  for (auto [address, bytes] : edges) {
    *address = llvm::alignTo(end, std::max(step, hw::cacheLineBytes));
    end = *address + bytes;
  }
  return arenaBytes;
}

static bool hasState(ModuleOp module) {
  return module.walk([](StoreStateOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

namespace {
struct PlaceEdges : ethosu::impl::PlaceEdgesBase<PlaceEdges> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
};
} // namespace

LogicalResult PlaceEdges::run() {
  ModuleOp module = getOperation();
  Builder builder(module);
  if (failed(verifyHostAlignment(module, hostAlignment)))
    return failure();
  if (copFormat != "COP1" && copFormat != "COP2")
    return emitError(module.getLoc(), "the payload must be COP1 or COP2");
  if (copFormat == "COP2" || separateIo)
    module->setAttr(cop2AttrName, builder.getUnitAttr());
  // ExecuTorch gives the flag before it knows whether a delegate has state.
  if (usesPersistentRegion && hasState(module))
    module->setAttr(persistentRegionAttrName, builder.getUnitAttr());
  bool isPersistent = module->hasAttr(persistentRegionAttrName);
  if (!separateIo && !separateState && !isPersistent)
    return success();
  if (separateIo || module->hasAttr(separateIoAttrName)) {
    if (separateState)
      return emitError(UnknownLoc::get(&getContext()),
                       "--separate-state and --separate-io-regions both need "
                       "region 4; drop one of them");
    if (isPersistent)
      return emitError(UnknownLoc::get(&getContext()),
                       "raw output with state cannot have "
                       "--separate-io-regions; drop that flag");
  }
  if (separateState && !getOnlyCall(module, "--separate-state"))
    return failure();

  Arena arena(hostAlignment);
  if (failed(arena.read(module)))
    return failure();
  if (separateIo)
    module->setAttr(
        separateIoAttrName,
        builder.getI64IntegerAttr(arena.separate(&Network::Call::getEdges)));
  else
    module->setAttr(separateStateAttrName,
                    builder.getI64IntegerAttr(llvm::alignTo(
                        arena.separate(&Network::Call::getStates),
                        std::max<int64_t>(hostAlignment, hw::cacheLineBytes))));
  arena.write();
  return success();
}
