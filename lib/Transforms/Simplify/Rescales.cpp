//===- Rescales.cpp - Moves a scale into the op beside it -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TOSA spells a layer as an op and a RESCALE, and an addition as three RESCALEs
// around an ADD. The NPU scales as it computes. Each pattern leaves one scaling
// op fewer on the way to its result, so they end.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Simplify.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;

using Channels = std::vector<hw::ChannelScale>;

static bool areAllOne(ArrayRef<hw::ChannelScale> channels) {
  return llvm::all_of(channels,
                      [](auto channel) { return isOne(channel.scale); });
}

static bool isUniform(ArrayRef<hw::ChannelScale> channels) {
  return llvm::all_equal(channels) && channels.front().bias == 0;
}

//===----------------------------------------------------------------------===//
// Into the op before
//===----------------------------------------------------------------------===//

/// Whether the views that make `value` leave each channel in its place.
static bool keepsChannels(Value value) {
  auto view = value.getDefiningOp<ViewOp>();
  if (!view)
    return true;
  ArrayRef<int64_t> from = getShape(view.getSource()), to = getShape(view);
  IndexMap map = view.getMap();
  if (from.empty() || to.empty() || from.back() != to.back())
    return false;
  int64_t depth = to.back();
  std::optional<SmallVector<int64_t>> strides = map.getStrides(to);
  return strides && (depth == 1 || strides->pop_back_val() == 1) &&
         map.getOffset() % depth == 0 &&
         llvm::all_of(*strides,
                      [&](int64_t step) { return step % depth == 0; }) &&
         keepsChannels(view.getSource());
}

/// Whether the kind of `op` takes a scale for the whole of what it computes.
static bool takesScale(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([](BinaryElementwiseOp op) {
        return llvm::is_contained(
            {BinaryKind::Add, BinaryKind::Sub, BinaryKind::Mul}, op.getKind());
      })
      .Case(
          [](UnaryElementwiseOp op) { return op.getKind() == UnaryKind::Abs; })
      .Case([](PoolingOp op) { return op.isSum(); })
      .Case([](ReduceOp op) { return op.getKind() == ReduceKind::Sum; })
      .Case([](ResizeOp op) { return !op.getMean(); })
      .Default([](Operation *) { return true; });
}

/// Whether `op` stores its sums as they are. Its own description makes them
/// fit.
static bool storesBareSums(ScaledOpInterface op) {
  return !isa<PointwiseOpInterface, RescaleOp>(*op) && takesScale(op) &&
         getBits(op->getResult(0)) >= 32 && !op.getOutput().table &&
         areAllOne(op.getScales());
}

/// The scales with which `producer` would also apply `channels`, if any would.
static std::optional<Channels>
compose(ScaledOpInterface producer, const Channels &channels, Output &output) {
  Channels own = producer.getScales();
  if (isUniform(channels) && areAllOne(channels)) {
    output.stage.rounding = producer.getOutput().rounding;
    return own;
  }
  if (!areAllOne(own) || !takesScale(producer))
    return std::nullopt;
  if (!producer.hasChannelScales())
    return isUniform(channels) ? std::optional(Channels{channels.front()})
                               : std::nullopt;
  for (auto [index, channel] : llvm::enumerate(own)) {
    const hw::ChannelScale &next = channels[index % channels.size()];
    channel = {channel.bias + next.bias, next.scale};
  }
  return own;
}

