//===- Overflow.cpp - Saturate on an NPU that wraps -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The dialect's ops saturate at 32 bits, and a U85 keeps the low bits. Nearly
// every op is seen to stay in range, and gets `ethosu.no_overflow`. The rest
// become several that do.
//
// Three values can wrap: what the op computes before its scale, that value
// scaled, and the scaled value plus the output's zero point.
//
//===----------------------------------------------------------------------===//

#include "Forms.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/Bounds.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu;
using enum BinaryKind;

//===----------------------------------------------------------------------===//
// Proofs
//===----------------------------------------------------------------------===//

static bool fitsWithZeroPoint(IntRange range, const OutputStage &stage) {
  return int32Range.contains(range.min + std::min(stage.zeroPoint, 0)) &&
         int32Range.contains(range.max + std::max(stage.zeroPoint, 0));
}

/// The kind of `op`, if it combines two tensors of int32.
static std::optional<BinaryKind> getWideKind(Operation *op) {
  auto binary = dyn_cast<BinaryElementwiseOp>(op);
  return binary && getBits(binary.getLhs()) == 32
             ? std::optional(binary.getKind())
             : std::nullopt;
}

static bool isWideSum(Operation *op) {
  return getWideKind(op) == Add || getWideKind(op) == Sub;
}

static bool isWideAbs(Operation *op) {
  auto unary = dyn_cast<UnaryElementwiseOp>(op);
  return unary && unary.getKind() == UnaryKind::Abs &&
         getBits(unary.getIfm()) == 32;
}

/// Whether what `op` computes can wrap even before it is scaled.
static bool mayWrapUnscaled(Operation *op) {
  return isWideSum(op) || isWideAbs(op);
}

/// Whether the description of `op` lets its sums take 48 bits with these
/// scales.
static bool mayHaveWideSums(Operation *op, ArrayRef<hw::ChannelScale> channels,
                            const Output &output) {
  if (isa<RescaleOp>(op))
    return getBits(op->getOperand(0)) == 64;
  bool hasWideInput = getBits(op->getOperand(0)) == 16 ||
                      (isa<MatMulOp>(op) && getBits(op->getOperand(1)) == 16);
  return isa<ConvolutionOpInterface, TransposeConv2DOp, MatMulOp, RowProductOp,
             ResizeOp>(op) &&
         hasWideInput && allowsWideSums(channels, output);
}

/// A copy of `op` with other scales, which is in no block.
static OwningOpRef<ScaledOpInterface>
withScales(ScaledOpInterface op, ArrayRef<hw::ChannelScale> channels) {
  OwningOpRef<ScaledOpInterface> copy = cast<ScaledOpInterface>(op->clone());
  copy.get()->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  copy.get().setScales(channels);
  return copy;
}

/// Whether the sums of `op` fit 32 bits, before their scales.
static bool hasNarrowSums(ScaledOpInterface op,
                          ArrayRef<hw::ChannelScale> channels) {
  auto biases = llvm::map_to_vector(
      channels, [](auto &channel) { return hw::ChannelScale{channel.bias}; });
  return getUnclampedBounds(withScales(op, biases).get()).fits(int32Range);
}

bool u85::mayWrapWideSums(ScaledOpInterface op,
                          ArrayRef<hw::ChannelScale> channels,
                          const Output &output) {
  // A wide result must hold its value.
  if (output.stage.getClampedBits(output.bits) >= 32 ||
      !mayHaveWideSums(op, channels, output))
    return false;
  return !fitsWithZeroPoint(
             getUnclampedBounds(withScales(op, channels).get()).getRange(),
             output.stage) &&
         !hasNarrowSums(op, channels);
}

/// Whether `op` cannot overflow, whatever its inputs are. That is quick to see.
static bool fitsByTypes(ScaledOpInterface op, const OutputStage &stage) {
  std::vector<hw::ChannelScale> channels = op.getScales();
  Output output{getBits(op->getResult(0)), stage};
  auto pool = dyn_cast<PoolingOp>(*op);
  auto unary = dyn_cast<UnaryElementwiseOp>(*op);
  if (output.bits == 64 || getWideKind(op) == Shl || (pool && !pool.isSum()) ||
      (unary && unary.getKind() != UnaryKind::Abs))
    return true;
  if (mayWrapUnscaled(op))
    return false;
  bool hasWideValue =
      getWideKind(op) == Mul || mayHaveWideSums(op, channels, output);
  return (!hasWideValue && keepsWithinInt32(channels, stage)) ||
         fitsWithZeroPoint(getUnclampedBoundsByTypes(op).getRange(), stage);
}

