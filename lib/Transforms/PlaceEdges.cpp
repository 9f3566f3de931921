//===- PlaceEdges.cpp - Host tensors where firmware wants them ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/EthosU/Casts.h"
#include "EthosU/Dialect/EthosU/Deployment.h"
#include "EthosU/Transforms/Network.h"
#include "EthosU/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace ethosu {
#define GEN_PASS_DEF_PLACEEDGES
#include "EthosU/Transforms/Passes.h.inc"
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

  int64_t getBytes() const;
  void alignHostTensors();
  /// Returns the size of what stays in region 1.
  int64_t separateEdges();

private:
  struct Slot {
    int64_t *address;
    int64_t bytes;
    bool isShared;
  };
  /// Every buffer in the arena, by rising address.
  std::vector<Slot> getSlots();
  bool isSound() const;

  int64_t step;
  std::vector<Network> networks;
  std::vector<Plan> plans;
};
} // namespace

LogicalResult Arena::read(ModuleOp module) {
  Network::Runs runs = Network::dissolveCascades(module);
  FailureOr<std::vector<Network>> found = Network::getAll(module);
  if (failed(found))
    return failure();
  networks = std::move(*found);
  plans.clear();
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

int64_t Arena::getBytes() const {
  int64_t bytes = 0;
  for (auto [network, plan] : llvm::zip_equal(networks, plans))
    bytes = std::max(bytes, plan.getBytes(network.graph, hw::arenaRegion));
  return bytes;
}

bool Arena::isSound() const {
  return llvm::none_of(llvm::zip_equal(networks, plans), [](auto pair) {
    return findFault(std::get<0>(pair).graph, std::get<1>(pair)).has_value();
  });
}

std::vector<Arena::Slot> Arena::getSlots() {
  std::vector<Slot> slots;
  for (auto [network, plan] : llvm::zip_equal(networks, plans)) {
    for (auto [tensor, buffer] : llvm::zip(network.graph.tensors, plan.buffers))
      if (buffer.region == hw::arenaRegion)
        slots.push_back(
            {&buffer.address, buffer.getBytes(tensor), tensor.isShared});
    for (Schedule &schedule : plan.schedules)
      if (schedule.staging && schedule.staging->region == hw::arenaRegion)
        for (int64_t &address : schedule.staging->addresses)
          slots.push_back({&address, schedule.staging->bytes, false});
  }
  // Buffers that share an address move together if the host's comes first.
  llvm::sort(slots, [](const Slot &a, const Slot &b) {
    return std::pair(*a.address, !a.isShared) <
           std::pair(*b.address, !b.isShared);
  });
  return slots;
}

void Arena::alignHostTensors() {
  // Padding below each of the host's tensors brings no two buffers closer.
  std::vector<Plan> original = plans;
  int64_t padding = 0;
  for (Slot slot : getSlots()) {
    if (slot.isShared)
      padding = llvm::alignTo(*slot.address + padding, step) - *slot.address;
    *slot.address += padding;
  }
  if (isSound())
    return;
  // But an output may have to stay close above the input that it overwrites.
  plans = std::move(original);
  int64_t end = getBytes();
  for (Slot slot : getSlots()) {
    if (slot.isShared && *slot.address % step != 0) {
      *slot.address = llvm::alignTo(end, step);
      end = *slot.address + slot.bytes;
    }
  }
}

/// The inputs of `call` but for state, which stays in the arena.
static SmallVector<unsigned> getSeparateInputs(Network::Call call) {
  SmallVector<unsigned> tensors;
  for (auto [operand, tensor] : llvm::zip(call.op.getOperands(), call.inputs))
    if (Operation *op = skipCasts(operand).getDefiningOp();
        !op || op->getNumOperands() > 0 || isa<func::CallOp>(op))
      tensors.push_back(tensor);
  return tensors;
}

int64_t Arena::separateEdges() {
  llvm::MapVector<int64_t *, int64_t> edges;
  for (auto [network, plan] : llvm::zip_equal(networks, plans)) {
    for (const Network::Call &call : network.calls) {
      SmallVector<unsigned> tensors = getSeparateInputs(call);
      llvm::append_range(tensors, call.outputs);
      for (unsigned tensor : tensors)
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
  for (auto [address, bytes] : edges) {
    *address = llvm::alignTo(end, step);
    end = *address + bytes;
  }
  return arenaBytes;
}

namespace {
struct PlaceEdges : ethosu::impl::PlaceEdgesBase<PlaceEdges> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
  LogicalResult align(Arena &arena);
};
} // namespace

/// Plans again, with less, while the padding takes the arena over its limit.
LogicalResult PlaceEdges::align(Arena &arena) {
  FailureOr<hw::System> system = getSystem(getOperation());
  if (failed(system))
    return failure();
  int64_t most = limit >= 0 ? limit : system->mode.cacheBytes.value_or(-1);
  for (int64_t budget = most;;) {
    int64_t before = arena.getBytes();
    arena.alignHostTensors();
    if (most < 0 || system->mode.hasFastRegion() || arena.getBytes() <= most)
      return success();
    // The front starts with the least that any plan needs before padding.
    auto front =
        getOperation()->getAttrOfType<DenseI64ArrayAttr>(frontAttrName);
    int64_t least = front && !front.empty() ? front[0] : before;
    budget = std::min(budget, before);
    if (budget <= least)
      return emitError(getOperation().getLoc())
             << "the smallest plan needs " << arena.getBytes()
             << " bytes of SRAM with the CPU's tensors aligned to "
             << hostAlignment.getValue() << ", but the limit is " << most;
    budget = std::max(least, budget - (arena.getBytes() - most));
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createCascade({goal, budget}));
    if (failed(runPipeline(passes, getOperation())) ||
        failed(arena.read(getOperation())))
      return failure();
  }
}

LogicalResult PlaceEdges::run() {
  ModuleOp module = getOperation();
  Builder builder(module);
  if (hostAlignment < alignment || !llvm::isPowerOf2_64(hostAlignment))
    return emitError(module.getLoc(),
                     "an alignment must be a power of 2, and at least 16");
  if (copFormat != "COP1" && copFormat != "COP2")
    return emitError(module.getLoc(), "the payload must be COP1 or COP2");
  if (copFormat == "COP2" || separateIo)
    module->setAttr(cop2AttrName, builder.getUnitAttr());
  if (hostAlignment == alignment && !separateIo)
    return success();

  Arena arena(hostAlignment);
  if (failed(arena.read(module)) || failed(align(arena)))
    return failure();
  if (separateIo)
    module->setAttr(separateIoAttrName,
                    builder.getI64IntegerAttr(arena.separateEdges()));
  arena.write();
  return success();
}