/// `input`, with `channels` and `output` applied by the op that makes it.
static Value fuse(Operation *user, Operand input, const Channels &channels,
                  Output output, Rewriter &emit) {
  auto producer =
      dyn_cast_if_present<ScaledOpInterface>(findProducer(input.value, user));
  if (!producer)
    return {};
  Value source = producer->getResult(0);
  // An NPU may be unable to store 64 bits, so each user gets its own sums.
  bool isLong = getBits(source) == 64;
  bool isCheap = isa<PointwiseOpInterface>(*producer) &&
                 getBits(source) == 32 && getBits(producer->getOperand(0)) < 32;
  if ((!isLong && !isCheap && !getSoleSource(input.value)) ||
      (!llvm::all_equal(channels) && !keepsChannels(input.value)))
    return {};
  if (isLong && isa<PointwiseOpInterface>(*producer))
    return {};

  std::optional<Channels> scales = compose(producer, channels, output);
  if (!scales || !emit.backend.canScale(producer, *scales, output) ||
      (!storesBareSums(producer) && !isUnclamped(producer, input.with(source))))
    return {};
  if (isLong && !allowsWideSums(*scales, output) &&
      !getUnclampedBounds(producer).fits(int32Range))
    return {};

  ScaledOpInterface fused = rebuild(emit, producer, output);
  fused->setLoc(user->getLoc());
  fused.setScales(*scales);
  // The producer's result is known to fit, but a shift may hide a wider sum.
  if (output.bits < 64 &&
      (hasNoOverflow(producer) || areAllOne(producer.getScales())) &&
      (hasNoOverflow(user) ||
       (isa<IdentityOp>(user) && keepsWithinInt32(channels, output.stage))))
    assumeNoOverflow(fused->getResult(0));
  return repeatViews(emit, input.value, fused->getResult(0));
}

Value simplify::fuseIntoSums(ScaledOpInterface op, Rewriter &emit) {
  if (!isa<IdentityOp, RescaleOp>(*op) || getBits(op->getResult(0)) == 64)
    return {};
  auto rescale = dyn_cast<RescaleOp>(*op);
  Operand input = rescale ? Operand(rescale.getIfm(), rescale.getInput())
                          : getInput(cast<IdentityOp>(*op));
  Output output{getBits(op->getResult(0)), op.getOutput()};
  if (Value fused = fuse(op, input, op.getScales(), output, emit))
    return fused;
  // Sums of 64 bits that fit 32 can at least be stored and then scaled.
  if (getBits(input.value) != 64 || !getBounds(input).fits(int32Range))
    return {};
  Value sums = fuse(op, input, {{}}, Output::getPlain(32), emit);
  if (!sums)
    return {};
  Value result = emit.rescale(sums, op.getScales(), output);
  return hasNoOverflow(op) ? assumeNoOverflow(result) : result;
}

/// A constant for each channel, added to the sums of a layer, is its bias.
static Value fuseBias(BinaryElementwiseOp op, Rewriter &emit) {
  if (op.getKind() != BinaryKind::Add || getBits(op.getLhs()) != 32 ||
      getShape(op).empty() || !isOne(op.getScale()))
    return {};
  for (unsigned side : {0, 1}) {
    Value sums = op->getOperand(side), biases = op->getOperand(1 - side);
    auto layer = dyn_cast_if_present<ScaledOpInterface>(findProducer(sums, op));
    if (!layer || !layer.hasChannelScales() || !storesBareSums(layer) ||
        getShape(sums) != getShape(op) ||
        getNumElements(biases) != getShape(biases).back())
      continue;
    std::optional<Column> elements = evaluateConstant(biases);
    if (!elements || !getUnclampedBounds(op).fits(int32Range))
      continue;
    Channels channels;
    for (int64_t bias : *elements)
      channels.push_back({bias});
    if (Value fused = fuse(op, sums, channels, getOutput(op), emit))
      return fused;
  }
  return {};
}

/// The conversion leaves the scales of a constant for a sum to take in. This
/// folds those that none took.
static Value foldConstants(PointwiseOpInterface op, Rewriter &emit) {
  Value result = op->getResult(0);
  // A copy is what puts a constant into memory that the host can read.
  if (auto identity = dyn_cast<IdentityOp>(*op); identity && identity.isCopy())
    return {};
  if (!llvm::all_of(result.getUsers(), isEthosUOp))
    return {};
  Value folded = foldToConstant(emit, result);
  return folded == result ? Value() : folded;
}

//===----------------------------------------------------------------------===//
// Into the sum after
//===----------------------------------------------------------------------===//

namespace {
/// A tensor, as a gain of a narrow one.
struct ScaledOperand {
  /// Looks through the identities that make `operand`, while one gain can stand
  /// for them all.
  static std::optional<ScaledOperand> find(Operand operand, Operation *user,
                                           unsigned depth = 0);
  /// `operand` itself, if it is narrow.
  static std::optional<ScaledOperand> get(Operand operand);
  Operand emit(Emitter &emit) const;

