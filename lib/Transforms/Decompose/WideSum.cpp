//===- WideSum.cpp - Sums of 48 bits --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WideSum.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using enum BinaryKind;

constexpr uint32_t lowBits = 16;

std::optional<int64_t>
decompose::getBiasOfWideSums(ArrayRef<hw::ChannelScale> channels,
                             const Output &output) {
  if (!allowsWideSums(channels, output))
    return std::nullopt;
  int64_t bias = 0;
  for (const hw::ChannelScale &channel : channels)
    bias = std::max(bias, std::abs(channel.bias));
  return bias;
}

std::pair<Value, Value> decompose::splitBits(Emitter &emit, Value value,
                                             uint32_t bits) {
  Value upper = combine(emit, Shr, value, bits);
  return {upper, combine(emit, Sub, value,
                         combine(emit, Mul, upper, int64_t(1) << bits))};
}

/// The sum is `2^shift * whole + rest`, and only `rest` has to be rounded. A
/// multiplication keeps all 64 bits of its product until then.
Value decompose::rescaleByteSums(Emitter &emit, Value low, Value high,
                                 hw::Scale scale, const Output &output) {
  auto [whole, fraction] = splitBits(emit, high, scale.shift - 8);
  Value rest = combine(emit, Add, combine(emit, Mul, fraction, 256), low);
  return emit.binary(Add, combine(emit, Mul, whole, scale.multiplier),
                     combine(emit, Mul, rest, scale.multiplier, scale.shift),
                     output);
}

void WideSum::add(Value term, unsigned position) {
  auto [upper, lower] = splitBits(emit, term, lowBits - position);
  if (position != 0)
    lower = combine(emit, Mul, lower, int64_t(1) << position);
  high = high ? combine(emit, Add, high, upper) : upper;
  low = low ? combine(emit, Add, low, lower) : lower;
}

void WideSum::carry() { add(std::exchange(low, nullptr), 0); }

void WideSum::lowerNegatives() {
  // Saturation keeps the sign.
  Value sum = combine(emit, Add, combine(emit, Mul, high, 1 << lowBits), low);
  low = combine(emit, Add, low, getSigns(emit, sum));
}

/// `value * (factors << shift) + rest`.
static Value multiplyAdd(Emitter &emit, Value value, ArrayRef<int64_t> factors,
                         uint32_t shift, Value rest, const Output &output) {
  auto multiply = [&](int64_t sign, uint32_t halvings) {
    auto shifted = llvm::map_to_vector(
        factors, [&](int64_t factor) { return sign * (factor << shift); });
    return combine(emit, Mul, value, getChannelConstant(emit, shifted),
                   halvings);
  };
  if (output.bits < 32)
    return emit.binary(Add, multiply(1, 0), rest, output);
  // The product may leave 32 bits although the result does not.
  rest = combine(emit, Add, multiply(1, 1), rest);
  return emit.binary(Sub, rest, multiply(-1, 1), output);
}

Value WideSum::scale(ArrayRef<int64_t> multipliers, uint32_t shift,
                     const Output &output) {
  auto multiply = [&](Value value, uint32_t right = 0) {
    return combine(emit, Mul, value, getChannelConstant(emit, multipliers),
                   right);
  };
  auto floor = [&](Value value, uint32_t right) {
    return combine(emit, Sub, value, int64_t(1) << (right - 1), right);
  };
  if (shift <= lowBits)
    return multiplyAdd(emit, high, multipliers, lowBits - shift,
                       multiply(low, shift), output);

  // Bits below the one that rounds count only through their carry.
  constexpr uint32_t digitBits = 15;
  shift -= lowBits;
  auto [top, middle] = splitBits(emit, high, std::min(shift, digitBits));
  Value carried = floor(multiply(low), lowBits);
  if (shift <= digitBits)
    return multiplyAdd(emit, top, multipliers, 0,
                       combine(emit, Add, multiply(middle), carried, shift),
                       output);
  carried = floor(combine(emit, Add, multiply(middle), carried), digitBits);
  return emit.binary(Add, multiply(top), carried, output,
                     {1, shift - digitBits});
}

Value WideSum::rescale(ArrayRef<hw::ChannelScale> channels,
                       const Output &output) {
  auto addBias = [&](Value &part, auto select) {
    auto biases = llvm::map_to_vector(
        channels, [&](const auto &channel) { return select(channel.bias); });
    if (llvm::any_of(biases, [](int64_t bias) { return bias != 0; }))
      part = combine(emit, Add, part, getChannelConstant(emit, biases));
  };
  addBias(high, [](int64_t bias) { return bias >> lowBits; });
  addBias(low, [](int64_t bias) { return bias & ((1 << lowBits) - 1); });
  carry();
  return scaleByShifts(
      emit, channels, output,
      [&](ArrayRef<int64_t> multipliers, uint32_t shift, const Output &stage) {
        return scale(multipliers, shift, stage);
      });
}
