//===- Arithmetic.cpp - Arithmetic in 32 bits -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Annotations.h"

using namespace mlir;
using namespace ethosu;

int64_t ethosu::applyScale(int64_t value, hw::Scale scale,
                           hw::Rounding rounding) {
  __int128 product = __int128(value) * scale.multiplier;
  __int128 unit = __int128(1) << scale.shift;
  // TFLite first rounds to 31 fewer bits, which moves the ties by half of that.
  if (rounding == hw::Rounding::TFL && scale.shift > 31)
    product += product < 0 ? -(1 << 30) : 1 << 30;
  product = rounding == hw::Rounding::Truncate
                ? product / unit
                : (product + (unit >> 1)) >> scale.shift;
  return std::clamp<__int128>(product, INT64_MIN / 2, INT64_MAX / 2);
}

int64_t ethosu::evaluate(int64_t value, hw::Scale scale, const Output &output) {
  const OutputStage &stage = output.stage;
  auto [min, max] = stage.getClamp(output.bits);
  int64_t clamped = std::clamp(
      applyScale(value, scale, stage.rounding) + stage.zeroPoint, min, max);
  if (!stage.table)
    return clamped;
  int64_t index = clamped - IntRange::get(8, stage.isUnsigned).min;
  return stage.table.getValues<APInt>()[index].getSExtValue();
}

Gain Gain::get(int64_t factor, hw::Scale scale, hw::Rounding rounding) {
  int64_t product = factor * scale.multiplier, whole = product >> scale.shift;
  if (whole << scale.shift == product && whole <= INT32_MAX)
    return {whole};
  return {factor, scale, rounding};
}

int64_t Gain::apply(int64_t value) const {
  return applyScale(value * factor, scale, rounding);
}

Gain ethosu::getGain(BinaryElementwiseOp op, unsigned index) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  if (!scaling)
    return {};
  if (scaling.getMode() == hw::OperandScaling::Factors)
    return {index == 0 ? scaling.getFirst() : scaling.getSecond()};
  unsigned headroom = getHeadroom(getBits(op.getLhs()));
  if ((index == 0) != (scaling.getMode() == hw::OperandScaling::ScaleA))
    return {1 << (headroom - 1)};
  // A larger shift would leave no more of the operand than this one does.
  return Gain::get(
      1 << headroom,
      {scaling.getFirst(), std::min(scaling.getSecond() + headroom, 63u)},
      hw::Rounding::TFL);
}

bool ethosu::allowsWideSums(ArrayRef<hw::ChannelScale> channels,
                            const Output &output) {
  return output.stage.rounding == hw::Rounding::Natural &&
         llvm::all_of(channels, [](const hw::ChannelScale &channel) {
           return llvm::isUInt<15>(channel.scale.multiplier);
         });
}

Value ethosu::widen(Emitter &emit, Operand input) {
  if (getBits(input.value) == 32)
    return input.value;
  return emit.identity(input, Output::getPlain(32));
}

Value ethosu::combine(Emitter &emit, BinaryKind kind, Value lhs, Value rhs,
                      uint32_t shift) {
  return emit.binary(kind, lhs, rhs, Output::getPlain(32), {1, shift});
}

Value ethosu::combine(Emitter &emit, BinaryKind kind, Value lhs, int64_t rhs,
                      uint32_t shift) {
  return combine(emit, kind, lhs, emit.scalar(lhs, rhs), shift);
}

Value ethosu::assumeNoOverflow(Value result) {
  result.getDefiningOp()->setDiscardableAttr(
      noOverflowAttrName, UnitAttr::get(result.getContext()));
  return result;
}

bool ethosu::hasNoOverflow(Operation *op) {
  return bool(op->getDiscardableAttr(noOverflowAttrName));
}

bool ethosu::keepsWithinInt32(ArrayRef<hw::ChannelScale> channels,
                              const OutputStage &stage) {
  // Halving leaves room for any zero point.
  uint64_t room = stage.zeroPoint == 0 ? 1 : 2;
  return llvm::all_of(channels, [&](const hw::ChannelScale &channel) {
    return room * channel.scale.multiplier <= uint64_t(1)
                                                  << channel.scale.shift;
  });
}

Value ethosu::addLong(Emitter &emit, Value lhs, Value rhs) {
  constexpr int64_t numDigits = 4;
  auto getDigit = [&](Value value, int64_t index) {
    Value digits = emit.bitcast(value, {getNumElements(value), numDigits}, 16);
    return Operand(emit.reshape(emit.slice(digits, 1, {index, index + 1}),
                                getShape(value)),
                   0, /*isUnsigned=*/true);
  };
  SmallVector<Value> digits;
  Value sum;
  for (int64_t index = 0; index < numDigits; ++index) {
    Operand first = getDigit(lhs, index), second = getDigit(rhs, index);
    Value own =
        emit.binary(BinaryKind::Add, first, second, Output::getPlain(32));
    sum = sum ? combineInRange(
                    emit, BinaryKind::Add, own,
                    emit.wrapping(WrappingKind::Shr, sum, emit.scalar(sum, 16)))
              : own;
    digits.push_back(
        emit.reshape(emit.cast(sum, 16), {getNumElements(sum), 1}));
  }
  return emit.bitcast(emit.concat(digits, 1), getShape(sum), 64);
}

Value ethosu::getSigns(Emitter &emit, Value value) {
  // Taking half a step away first makes natural rounding round down.
  return combine(emit, BinaryKind::Sub, value, 1 << 30, 31);
}