  Operand source;
  Gain gain;
  /// The results of those identities or their views, from the first.
  SmallVector<Value> steps;
};
} // namespace

std::optional<ScaledOperand>
ScaledOperand::find(Operand operand, Operation *user, unsigned depth) {
  // A factor and a scale, each of which may have been narrowed and widened.
  constexpr unsigned mostIdentities = 4;
  auto identity =
      dyn_cast_if_present<IdentityOp>(findProducer(operand.value, user));
  if (identity && depth < mostIdentities &&
      isUnclamped(identity, operand.with(identity))) {
    std::optional<ScaledOperand> inner =
        find(getInput(identity), user, depth + 1);
    hw::Scale scale = identity.getScale();
    // A gain rounds only once, so a second scale must start a new one.
    if (inner && !inner->gain.isFactor() && !isOne(scale))
      inner = get(getInput(identity));
    if (inner) {
      if (!isOne(scale))
        inner->gain =
            Gain::get(inner->gain.factor, scale, identity.getOutput().rounding);
      inner->steps.push_back(operand.value);
      return inner;
    }
  }
  return get(operand);
}

std::optional<ScaledOperand> ScaledOperand::get(Operand operand) {
  unsigned bits = getBits(operand.value);
  if (bits == 8 || (bits == 16 && operand.zeroPoint == 0))
    return ScaledOperand{operand};
  return std::nullopt;
}

Operand ScaledOperand::emit(Emitter &emit) const {
  Value value = source.value;
  for (Value step : steps)
    value = repeatViews(emit, step, value);
  return source.with(value);
}

static Value fuseGains(BinaryElementwiseOp op, Rewriter &emit) {
  BinaryKind kind = op.getKind();
  if ((kind != BinaryKind::Add && kind != BinaryKind::Sub) ||
      op.getOperandScaling() || op.getScale().multiplier > INT32_MAX)
    return {};
  auto lhs = ScaledOperand::find(getInput(op, 0), op);
  auto rhs = ScaledOperand::find(getInput(op, 1), op);
  if (!lhs || !rhs ||
      getBits(lhs->source.value) != getBits(rhs->source.value) ||
      lhs->source.isUnsigned != rhs->source.isUnsigned ||
      (lhs->steps.empty() && rhs->steps.empty()))
    return {};
  // Operands that were rounded to few bits are cheaper to compute as they are.
  if (getBits(op.getLhs()) < 32 &&
      !(lhs->gain.isFactor() && rhs->gain.isFactor()))
    return {};
  if (!Bounds::combine(
           getBounds(getInput(op, 0)), getBounds(getInput(op, 1)),
           [&](int64_t a, int64_t b) { return applyBinary(kind, a, b); })
           .fits(int32Range))
    return {};
  Operand first = lhs->emit(emit), second = rhs->emit(emit);
  return emit.scaledAdd(kind, first, lhs->gain, second, rhs->gain,
                        getOutput(op), op.getScale());
}

/// A whole factor and then a scale, on one tensor, are a sum with zero.
static Value fuseFactor(IdentityOp op, Rewriter &emit) {
  if (getBits(op.getIfm()) == 8 || getBits(op) >= 32)
    return {};
  auto input = ScaledOperand::find(getInput(op), op);
  if (!input || input->steps.empty() || !input->gain.isFactor())
    return {};
  Operand source = input->emit(emit);
  return emit.scaledAdd(BinaryKind::Add, source, input->gain,
                        {emit.scalar(source.value, 0), 0, source.isUnsigned},
                        {}, getOutput(op), op.getScale());
}

void simplify::populateGainPatterns(RewriteSet &patterns) {
  patterns.add("fuse-gains", fuseGains);
}

void simplify::populateRescalePatterns(RewriteSet &patterns) {
  patterns.add("fold-constants", foldConstants);
  patterns.add("fuse-bias", fuseBias);
  patterns.add("fuse-rescale", fuseIntoSums);
  patterns.add("fuse-factor", fuseFactor);
}
