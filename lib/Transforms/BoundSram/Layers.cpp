//===- Layers.cpp - A source network as layers and tensors ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The bounds must not exceed what Arm's compiler takes. So wherever it might
// fuse an operator away or leave weights in flash, this assumes that it does.
//
//===----------------------------------------------------------------------===//

#include "Layers.h"
#include "Backend/Common/Model/Limits.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "EthosU/Hardware/Target.h"
#include "Transforms/Schedule/Stages.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::bounds;

/// Weights are copied in slices of at least 16 channels, through two buffers.
constexpr int64_t bufferedChannels = 32;
/// Each channel has a bias and a scale beside its weights.
constexpr int64_t scaleBytes = 10;
/// Runs of zeros let the weight codec get a little below the entropy of single
/// weights, so only this share of that is counted.
constexpr double leastShareOfEntropy = 0.9;

static ArrayRef<int64_t> getDimensions(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() ? type.getShape() : ArrayRef<int64_t>();
}

static int64_t countElements(Value value) {
  return ShapedType::getNumElements(getDimensions(value));
}

static int64_t getElementBytes(Value value) {
  return getSizeOrZero(value) / std::max<int64_t>(countElements(value), 1);
}

//===----------------------------------------------------------------------===//
// Weights
//===----------------------------------------------------------------------===//

/// Empty unless `filter` is a constant of 8-bit weights.
static ArrayRef<uint8_t> getWeights(Value filter) {
  std::optional<ArrayRef<uint8_t>> bytes;
  if (auto constant = filter.getDefiningOp<tosa::ConstOp>())
    bytes = tfl::getBytes(constant.getValues());
  else if (filter.getDefiningOp<tfl::ConstOp>())
    bytes = tfl::getConstantBytes(filter);
  return bytes && std::ssize(*bytes) == countElements(filter)
             ? *bytes
             : ArrayRef<uint8_t>();
}

/// The size of the first `channels` output channels, once compressed.
static int64_t estimateEncodedBytes(Value filter, int64_t channels) {
  ArrayRef<uint8_t> weights = getWeights(filter);
  if (weights.empty() || getDimensions(filter).empty())
    return 0;
  int64_t depth = getDimensions(filter).front();
  channels = std::min(channels, depth);
  weights = weights.take_front(weights.size() / depth * channels);
  std::array<int64_t, 256> counts{};
  for (uint8_t weight : weights)
    ++counts[weight];
  double bits = 0;
  for (int64_t count : counts)
    if (count)
      bits += count * std::log2(double(weights.size()) / count);
  return int64_t(leastShareOfEntropy * bits / 8) + scaleBytes * channels;
}

