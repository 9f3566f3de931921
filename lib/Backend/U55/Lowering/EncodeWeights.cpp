//===- EncodeWeights.cpp - Encode weights and place them ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/NPU/Weights.h"
#include "Passes.h"

namespace ethosu::u55 {
#define GEN_PASS_DEF_ENCODEWEIGHTS
#include "Backend/U55/Lowering/Passes.h.inc"
} // namespace ethosu::u55

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::npu;

static WeightsAttr getOpenWeights(Operation *op) {
  if (auto dma = dyn_cast<DmaOp>(op))
    return dyn_cast<WeightsAttr>(dma.getSource());
  auto kernel = dyn_cast<KernelOp>(op);
  return kernel ? kernel.getFilterAttr() : nullptr;
}

/// Lays out the streams in the order in which one copy moves them.
static void place(KernelOp op, const EncodedWeights &encoded,
                  function_ref<hw::Span(ArrayRef<uint8_t>)> getSpan) {
  SmallVector<hw::Span, 2> weights, scales;
  for (auto [own, records] : llvm::zip_equal(encoded.weights, encoded.scales)) {
    scales.push_back(getSpan(records));
    weights.push_back(getSpan(own));
  }
  op.setStreams(weights, scales);
}

static std::vector<uint8_t> join(const EncodedWeights &encoded) {
  std::vector<uint8_t> bytes;
  for (auto [own, records] : llvm::zip_equal(encoded.weights, encoded.scales)) {
    llvm::append_range(bytes, records);
    llvm::append_range(bytes, own);
  }
  return bytes;
}

static LogicalResult resolve(DmaOp op, hw::Span source) {
  hw::Span destination = op.getDestination().getValue();
  if (source.length > destination.length)
    return op.emitOpError()
           << "copies " << source.length << " bytes of weights to a buffer of "
           << destination.length;
  destination.length = source.length;
  op.setSourceAttr(SpanAttr::get(op.getContext(), source));
  op.setDestinationAttr(SpanAttr::get(op.getContext(), destination));
  return success();
}

static LogicalResult encodeWeights(ModuleOp module) {
  FailureOr<hw::System> system = getSystem(module);
  FailureOr<RegionsOp> regions = getRegions(module);
  if (failed(system) || failed(regions))
    return failure();
  SmallVector<Operation *> users;
  module.walk([&](Operation *op) {
    if (getOpenWeights(op))
      users.push_back(op);
  });
  std::vector<const EncodedWeights *> encodings =
      encode(llvm::map_to_vector(users, getOpenWeights), getTarget(*system));

  ConstantPool pool(regions->getConstants());
  // Every stripe names the same bytes, which need only be hashed once.
  DenseMap<const void *, hw::Span> placed;
  auto getPlace = [&](const void *key, auto getBytes) {
    auto [entry, isNew] = placed.try_emplace(key);
    if (isNew)
      entry->second = pool.add(getBytes());
    return entry->second;
  };
  for (auto [op, encoded] : llvm::zip_equal(users, encodings)) {
    if (auto dma = dyn_cast<DmaOp>(op)) {
      if (failed(
              resolve(dma, getPlace(encoded, [&] { return join(*encoded); }))))
        return failure();
    } else if (SpanAttr staged = cast<KernelOp>(op).getStagedAttr()) {
      hw::Span next{staged.getRegion(), staged.getOffset(), 0};
      place(cast<KernelOp>(op), *encoded, [&](ArrayRef<uint8_t> stream) {
        return next = {next.region, next.offset + next.length,
                       std::ssize(stream)};
      });
    } else {
      place(cast<KernelOp>(op), *encoded, [&](ArrayRef<uint8_t> stream) {
        return getPlace(stream.data(), [&] { return stream; });
      });
    }
  }
  regions->setConstantsAttr(pool.getAttr(module.getContext()));
  return success();
}

namespace {
struct EncodeWeights : u55::impl::EncodeWeightsBase<EncodeWeights> {
  void runOnOperation() override {
    if (failed(encodeWeights(getOperation())))
      signalPassFailure();
  }
};
} // namespace
