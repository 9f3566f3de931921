//===- Weights.cpp - Encoding weights and placing constants ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Channels.h"
#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/Constants.h"
#include "WeightCache.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

WeightsAttr npu::getWeights(ScaledOpInterface op, hw::Range channels,
                            const StreamFormat &format) {
  Builder builder(op.getContext());
  SmallVector<int64_t> shape{channels.size(), 1, 1, 1}, records;
  auto input = builder.getAttr<InputAttr>(0, false);
  hw::Window window;
  unsigned ifmBytes = 1;
  MapAttr map;
  ElementsAttr data;
  std::vector<hw::ChannelScale> scales;
  if (auto convolution = dyn_cast<ConvolutionOpInterface>(*op)) {
    ConstantView source = *ConstantView::get(convolution.getWeights());
    shape.assign(getShape(convolution.getWeights()));
    SmallVector<int64_t> strides = *source.map.getStrides(shape);
    shape[0] = channels.size();
    map = builder.getAttr<MapAttr>(IndexMap(
        source.map.getOffset() + channels.begin * strides[0], shape, strides));
    data = source.data;
    input = convolution.getWeightInputAttr();
    window = convolution.getWindow();
    ifmBytes = getBits(op->getOperand(0)) / 8;
    scales = getChannelScales(convolution, channels);
  } else {
    scales =
        ArrayRef(op.getScales()).slice(channels.begin, channels.size()).vec();
  }
  for (auto [bias, scale] : scales)
    records.append({bias, scale.multiplier, scale.shift});

  // Every block that holds all the channels reads them in the same order.
  return builder.getAttr<WeightsAttr>(
      builder.getDenseI64ArrayAttr(shape), map, input,
      isa<DepthwiseConv2DOp>(*op),
      builder.getDenseI64ArrayAttr({window.dilationY, window.dilationX}),
      ifmBytes, std::min(format.blockDepth, shape[0]), format.traversal,
      format.microBlockDepth
          ? builder.getDenseI64ArrayAttr({window.strideY, window.strideX})
          : nullptr,
      format.microBlockDepth, format.accumulatorBits,
      /*stages_scales_only=*/false, builder.getDenseI64ArrayAttr(records),
      data);
}

WeightsAttr npu::stageScalesOnly(WeightsAttr weights) {
  return WeightsAttr::get(
      weights.getContext(), weights.getShape(), weights.getMap(),
      weights.getInput(), weights.getDepthwise(), weights.getDilation(),
      weights.getIfmBytes(), weights.getBlockDepth(), weights.getTraversal(),
      weights.getStride(), weights.getMicroBlockDepth(),
      weights.getAccumulatorBits(), /*stages_scales_only=*/true,
      weights.getChannels(), weights.getData());
}

std::vector<hw::ChannelScale> npu::readChannelScales(WeightsAttr weights) {
  std::vector<hw::ChannelScale> channels;
  for (ArrayRef<int64_t> rest = weights.getChannels(); !rest.empty();
       rest = rest.drop_front(3))
    channels.push_back(
        {rest[0],
         {static_cast<uint32_t>(rest[1]), static_cast<uint32_t>(rest[2])}});
  return channels;
}

std::vector<int16_t> npu::readWeights(WeightsAttr weights) {
  return ConstantView{weights.getData(), weights.getMap().getValue()}
      .read<int16_t>(weights.getInput());
}

std::vector<const EncodedWeights *>
npu::encode(ArrayRef<WeightsAttr> weights, const hw::Target &target,
            function_ref<EncodedWeights(WeightsAttr)> encodeOne) {
  if (weights.empty())
    return {};
  MLIRContext *context = weights.front().getContext();
  WeightCache &cache = *context->getLoadedDialect<NPUDialect>()->weightCache;
  std::lock_guard lock(cache.mutex);

  std::vector<const EncodedWeights *> results;
  std::vector<std::pair<WeightsAttr, EncodedWeights *>> missing;
  for (WeightsAttr attr : weights) {
    std::unique_ptr<EncodedWeights> &entry = cache.entries[{attr, &target}];
    if (!entry) {
      entry = std::make_unique<EncodedWeights>();
      missing.emplace_back(attr, entry.get());
    }
    results.push_back(entry.get());
  }
  parallelForEach(context, missing,
                  [&](auto job) { *job.second = encodeOne(job.first); });
  return results;
}

ConstantPool::ConstantPool(ElementsAttr initial) {
  ArrayRef<char> raw = getRawBytes(initial);
  bytes.assign(raw.begin(), raw.end());
  // A splat holds only its first byte.
  bytes.resize(llvm::alignTo(initial.size(), 16),
               raw.empty() ? 0 : raw.front());
}

hw::Span ConstantPool::append(ArrayRef<uint8_t> data) {
  hw::Span span{hw::constantRegion, std::ssize(bytes), std::ssize(data)};
  llvm::append_range(bytes, data);
  bytes.resize(llvm::alignTo(bytes.size(), alignment));
  return span;
}

hw::Span ConstantPool::add(ArrayRef<uint8_t> data) {
  uint64_t hash = llvm::xxh3_64bits(data);
  for (auto [_, span] : llvm::make_range(spansByHash.equal_range(hash)))
    if (ArrayRef(bytes).slice(span.offset, span.length) == data)
      return span;
  return spansByHash.emplace(hash, append(data))->second;
}

ElementsAttr ConstantPool::getAttr(MLIRContext *context) const {
  return getElementsAttr(
      RankedTensorType::get({std::ssize(bytes)}, IntegerType::get(context, 8)),
      bytes);
}