/// Weights are worth a copy to SRAM only if they are read more than once.
static int64_t getWeightBufferBytes(Operation *op, const hw::System &system) {
  if (system.mode.constantPort == system.mode.cachePort)
    return 0;
  Value filter = op->getOperand(1), result = op->getResult(0);
  // Two layers in a row with the same weights keep all of them.
  if (Operation *previous = op->getOperand(0).getDefiningOp();
      previous && llvm::is_contained(previous->getOperands(), filter))
    return estimateEncodedBytes(filter, INT64_MAX);

  // The NPU reads the weights again for each block of pixels. A block has two
  // sets of 4-byte accumulators, which must fit in the NPU.
  if (countElements(result) == 0 || getDimensions(result).empty())
    return 0;
  int64_t depth = getDimensions(result).back();
  int64_t accumulators =
      countElements(result) / depth * std::min(depth, bufferedChannels);
  return 2 * 4 * accumulators > system.target->getLimits().accumulatorBytes
             ? estimateEncodedBytes(filter, bufferedChannels)
             : 0;
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

/// Whether `op` only moves axes of size 1, and so moves no byte.
static bool keepsOrder(Operation *op) {
  auto getLongAxes = [](Value value) {
    return llvm::filter_to_vector(getDimensions(value),
                                  [](int64_t size) { return size != 1; });
  };
  return getLongAxes(op->getOperand(0)) == getLongAxes(op->getResult(0));
}

static bool isView(Operation *op) {
  if (isa<tfl::TransposeOp, tosa::TransposeOp>(op))
    return keepsOrder(op);
  // An addition can rescale its operands as it reads them.
  if (isa<tfl::QuantizeOp>(op))
    return !isa<FloatType>(getElementTypeOrSelf(op->getOperand(0)));
  // Padding joins a convolution, and so does the batching that dilates one.
  return isa<tfl::ReshapeOp, tfl::SqueezeOp, tfl::ExpandDimsOp, tfl::SliceOp,
             tfl::StridedSliceOp, tfl::SplitOp, tfl::SplitVOp, tfl::UnpackOp,
             tfl::PadOp, tfl::PadV2Op, tfl::SpaceToBatchNdOp,
             tfl::BatchToSpaceNdOp, tosa::ReshapeOp, tosa::SliceOp, tosa::PadOp,
             tosa::RescaleOp, tosa::IdentityOp>(op);
}

static bool isElementwise(Operation *op) {
  return op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>() ||
         isa<tosa::MulOp, tosa::NegateOp, tosa::TableOp, tosa::CastOp,
             tfl::AddOp, tfl::SubOp, tfl::MulOp, tfl::MaximumOp, tfl::MinimumOp,
             tfl::SquaredDifferenceOp, tfl::PReluOp, tfl::AbsOp, tfl::CastOp,
             tfl::EluOp, tfl::ExpOp, tfl::GeluOp, tfl::HardSwishOp,
             tfl::LeakyReluOp, tfl::LogOp, tfl::LogisticOp, tfl::NegOp,
             tfl::ReluOp, tfl::Relu6Op, tfl::Relu0To1Op, tfl::ReluN1To1Op,
             tfl::RsqrtOp, tfl::SqrtOp, tfl::TanhOp>(op);
}

/// The height of the window of a convolution or a pool, or else 0.
static int64_t getWindowRows(Operation *op) {
  auto getFilterSize = [&](size_t axis) -> int64_t {
    ArrayRef<int64_t> shape = getDimensions(op->getOperand(1));
    return axis < shape.size() ? shape[axis] : 1;
  };
  return TypeSwitch<Operation *, int64_t>(op)
      .Case<tfl::Conv2DOp, tfl::DepthwiseConv2DOp, tosa::Conv2DOp>(
          [&](auto) { return getFilterSize(1); })
      .Case([&](tosa::DepthwiseConv2DOp) { return getFilterSize(0); })
      .Case<tfl::AveragePool2DOp, tfl::MaxPool2DOp>(
          [](auto pool) { return pool.getFilterHeight(); })
      .Case<tosa::AvgPool2dOp, tosa::MaxPool2dOp>(
          [](auto pool) { return pool.getKernel().front(); })
      .Default(int64_t(0));
}

/// A dilated filter is filled with zeros, and is seldom copied.
static bool mayBufferWeights(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([](tfl::Conv2DOp conv) {
        return conv.getDilationHFactor() == 1 && conv.getDilationWFactor() == 1;
      })
      .Case([](tosa::Conv2DOp conv) {
        return conv.getDilation() == ArrayRef<int64_t>{1, 1};
      })
      .Default(llvm::IsaPred<tfl::FullyConnectedOp>);
}

/// Everything about the layer but its tensors.
static Layer describe(Operation *op, const hw::System &system) {
  using Kind = Layer::Kind;
  if (isView(op))
    return {.kind = Kind::View, .canCascade = true};
  if (isElementwise(op))
    return {.kind = Kind::InPlace, .canCascade = true};
  // Each piece can be written straight to its place.
  if (isa<tfl::ConcatenationOp, tfl::PackOp, tosa::ConcatOp>(op))
    return {.kind = Kind::InPlace};
  // It holds the exponentials and their quotients at once, both in 32 bits.
  if (isa<tfl::SoftmaxOp>(op) && getElementBytes(op->getOperand(0)) <= 2)
    return {.kind = Kind::InPlace,
            .workingBytes = 2 * 4 * countElements(op->getResult(0))};
  int64_t windowRows = getWindowRows(op);
  return {// A dense layer on several rows is a convolution.
          .canCascade = windowRows > 0 || isa<tfl::FullyConnectedOp>(op),
          .windowRows = windowRows,
          .weightBufferBytes =
              mayBufferWeights(op) ? getWeightBufferBytes(op, system) : 0};
}

//===----------------------------------------------------------------------===//
// The network
//===----------------------------------------------------------------------===//

namespace {
class NetworkReader {
public:
  explicit NetworkReader(const hw::System &system) : system(system) {}

  Network read(Block &body, bool preserveInputs) &&;

private:
  void addTensor(Value value, int64_t elementBytes, Layer *producer);
  void addLayer(Operation *op, ValueRange alsoRead);

  const hw::System &system;
  Network network;
  DenseMap<Value, unsigned> tensorOf;
};
} // namespace

void NetworkReader::addTensor(Value value, int64_t elementBytes,
                              Layer *producer) {
  if (getSizeOrZero(value) == 0)
    return;
  ArrayRef<int64_t> shape = getDimensions(value);
  unsigned index = tensorOf[value] = network.tensors.size();
  Tensor tensor{.storage = index,
                .elementBytes = elementBytes,
                .bytes = countElements(value) * elementBytes,
                .rows = shape.size() > 2 ? shape[shape.size() - 3] : 1};
  if (producer) {
    tensor.producer = network.layers.size();
    if (producer->kind == Layer::Kind::View)
      tensor.storage = network.tensors[producer->inputs.front()].storage;
    producer->outputs.push_back(index);
  }
  network.tensors.push_back(tensor);
}

void NetworkReader::addLayer(Operation *op, ValueRange alsoRead) {
  SetVector<Value> operands(op->operand_begin(), op->operand_end());
  operands.insert_range(alsoRead);
  getUsedValuesDefinedAbove(op->getRegions(), operands);
  SmallVector<unsigned, 2> inputs;
  int64_t widestInput = 0;
  for (Value operand : operands) {
    if (auto found = tensorOf.find(operand); found != tensorOf.end()) {
      inputs.push_back(found->second);
      widestInput =
          std::max(widestInput, network.tensors[found->second].elementBytes);
    }
  }
  bool isTerminator = op->hasTrait<OpTrait::IsTerminator>();
  // What follows from constants alone is a constant.
  if (inputs.empty() && isMemoryEffectFree(op) && !isTerminator)
    return;

  Layer layer = inputs.empty() ? Layer() : describe(op, system);
  layer.inputs = std::move(inputs);
  for (Value result : op->getResults()) {
    // Wide sums and floats between narrow tensors are fused away, as the 32-bit
    // result of a TOSA convolution is.
    int64_t bytes = getElementBytes(result);
    bool isOutput = llvm::any_of(result.getUsers(), [](Operation *user) {
      return user->hasTrait<OpTrait::IsTerminator>();
    });
    bool isFused = bytes > 2 && widestInput > 0 && !isOutput;
    addTensor(result, isFused ? std::min(bytes, widestInput) : bytes, &layer);
  }
  network.layers.push_back(std::move(layer));
}

Network NetworkReader::read(Block &body, bool preserveInputs) && {
  for (Value argument : body.getArguments())
    addTensor(argument, getElementBytes(argument), nullptr);
  for (Operation &op : body.without_terminator())
    addLayer(&op, {});
  addLayer(body.getTerminator(),
           preserveInputs ? ValueRange(body.getArguments()) : ValueRange());
  return std::move(network);
}

Network Network::get(Block &body, const hw::System &system,
                     bool preserveInputs) {
  return NetworkReader(system).read(body, preserveInputs);
}
