//===- Channels.cpp - Leave out channels that are constant ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Training leaves some filters with nothing but zeros. Their channels are
// constants, which the next full convolution can hold in its bias.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"
#include "Transforms/Utils/WindowCall.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;
using Kind = WindowCall::Kind;

/// For each channel of a tensor, the value of all its elements, if it has one.
using Constants = SmallVector<std::optional<int64_t>>;

static bool isZero(int64_t value) { return value == 0; }

static bool isFull(const WindowCall &call) {
  return call.kind == Kind::Conv &&
         call.getFilterDepth() == call.getInputDepth();
}

/// Looks at just the first weights of each filter, which is enough to tell for
/// nearly all layers that none is zero.
static bool mayHaveZeroFilter(Operation *op) {
  auto convolution = dyn_cast<ConvolutionOpInterface>(op);
  if (!convolution)
    return false;
  Value value = convolution.getWeights();
  ConstantView weights = *ConstantView::get(value);
  int64_t filters = getShape(value)[0], size = getNumElements(value) / filters;
  int64_t probes = std::min<int64_t>(size, 16);
  std::optional<IndexMap> map =
      IndexMap(0, {filters, probes}, {size, 1}).then(weights.map);
  if (!map)
    return true;
  std::vector<int64_t> first = ConstantView{weights.data, *map}.read<int64_t>(
      convolution.getWeightInputAttr());
  return llvm::any_of(llvm::seq(filters), [&](int64_t filter) {
    return llvm::all_of(ArrayRef(first).slice(filter * probes, probes), isZero);
  });
}

/// A full convolution, and then the ops that keep its channels apart on their
/// only way to `value`. Empty if there is no such convolution.
static SmallVector<Operation *> getChain(Value value) {
  SmallVector<Operation *> chain;
  int64_t depth = getShape(value).back();
  while (value.hasOneUse() && !getShape(value).empty() &&
         getShape(value).back() == depth) {
    Operation *op = value.getDefiningOp();
    chain.insert(chain.begin(), op);
    if (auto view = dyn_cast_if_present<ViewOp>(op); view && view.isReshape()) {
      value = view.getSource();
      continue;
    }
    auto window = dyn_cast_if_present<WindowOpInterface>(op);
    if (!window || getBits(value) == 32)
      break;
    OutputStage stage = window.getOutput();
    if (stage.activation != hw::Activation::None && getBits(value) != 8)
      break;
    if (isa<Conv2DOp>(op))
      return isFull(WindowCall(window)) ? chain : SmallVector<Operation *>();
    value = op->getOperand(0);
  }
  return {};
}

/// What every tap sees of a channel that holds `constant`.
static std::optional<int64_t> getTap(const WindowCall &call,
                                     std::optional<int64_t> constant) {
  if (!constant)
    return std::nullopt;
  int64_t tap = decode(*constant, call.input) - call.input.zeroPoint;
  bool skipsPadding = call.kind == Kind::Max || call.kind == Kind::Average;
  bool seesZeros =
      call.upscale == hw::Upscale::Zeros || (call.isPadded() && !skipsPadding);
  return tap == 0 || !seesZeros ? std::optional(tap) : std::nullopt;
}

/// `constants` has nothing for the input of a full convolution.
static void propagate(const WindowCall &call, Constants &constants) {
  if (!call.hasWeights()) {
    int64_t count = call.kind == Kind::Sum ? call.getNumTaps() : 1;
    for (std::optional<int64_t> &constant : constants) {
      constant = getTap(call, constant);
      if (constant)
        constant =
            evaluate(*constant * count, call.channels[0].scale, call.output);
    }
    return;
  }
  std::vector<int64_t> weights = call.readWeights();
  size_t size = weights.size() / constants.size();
  for (auto [index, constant, channel] :
       llvm::enumerate(constants, call.channels)) {
    ArrayRef<int64_t> filter = ArrayRef(weights).slice(index * size, size);
    constant = llvm::all_of(filter, isZero) ? 0 : getTap(call, constant);
    if (constant)
      constant = evaluate(*constant * llvm::sum_of(filter) + channel.bias,
                          channel.scale, call.output);
  }
}

/// The runs of `size` values whose number, modulo the channels, is `kept`.
template <typename T>
static std::vector<T> keep(const std::vector<T> &values, size_t size,
                           const llvm::BitVector &kept) {
  std::vector<T> result;
  for (size_t run = 0; run * size < values.size(); ++run)
    if (kept[run % kept.size()])
      llvm::append_range(result, ArrayRef(values).slice(run * size, size));
  return result;
}

/// Emits `op` for just the `kept` channels, which `input` has unless it is
/// null.
static Value emitKept(Operation *op, Value input, const llvm::BitVector &kept,
                      Rewriter &outer) {
  OpBuilder::InsertionGuard guard(outer.base);
  outer.base.setInsertionPoint(op);
  Emitter emit(outer.base, op->getLoc());
  if (auto view = dyn_cast<ViewOp>(op)) {
    SmallVector<int64_t> shape(getShape(view));
    shape.back() = kept.count();
    return emit.reshape(input, shape);
  }
  WindowCall call(cast<WindowOpInterface>(op));
  if (input)
    call.input.value = input;
  if (call.hasWeights()) {
    SmallVector<int64_t> shape(getShape(call.weights.value));
    shape.front() = kept.count();
    call.setWeights(emit, shape,
                    keep(call.readWeights(),
                         call.getNumTaps() * call.getFilterDepth(), kept));
    call.channels = keep(call.channels, 1, kept);
  }
  return call.emit(emit);
}

static Value dropConstantChannels(Conv2DOp op, Rewriter &emit) {
  SmallVector<Operation *> chain = getChain(op.getIfm());
  if (llvm::none_of(chain, mayHaveZeroFilter))
    return {};
  WindowCall call(op);
  if (!isFull(call))
    return {};
  size_t depth = call.getInputDepth();
  Constants constants(depth);
  for (Operation *link : chain)
    if (auto window = dyn_cast<WindowOpInterface>(link))
      propagate(WindowCall(window), constants);

  std::vector<int64_t> weights = call.readWeights();
  llvm::BitVector kept(depth);
  for (size_t channel = 0; channel < depth; ++channel) {
    if (getTap(call, constants[channel]))
      continue;
    for (size_t index = channel; index < weights.size() && !kept[channel];
         index += depth)
      kept[channel] = weights[index] != 0;
  }
  // A partly filled micro-block saves no time, and puts pixels out of line with
  // the bus.
  size_t lanes = emit.limits.inputLanes, unit = depth % lanes == 0 ? lanes : 1;
  while (kept.none() || kept.count() % unit != 0)
    kept.set(kept.find_first_unset());
  if (kept.all())
    return {};

  size_t size = weights.size() / call.channels.size();
  for (auto [index, weight] : llvm::enumerate(weights))
    if (weight != 0 && !kept[index % depth])
      call.channels[index / size].bias +=
          weight * *getTap(call, constants[index % depth]);
  SmallVector<int64_t> shape(getShape(call.weights.value));
  shape.back() = kept.count();
  call.setWeights(emit, shape, keep(weights, 1, kept));
  call.input.value = nullptr;
  for (Operation *link : chain)
    call.input.value = emitKept(link, call.input.value, kept, emit);
  return call.emit(emit);
}

void simplify::populateChannelPatterns(RewriteSet &patterns) {
  patterns.add("drop-constant-channels", dropConstantChannels);
}
