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

WeightsAttr npu::getWeights(ConvolutionOpInterface op, hw::Range channels,
                            int64_t blockDepth, hw::Traversal traversal) {
  ConstantView source = *ConstantView::get(op.getWeights());
  SmallVector<int64_t> shape(getShape(op.getWeights()));
  SmallVector<int64_t> strides = *source.map.getStrides(shape);
  shape[0] = channels.size();
  IndexMap map(source.map.getOffset() + channels.begin * strides[0], shape,
               strides);

  SmallVector<int64_t> records;
  for (auto [bias, scale] : getChannelScales(op, channels))
    records.append({bias, scale.multiplier, scale.shift});

  Builder builder(op.getContext());
  hw::Window window = op.getWindow();
  // Every block that holds all the channels reads them in the same order.
  return builder.getAttr<WeightsAttr>(
      builder.getDenseI64ArrayAttr(shape), builder.getAttr<MapAttr>(map),
      op.getWeightInputAttr(), isa<DepthwiseConv2DOp>(op),
      builder.getDenseI64ArrayAttr({window.dilationY, window.dilationX}),
      getBits(op->getOperand(0)) / 8, std::min(blockDepth, shape[0]), traversal,
      builder.getDenseI64ArrayAttr(records), source.data);
}

static EncodedWeights encodeOne(WeightsAttr attr,
                                const u55::U55Target &target) {
  ArrayRef<int64_t> shape = attr.getShape(), dilation = attr.getDilation();
  u55::WeightFormat format{attr.getDepthwise(),
                           shape[0],
                           shape[3],
                           {shape[1], shape[2], 1, 1, dilation[0], dilation[1]},
                           attr.getIfmBytes(),
                           attr.getBlockDepth(),
                           attr.getTraversal()};
  ConstantView values{attr.getData(), attr.getMap().getValue()};

  std::vector<hw::ChannelScale> channels;
  for (ArrayRef<int64_t> rest = attr.getChannels(); !rest.empty();
       rest = rest.drop_front(3))
    channels.push_back(
        {rest[0],
         {static_cast<uint32_t>(rest[1]), static_cast<uint32_t>(rest[2])}});
  return {target.encodeWeights(format, values.read<int16_t>(attr.getInput())),
          target.encodeScales(channels)};
}

std::vector<const EncodedWeights *> npu::encode(ArrayRef<WeightsAttr> weights,
                                                const u55::U55Target &target) {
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
  parallelForEach(context, missing, [&](auto job) {
    *job.second = encodeOne(job.first, target);
  });
  return results;
}

ConstantPool::ConstantPool(ElementsAttr initial) {
  ArrayRef<char> raw = getRawBytes(initial);
  bytes.assign(raw.begin(), raw.end());
  // A splat holds only its first byte.
  bytes.resize(llvm::alignTo(initial.size(), 16),
               raw.empty() ? 0 : raw.front());
}

hw::Span ConstantPool::add(ArrayRef<uint8_t> data) {
  uint64_t hash = llvm::xxh3_64bits(data);
  for (auto [_, span] : llvm::make_range(spansByHash.equal_range(hash)))
    if (ArrayRef(bytes).slice(span.offset, span.length) == data)
      return span;
  hw::Span span{hw::constantRegion, std::ssize(bytes), std::ssize(data)};
  llvm::append_range(bytes, data);
  bytes.resize(llvm::alignTo(bytes.size(), 16));
  return spansByHash.emplace(hash, span)->second;
}

ElementsAttr ConstantPool::getAttr(MLIRContext *context) const {
  return getElementsAttr(
      RankedTensorType::get({std::ssize(bytes)}, IntegerType::get(context, 8)),
      bytes);
}