bool u85::hasRoomForZeroPoint(ScaledOpInterface op, const OutputStage &stage) {
  // `ethosu.no_overflow` holds only for the present zero point. A copy lacks
  // it.
  return !hasNoOverflow(op)
             ? fitsByTypes(op, stage)
             : fitsByTypes(withScales(op, op.getScales()).get(), stage);
}

/// Whether `op` cannot overflow with the inputs that it has.
static bool fitsByBounds(ScaledOpInterface op) {
  return fitsWithZeroPoint(getUnclampedBounds(op).getRange(), op.getOutput()) &&
         (!mayWrapUnscaled(op) || hasNarrowSums(op, {{}}));
}

//===----------------------------------------------------------------------===//
// Saturation, spelt out
//===----------------------------------------------------------------------===//

static Value shiftDown(Emitter &emit, Value value, int64_t amount) {
  return emit.wrapping(WrappingKind::Shr, value, emit.scalar(value, amount));
}

/// Clamps the second operand to what the first leaves room for.
static Value saturateSum(Emitter &emit, BinaryKind kind, Value a, Value b) {
  if (kind == Add && evaluateConstant(b))
    std::swap(a, b);
  auto getLimit = [&](BinaryKind extreme, int64_t limit) {
    Value part = combine(emit, extreme, a, kind == Add ? 0 : -1),
          end = emit.scalar(a, limit);
    return foldToConstant(emit, kind == Add
                                    ? combineInRange(emit, Sub, end, part)
                                    : combineInRange(emit, Sub, part, end));
  };
  Value low = kind == Add ? getLimit(Min, INT32_MIN) : getLimit(Max, INT32_MAX);
  Value high =
      kind == Add ? getLimit(Max, INT32_MAX) : getLimit(Min, INT32_MIN);
  return combineInRange(emit, kind, a,
                        combine(emit, Min, combine(emit, Max, b, low), high));
}

/// A sum that is then shifted has 33 bits. Half of it is the bits that both
/// operands have, and half of those in which they differ.
static Value shiftSum(Emitter &emit, BinaryKind kind, Value a, Value b,
                      uint32_t shift) {
  // The complement of `b` is `-b - 1`.
  if (kind == Sub)
    b = emit.bitwise(LogicKind::Xor, b, emit.scalar(b, -1));
  Value half = shiftDown(emit, emit.bitwise(LogicKind::Xor, a, b), 1);
  auto roundDown = [&] {
    return combineInRange(emit, Add, emit.bitwise(LogicKind::And, a, b), half);
  };
  auto roundUp = [&] {
    return combineInRange(emit, Sub, emit.bitwise(LogicKind::Or, a, b), half);
  };
  if (shift == 1)
    return kind == Add ? roundUp() : combine(emit, Add, roundDown(), 1);
  return emit.identity(kind == Add ? roundDown() : roundUp(),
                       Output::getPlain(32), {1, shift - 1});
}

/// Takes the low word of the product, and the product in units of 2^31. Unless
/// it overflows, the latter is 0, or is 1 or -1 and has the sign of the former.
static Value saturateProduct(Emitter &emit, Value a, Value b, uint32_t shift) {
  Value low = emit.wrapping(WrappingKind::Mul, a, b, shift);
  // The square of the least int32 would not fit, even in those units.
  Value coarse = combineInRange(emit, Mul, combine(emit, Max, a, -INT32_MAX), b,
                                shift + 31);
  Value excess = combineInRange(emit, Sub, combine(emit, Min, coarse, 2),
                                shiftDown(emit, low, 31));
  Value isOver =
      emit.compare(Predicate::Greater, excess, emit.scalar(excess, 1));
  Value isUnder =
      emit.compare(Predicate::Greater, emit.scalar(excess, 0), excess);
  return emit.select(isOver, emit.scalar(low, INT32_MAX),
                     emit.select(isUnder, emit.scalar(low, INT32_MIN), low));
}

