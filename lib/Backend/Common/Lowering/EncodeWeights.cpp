//===- EncodeWeights.cpp - Encode weights and place them ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EncodeWeights.h"
#include "Backend.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/Weights.h"
#include "EthosU/Hardware/Payload.h"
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

namespace {
/// The streams that a copy moves. The others are read in place.
struct Contents {
  bool weights, scales;
};
} // namespace

static Streams pack(const EncodedWeights &encoded, const hw::Span &place,
                    Contents copied) {
  Streams streams = getStreams(encoded, [](ArrayRef<uint8_t> stream) {
    return hw::Span{.length = std::ssize(stream)};
  });
  if (!copied.weights)
    streams.weights.clear();
  if (!copied.scales)
    streams.scales.clear();
  streams.pack(place);
  return streams;
}

/// The bytes that one copy moves.
static std::vector<uint8_t> join(const EncodedWeights &encoded,
                                 Contents copied) {
  Streams streams = pack(encoded, {}, copied);
  std::vector<uint8_t> bytes;
  auto write = [&](ArrayRef<hw::Span> spans,
                   ArrayRef<std::vector<uint8_t>> all) {
    for (auto [span, stream] : llvm::zip_first(spans, all)) {
      bytes.resize(std::max<size_t>(bytes.size(), span.offset + span.length));
      llvm::copy(stream, bytes.begin() + span.offset);
    }
  };
  write(streams.weights, encoded.weights);
  write(streams.scales, encoded.scales);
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

/// The filters that are copied without their scales, since they have several
/// sets of them. They are then stored once, and a copy may find them in SRAM.
static DenseSet<Filters> findSharedFilters(ArrayRef<WeightsAttr> all) {
  DenseMap<Filters, Attribute> firstScales;
  DenseSet<Filters> shared;
  for (WeightsAttr weights : all) {
    if (!weights.getData() || weights.getDepthwise())
      continue;
    auto first =
        firstScales.try_emplace(getFilters(weights), weights.getChannels())
            .first;
    if (first->second != weights.getChannels())
      shared.insert(getFilters(weights));
  }
  return shared;
}

/// The copy in the flash goes to the end of the constants, and the one that
/// programs read to the end of the arena.
static void addResident(RegionsOp regions, ConstantPool &pool,
                        ArrayRef<uint8_t> bytes) {
  // Whole cache lines, which the CPU then never shares with other data.
  std::vector<uint8_t> padded = bytes.vec();
  padded.resize(llvm::alignTo(bytes.size(), hw::cacheLineBytes));
  pool.append(padded);
  regions.setArena(llvm::alignTo(regions.getArena(), hw::cacheLineBytes) +
                   padded.size());
  regions->getParentOp()->setAttr(
      residentAttrName, Builder(regions).getI64IntegerAttr(padded.size()));
}

LogicalResult ethosu::placeWeights(ModuleOp module, const Backend &backend,
                                   const DenseSet<Filters> &resident) {
  FailureOr<RegionsOp> regions = getRegions(module);
  if (failed(regions))
    return failure();
  SmallVector<Operation *> users;
  module.walk([&](Operation *op) {
    if (getOpenWeights(op))
      users.push_back(op);
  });
  for (Operation *op : users)
    if (llvm::Error error = backend.verifyWeights(getOpenWeights(op)))
      return op->emitOpError(llvm::toString(std::move(error)));
  auto allWeights = llvm::map_to_vector(users, getOpenWeights);
  DenseSet<Filters> shared = findSharedFilters(allWeights);
  std::vector<const EncodedWeights *> encodings =
      encode(allWeights, *backend.getSystem().target, [&](WeightsAttr weights) {
        return backend.encodeWeights(weights);
      });

  ConstantPool pool(regions->getConstants());
  // Every stripe names the same bytes, which need only be hashed once.
  DenseMap<const void *, hw::Span> placed;
  auto getPlace = [&](const void *key, auto getBytes) {
    auto [entry, isNew] = placed.try_emplace(key);
    if (isNew)
      entry->second = pool.add(getBytes());
    return entry->second;
  };
  auto store = [&](ArrayRef<uint8_t> stream) {
    return getPlace(stream.data(), [&] { return stream; });
  };
  ConstantPool residentPool;
  auto keep = [&](ArrayRef<uint8_t> stream) {
    hw::Span span = residentPool.add(stream);
    span.region = hw::residentRegion;
    return span;
  };
  for (auto [op, weights, encoded] :
       llvm::zip_equal(users, allWeights, encodings)) {
    if (resident.contains(getFilters(weights))) {
      if (auto kernel = dyn_cast<KernelOpInterface>(op)) {
        Streams streams = getStreams(*encoded, keep);
        kernel.setStreams(streams.weights, streams.scales);
      } else {
        op->erase();
      }
      continue;
    }
    Contents copied{.weights = !weights.getStagesScalesOnly(),
                    .scales = weights.getStagesScalesOnly() ||
                              !shared.contains(getFilters(weights))};
    if (auto dma = dyn_cast<DmaOp>(op)) {
      if (failed(resolve(
              dma, getPlace(encoded, [&] { return join(*encoded, copied); }))))
        return failure();
      continue;
    }
    auto kernel = cast<KernelOpInterface>(op);
    SpanAttr staged = kernel.getStagedAttr();
    Streams streams = staged ? pack(*encoded, staged.getValue(), copied)
                             : getStreams(*encoded, store);
    if (staged && !copied.weights)
      streams.weights = llvm::map_to_vector(encoded->weights, store);
    if (staged && !copied.scales)
      streams.scales = llvm::map_to_vector(encoded->scales, store);
    kernel.setStreams(streams.weights, streams.scales);
  }
  if (!residentPool.getBytes().empty())
    addResident(*regions, pool, residentPool.getBytes());
  regions->setConstantsAttr(pool.getAttr(module.getContext()));
  return success();
}

namespace {
struct EncodeWeights : ethosu::impl::EncodeWeightsBase<EncodeWeights> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
  }

  LogicalResult run(ModuleOp module);
};
} // namespace

LogicalResult EncodeWeights::run(ModuleOp module) {
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend)
    return failure();
  if (residentBytes <= 0)
    return placeWeights(module, *backend, {});
  Location nowhere = UnknownLoc::get(&getContext());
  if (const hw::MemoryMode &mode = backend->getSystem().mode;
      mode.hasFastRegion())
    return emitError(nowhere)
           << "--resident-size keeps constants in the arena, which in "
           << mode.name << " is not the fast memory; choose Shared_Sram";
  if (module->hasAttr(separateIoAttrName))
    return emitError(nowhere, "--resident-size and --separate-io-regions both "
                              "need region 3; drop one of them");
  // The budget also pays for the gap up to the first whole cache line.
  FailureOr<RegionsOp> regions = getRegions(module);
  if (failed(regions))
    return failure();
  int64_t gap = llvm::offsetToAlignment(regions->getArena(),
                                        llvm::Align(hw::cacheLineBytes));
  FailureOr<DenseSet<Filters>> resident =
      chooseResidentFilters(module, *backend, residentBytes - gap);
  return failed(resident) ? failure()
                          : placeWeights(module, *backend, *resident);
}
