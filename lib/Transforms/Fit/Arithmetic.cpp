//===- Arithmetic.cpp - Arithmetic in 32 bits -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fit.h"

#include <map>

using namespace mlir;
using namespace ethosu;

Value fit::widen(Emitter &emit, Operand input) {
  unsigned bits = getBits(input.value);
  if (bits == 32)
    return input.value;
  auto getScalar = [&](int64_t value) {
    return Operand(emit.scalar(input.value, value), 0, input.isUnsigned);
  };
  if (bits == 16 && input.zeroPoint != 0)
    return emit.binary(BinaryKind::Sub, {input.value, 0, input.isUnsigned},
                       getScalar(input.zeroPoint), Output::getPlain(32));
  return emit.binary(BinaryKind::Mul, input, getScalar(1),
                     Output::getPlain(32));
}

Value fit::combine(Emitter &emit, BinaryKind kind, Value lhs, Value rhs,
                   uint32_t shift) {
  return emit.binary(kind, lhs, rhs, Output::getPlain(32), {1, shift});
}

Value fit::combine(Emitter &emit, BinaryKind kind, Value lhs, int64_t rhs,
                   uint32_t shift) {
  return combine(emit, kind, lhs, emit.scalar(lhs, rhs), shift);
}

/// An int32 constant that broadcasts along the last axis.
static Value getChannelConstant(Emitter &emit, ArrayRef<int64_t> values) {
  if (llvm::all_equal(values))
    values = values.take_front();
  return emit.constant(std::ssize(values), 32, values);
}

Value fit::rescale(Emitter &emit, Value sums,
                   ArrayRef<hw::ChannelScale> channels, const Output &output) {
  auto biases = llvm::map_to_vector(channels, [](auto &c) { return c.bias; });
  if (llvm::any_of(biases, [](int64_t bias) { return bias != 0; }))
    sums =
        combine(emit, BinaryKind::Add, sums, getChannelConstant(emit, biases));

  // A multiplication has one shift, so each shift takes its own, by zero for
  // the other channels.
  std::map<uint32_t, SmallVector<int64_t>> multipliers;
  for (auto [index, channel] : llvm::enumerate(channels))
    multipliers.try_emplace(channel.scale.shift, channels.size(), 0)
        .first->second[index] = channel.scale.multiplier;

  Output wide{32, {.rounding = output.stage.rounding}};
  Value total;
  for (auto [index, entry] : llvm::enumerate(multipliers)) {
    Value product = emit.binary(
        BinaryKind::Mul, sums, getChannelConstant(emit, entry.second),
        multipliers.size() == 1 ? output : wide, {1, entry.first});
    bool isLast = index + 1 == multipliers.size();
    total = total ? emit.binary(BinaryKind::Add, total, product,
                                isLast ? output : wide)
                  : product;
  }
  return total;
}

hw::Scale fit::getAwayScale(int64_t count) {
  uint32_t shift = 30 + llvm::Log2_64(count);
  return {static_cast<uint32_t>((int64_t(1) << shift) / count + 1), shift};
}
