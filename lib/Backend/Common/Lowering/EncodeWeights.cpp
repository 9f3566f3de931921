//===- EncodeWeights.cpp - Encode weights and place them ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/NPU/Weights.h"
#include "Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_ENCODEWEIGHTS
#include "Backend/Common/Lowering/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

/// The streams of `encoded`, each where `getSpan` puts it.
static Streams getStreams(const EncodedWeights &encoded,
                          function_ref<hw::Span(ArrayRef<uint8_t>)> getSpan) {
  Streams streams;
  for (size_t index = 0;
       index < std::max(encoded.weights.size(), encoded.scales.size());
       ++index) {
    if (index < encoded.scales.size())
      streams.scales.push_back(getSpan(encoded.scales[index]));
    if (index < encoded.weights.size())
      streams.weights.push_back(getSpan(encoded.weights[index]));
  }
  return streams;
}

static Streams pack(const EncodedWeights &encoded, const hw::Span &place) {
  Streams streams = getStreams(encoded, [](ArrayRef<uint8_t> stream) {
    return hw::Span{.length = std::ssize(stream)};
  });
  streams.pack(place);
  return streams;
}

/// The bytes that one copy moves.
static std::vector<uint8_t> join(const EncodedWeights &encoded) {
  Streams streams = pack(encoded, {});
  std::vector<uint8_t> bytes;
  for (auto [span, stream] :
       llvm::zip_equal(llvm::concat<hw::Span>(streams.scales, streams.weights),
                       llvm::concat<const std::vector<uint8_t>>(
                           encoded.scales, encoded.weights))) {
    bytes.resize(std::max<size_t>(bytes.size(), span.offset + span.length));
    llvm::copy(stream, bytes.begin() + span.offset);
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
  std::unique_ptr<Backend> backend = Backend::get(module);
  FailureOr<RegionsOp> regions = getRegions(module);
  if (!backend || failed(regions))
    return failure();
  SmallVector<Operation *> users;
  module.walk([&](Operation *op) {
    if (getOpenWeights(op))
      users.push_back(op);
  });
  for (Operation *op : users)
    if (llvm::Error error = backend->verifyWeights(getOpenWeights(op)))
      return op->emitOpError(llvm::toString(std::move(error)));
  std::vector<const EncodedWeights *> encodings = encode(
      llvm::map_to_vector(users, getOpenWeights), *backend->getSystem().target,
      [&](WeightsAttr weights) { return backend->encodeWeights(weights); });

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
      continue;
    }
    auto kernel = cast<KernelOpInterface>(op);
    auto store = [&](ArrayRef<uint8_t> stream) {
      return getPlace(stream.data(), [&] { return stream; });
    };
    SpanAttr staged = kernel.getStagedAttr();
    Streams streams = staged ? pack(*encoded, staged.getValue())
                             : getStreams(*encoded, store);
    kernel.setStreams(streams.weights, streams.scales);
  }
  regions->setConstantsAttr(pool.getAttr(module.getContext()));
  return success();
}

namespace {
struct EncodeWeights : ethosu::impl::EncodeWeightsBase<EncodeWeights> {
  void runOnOperation() override {
    if (failed(encodeWeights(getOperation())))
      signalPassFailure();
  }
};
} // namespace