/// Only the magnitude of the least int32 does not fit, and it is a constant.
static Value saturateMagnitude(Emitter &emit, Value value, hw::Scale scale,
                               const Output &output) {
  Value magnitude = assumeNoOverflow(
      emit.unary(UnaryKind::Abs, combine(emit, Max, value, -INT32_MAX),
                 Output::getPlain(32)));
  Value scaled = decompose::emitRescale(emit, magnitude, {{0, scale}}, output);
  Gain gain{1, scale, output.stage.rounding};
  int64_t largest =
      std::min<int64_t>(gain.apply(-int64_t(INT32_MIN)), INT32_MAX);
  if (gain.apply(INT32_MAX) >= largest)
    return scaled;
  return emit.select(
      emit.compare(Predicate::Equal, value, emit.scalar(value, INT32_MIN)),
      emit.scalar(value, largest), scaled);
}

/// For an op whose result is a plain int32.
static Value saturate(ScaledOpInterface op, Emitter &emit) {
  std::vector<hw::ChannelScale> channels = op.getScales();
  Output output{32, op.getOutput()};
  Value first = op->getOperand(0);
  uint32_t shift = channels.front().scale.shift;
  if (getWideKind(op) == Mul)
    return saturateProduct(emit, first, op->getOperand(1), shift);
  if (isWideSum(op))
    return shift == 0
               ? saturateSum(emit, *getWideKind(op), first, op->getOperand(1))
               : shiftSum(emit, *getWideKind(op), first, op->getOperand(1),
                          shift);

  if (isWideAbs(op))
    return saturateMagnitude(emit, first, channels.front().scale, output);

  // Any other op computes a value that fits, and then multiplies it.
  Value bare = first;
  if (!isa<IdentityOp, RescaleOp>(*op) || getBits(first) != 32) {
    auto biases = llvm::map_to_vector(channels, [](auto &channel) {
      return hw::ChannelScale{std::exchange(channel.bias, 0)};
    });
    ScaledOpInterface sums = rebuild(emit, op, Output::getPlain(32));
    sums.setScales(biases);
    bare = assumeNoOverflow(sums->getResult(0));
  }
  return decompose::emitRescale(emit, bare, channels, output);
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// Taking half a step away makes natural rounding round down, which the NPU can
/// do by itself.
static Value matchFloorShift(BinaryElementwiseOp op, Rewriter &emit) {
  uint32_t shift = op.getScale().shift;
  if (getWideKind(op) != Sub || shift == 0 || shift > 31 ||
      getShape(op.getLhs()) != getShape(op) ||
      getUniformValue(op.getRhs()) != int64_t(1) << (shift - 1))
    return {};
  Value shifted = shiftDown(emit, op.getLhs(), shift);
  Output output = getOutput(op);
  return output.bits == 32 && !output.stage.table
             ? shifted
             : assumeNoOverflow(emit.identity(shifted, output));
}

static Value avoidWrapping(ComputeOpInterface compute, Rewriter &emit) {
  auto op = dyn_cast<ScaledOpInterface>(*compute);
  if (!op || hasNoOverflow(op) || fitsByTypes(op, op.getOutput()))
    return {};
  Output output = getOutput(compute);
  bool isClamped = output.stage.getClampedBits(output.bits) < 32;
  // Such sums have been refused, unless their source has promised that they
  // fit.
  bool isPromised = mayHaveWideSums(op, op.getScales(), output) &&
                    (!isClamped || !hasNarrowSums(op, op.getScales()));
  if (isPromised || fitsByBounds(op))
    return assumeNoOverflow(rebuild(emit, op, output)->getResult(0));
  if (!isClamped)
    return saturate(op, emit);

  // This far out, a value is beyond any clamp, and has room for a zero point.
  constexpr int64_t limit = 1 << 30;
  Value wide = rebuild(emit, op, {32, {.rounding = output.stage.rounding}})
                   ->getResult(0);
  if (int32_t zeroPoint = output.stage.zeroPoint)
    wide = zeroPoint > 0 ? combine(emit, Min, wide, limit)
                         : combine(emit, Max, wide, -limit);
  return assumeNoOverflow(emit.identity(wide, output));
}

void u85::populateOverflowPatterns(RewriteSet &patterns) {
  patterns.add("match-floor-shift", matchFloorShift);
  patterns.addRequired("avoid-wrapping", avoidWrapping);
}
