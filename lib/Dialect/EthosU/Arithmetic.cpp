//===- Arithmetic.cpp - Arithmetic in 32 bits -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include <map>

using namespace mlir;
using namespace ethosu;

int64_t ethosu::evaluate(int64_t value, hw::Scale scale, const Output &output) {
  const OutputStage &stage = output.stage;
  __int128 product = __int128(value) * scale.multiplier;
  if (stage.rounding == hw::Rounding::TFL && scale.shift > 31)
    product += product < 0 ? -(1 << 30) : 1 << 30;
  product = (product + (__int128(1) << scale.shift >> 1)) >> scale.shift;
  auto [min, max] = stage.getClamp(output.bits);
  int64_t clamped = std::clamp<__int128>(product + stage.zeroPoint, min, max);
  if (!stage.table)
    return clamped;
  int64_t index = clamped - IntRange::get(8, stage.isUnsigned).min;
  return stage.table.getValues<APInt>()[index].getSExtValue();
}

int64_t ethosu::scaleOperand(BinaryElementwiseOp op, unsigned index,
                             int64_t value) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  if (!scaling)
    return value;
  if (scaling.getMode() == hw::OperandScaling::Factors)
    return value * (index == 0 ? scaling.getFirst() : scaling.getSecond());
  unsigned headroom = getHeadroom(getBits(op.getLhs()));
  if ((index == 0) != (scaling.getMode() == hw::OperandScaling::ScaleA))
    return value << (headroom - 1);
  return evaluate(value << headroom,
                  {scaling.getFirst(), scaling.getSecond() + headroom},
                  {32, {.rounding = hw::Rounding::TFL}});
}

Value ethosu::emitScaled(Emitter &emit, Operand input, const Output &output,
                         hw::Scale scale) {
  auto getScalar = [&](int64_t value) {
    return Operand(emit.scalar(input.value, value), 0, input.isUnsigned);
  };
  if (hasWideZeroPoint(input))
    return emit.binary(BinaryKind::Sub, {input.value, 0, input.isUnsigned},
                       getScalar(input.zeroPoint), output, scale);
  return emit.binary(BinaryKind::Mul, input, getScalar(1), output, scale);
}

Value ethosu::widen(Emitter &emit, Operand input) {
  if (getBits(input.value) == 32)
    return input.value;
  return emitScaled(emit, input, Output::getPlain(32), {});
}

Value ethosu::combine(Emitter &emit, BinaryKind kind, Value lhs, Value rhs,
                      uint32_t shift) {
  return emit.binary(kind, lhs, rhs, Output::getPlain(32), {1, shift});
}

Value ethosu::combine(Emitter &emit, BinaryKind kind, Value lhs, int64_t rhs,
                      uint32_t shift) {
  return combine(emit, kind, lhs, emit.scalar(lhs, rhs), shift);
}

Value ethosu::getSigns(Emitter &emit, Value value) {
  // Taking half a step away first makes natural rounding round down.
  return combine(emit, BinaryKind::Sub, value, 1 << 30, 31);
}

Value ethosu::getChannelConstant(Emitter &emit, ArrayRef<int64_t> values) {
  if (llvm::all_equal(values))
    return emit.constant({}, 32, values);
  return emit.constant(std::ssize(values), 32, values);
}

Value ethosu::scaleByShifts(
    Emitter &emit, ArrayRef<hw::ChannelScale> channels, const Output &output,
    function_ref<Value(ArrayRef<int64_t>, uint32_t, const Output &)> scale) {
  std::map<uint32_t, SmallVector<int64_t>> multipliers;
  for (auto [index, channel] : llvm::enumerate(channels))
    multipliers.try_emplace(channel.scale.shift, channels.size(), 0)
        .first->second[index] = channel.scale.multiplier;

  Output wide{32, {.rounding = output.stage.rounding}};
  Value total;
  for (auto [index, entry] : llvm::enumerate(multipliers)) {
    Value product = scale(entry.second, entry.first,
                          multipliers.size() == 1 ? output : wide);
    bool isLast = index + 1 == multipliers.size();
    total = total ? emit.binary(BinaryKind::Add, total, product,
                                isLast ? output : wide)
                  : product;
  }
  return total;
}

Value ethosu::rescale(Emitter &emit, Value sums,
                      ArrayRef<hw::ChannelScale> channels,
                      const Output &output) {
  auto biases = llvm::map_to_vector(channels, [](auto &c) { return c.bias; });
  if (llvm::any_of(biases, [](int64_t bias) { return bias != 0; }))
    sums =
        combine(emit, BinaryKind::Add, sums, getChannelConstant(emit, biases));
  return scaleByShifts(
      emit, channels, output,
      [&](ArrayRef<int64_t> multipliers, uint32_t shift, const Output &stage) {
        return emit.binary(BinaryKind::Mul, sums,
                           getChannelConstant(emit, multipliers), stage,
                           {1, shift});
      });
}
