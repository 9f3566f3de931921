//===- Elementwise.cpp - Elementwise operations ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Backend/Common/Simulator/Violation.h"
#include "Kernels.h"
#include "llvm/ADT/bit.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::ArrayRef;
using llvm::Error;
using llvm::MutableArrayRef;

static Image<int32_t> loadSecondInput(const Invocation &invocation) {
  const KernelOperation &op = invocation.op;
  if (op.hasIfm2Tensor())
    return loadImage<int32_t>(invocation.memory, op.ifm2);
  Image<int32_t> image({1, 1, 1});
  if (op.scalar)
    image.values[0] = *op.scalar - op.ifm2.zeroPoint;
  return image;
}

/// Brings the operands of an addition or a subtraction to one scale.
static void scaleOperands(const KernelOperation &op, MutableArrayRef<int64_t> a,
                          MutableArrayRef<int64_t> b) {
  if (op.operandScaling == hw::OperandScaling::Factors) {
    for (int64_t &value : a)
      value *= op.operandScale.multiplier;
    for (int64_t &value : b)
      value *= op.factorB;
    return;
  }
  if (op.operandScaling == hw::OperandScaling::ScaleB)
    std::swap(a, b);
  unsigned headroom = op.ifm.elementBytes == 1 ? 20 : 15;
  hw::Scale scale{op.operandScale.multiplier, op.operandScale.shift + headroom};
  for (int64_t &value : a)
    value = applyScale(value << headroom, scale, op.operandRounding);
  for (int64_t &value : b)
    value <<= headroom - 1;
}

static Error checkShifts(OperationKind kind, ArrayRef<int64_t> values,
                         ArrayRef<int64_t> amounts) {
  for (auto [value, amount] : llvm::zip_equal(values, amounts)) {
    if (amount < 0 || amount > 31)
      return violation("unproven", "a shift by {0} is outside 0..31", amount);
    if (kind == OperationKind::Shl && !llvm::isInt<32>(value << amount))
      return violation("unproven", "{0} << {1} overflows 32 bits", value,
                       amount);
  }
  return Error::success();
}

/// Replaces `lhs` by the result of `op`, whose operands are already scaled.
static void combine(const KernelOperation &op, MutableArrayRef<int64_t> lhs,
                    ArrayRef<int64_t> rhs) {
  hw::Scale ofmScale = op.ofmScale.value_or(hw::Scale());
  // With 32-bit operands the NPU applies only the shift.
  if (op.ifm.elementBytes == 4)
    ofmScale.multiplier = 1;
  auto scale = [ofmScale, rounding = op.rounding](int64_t value) {
    return applyScale(value, ofmScale, rounding);
  };
  auto apply = [&](auto function) {
    std::transform(lhs.begin(), lhs.end(), rhs.begin(), lhs.begin(), function);
  };
  switch (op.kind) {
  case OperationKind::Mul:
    return apply([&](int64_t a, int64_t b) { return scale(a * b); });
  case OperationKind::Add:
    return apply([&](int64_t a, int64_t b) { return scale(a + b); });
  case OperationKind::Sub:
    return apply([&](int64_t a, int64_t b) { return scale(a - b); });
  case OperationKind::Min:
    return apply([](int64_t a, int64_t b) { return std::min(a, b); });
  case OperationKind::Max:
    return apply([](int64_t a, int64_t b) { return std::max(a, b); });
  case OperationKind::Shr:
    return apply([&](int64_t a, int64_t b) {
      return applyScale(a, {1, uint32_t(b)}, op.rounding);
    });
  case OperationKind::Shl:
    return apply([](int64_t a, int64_t b) { return a << b; });
  case OperationKind::LeakyRelu:
    return apply([&](int64_t a, int64_t) { return a < 0 ? scale(a) : a; });
  case OperationKind::Abs:
    return apply([&](int64_t a, int64_t) { return scale(std::abs(a)); });
  case OperationKind::Clz:
    return apply([](int64_t a, int64_t) {
      return llvm::countl_zero(static_cast<uint32_t>(a));
    });
  default:
    llvm_unreachable("not an elementwise operation");
  }
}

Error u55::runElementwise(const Invocation &invocation) {
  const KernelOperation &op = invocation.op;
  Image<int32_t> imageA = loadImage<int32_t>(invocation.memory, op.ifm);
  Image<int32_t> imageB = loadSecondInput(invocation);
  if (op.reversed)
    std::swap(imageA, imageB);

  hw::Shape shape = op.ofm.shape;
  std::vector<int64_t> a(shape.width * shape.depth), b(a.size());
  for (int64_t y = 0; y < shape.height; ++y) {
    broadcastRow(imageA, y, shape, a);
    broadcastRow(imageB, y, shape, b);
    if (op.kind == OperationKind::Add || op.kind == OperationKind::Sub)
      scaleOperands(op, a, b);
    if (op.kind == OperationKind::Shr || op.kind == OperationKind::Shl)
      if (Error error = checkShifts(op.kind, a, b))
        return error;
    combine(op, a, b);
    if (Error error = writeOutputRow(invocation, y, a))
      return error;
  }
  return Error::success();
}
