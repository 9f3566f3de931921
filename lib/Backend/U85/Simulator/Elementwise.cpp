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
using namespace ethosu::u85;
using llvm::ArrayRef;
using llvm::Error;
using llvm::MutableArrayRef;

using Kind = OperationKind;

/// The data path between the scales has 32 bits.
static int64_t wrap(int64_t value) { return int32_t(value); }

/// Applies the input scales to `image`, which is the IFM or IFM2.
static void scaleInput(const KernelOperation &op, const RoundedScale &scale,
                       Image<int32_t> &image) {
  // The scaling units take nothing wider than int16, and a product bypasses
  // them.
  if (op.ifm.elementBytes > (op.ifm.isSigned ? 2 : 1) || op.kind == Kind::Mul)
    return;
  Scaler usual(scale);
  Scaler negative(op.kind == Kind::LeakyRelu ? op.ifm2Scale : scale);
  for (int32_t &value : image.values)
    value = value < 0 ? negative(value) : usual(value);
}

/// Reads `input` less its zero point, and scales it.
static Image<int32_t> loadInput(const Invocation &invocation,
                                const Operand &input,
                                const RoundedScale &scale) {
  Image<int32_t> image({1, 1, 1});
  if (input.storage == Storage::None)
    image.values = {invocation.op.scalar - input.zeroPoint};
  else
    image = loadImage<int32_t>(invocation.memory, input);
  scaleInput(invocation.op, scale, image);
  return image;
}

static Error checkDivision(ArrayRef<int64_t> dividends,
                           ArrayRef<int64_t> divisors) {
  for (auto [a, b] : llvm::zip_equal(dividends, divisors))
    if (b == 0 || (a == INT32_MIN && b == -1))
      return violation("unproven", "{0} is divided by {1}", a, b);
  return Error::success();
}

/// Replaces each element of `lhs` by the scaled result for it and `rhs`.
static void compute(const KernelOperation &op, MutableArrayRef<int64_t> lhs,
                    ArrayRef<int64_t> rhs) {
  auto unscaled = [&](auto function) {
    for (size_t i = 0; i < lhs.size(); ++i)
      lhs[i] = function(lhs[i], rhs[i]);
  };
  auto scaled = [&, scale = Scaler(op.ofmScale)](auto function) {
    unscaled([&](int64_t a, int64_t b) { return scale(wrap(function(a, b))); });
  };
  // True is all ones.
  auto compare = [&](auto predicate) {
    scaled([&](int64_t a, int64_t b) { return predicate(a, b) ? -1 : 0; });
  };
  auto bits = llvm::maskTrailingOnes<uint64_t>(8 * op.ifm.elementBytes);

  switch (op.kind) {
  case Kind::LeakyRelu:
    return scaled([](int64_t a, int64_t) { return a; });
  case Kind::Abs:
    return scaled([](int64_t a, int64_t) { return std::abs(a); });
  case Kind::Clz:
    return scaled([](uint32_t a, int64_t) { return llvm::countl_zero(a); });
  case Kind::Not:
    return scaled([](int64_t a, int64_t) { return ~a; });
  case Kind::Mul:
    if (op.ifm.elementBytes < 4)
      return scaled(std::multiplies());
    // The product of 32-bit inputs keeps its 64 bits, and is only shifted.
    return unscaled([shift = Scaler({1, op.ofmScale.shift}, op.ofmScale)](
                        int64_t a, int64_t b) { return shift(a * b); });
  case Kind::Add:
    return scaled(std::plus());
  case Kind::Sub:
    return scaled(std::minus());
  case Kind::Min:
    return scaled(std::ranges::min);
  case Kind::Max:
    return scaled(std::ranges::max);
  case Kind::Shr:
    return unscaled([&](int64_t a, uint32_t b) {
      return Scaler({1, b % 32}, op.ofmScale)(a);
    });
  case Kind::Shl:
    return unscaled(
        [&](uint64_t a, uint32_t b) { return (a << b % 32) & bits; });
  case Kind::Lsr:
    return unscaled(
        [&](uint64_t a, uint32_t b) { return (a & bits) >> b % 32; });
  case Kind::Div:
    return unscaled(std::divides());
  case Kind::Equal:
    return compare(std::equal_to());
  case Kind::NotEqual:
    return compare(std::not_equal_to());
  case Kind::GreaterEqual:
    return compare(std::greater_equal());
  case Kind::Greater:
    return compare(std::greater());
  case Kind::And:
    return scaled(std::bit_and());
  case Kind::Or:
    return scaled(std::bit_or());
  case Kind::Xor:
    return scaled(std::bit_xor());
  case Kind::AndNot:
    return scaled([](int64_t a, int64_t b) { return a & ~b; });
  default:
    llvm_unreachable("not an elementwise operation");
  }
}

Error u85::runElementwise(const Invocation &invocation) {
  const KernelOperation &op = invocation.op;
  Image<int32_t> first = loadInput(invocation, op.ifm, op.ifmScale);
  Image<int32_t> second = isBinary(op.kind)
                              ? loadInput(invocation, op.ifm2, op.ifm2Scale)
                              : Image<int32_t>({1, 1, 1});
  std::vector<int64_t> lhs(op.shape.width * op.shape.depth), rhs(lhs.size());
  for (int64_t y = 0; y < op.shape.height; ++y) {
    broadcastRow(first, y, op.shape, lhs);
    broadcastRow(second, y, op.shape, rhs);
    if (op.kind == Kind::Div)
      if (Error error = checkDivision(lhs, rhs))
        return error;
    compute(op, lhs, rhs);
    if (Error error = writeOutputRow(invocation, y, lhs))
      return error;
  }
  return Error::success();
}
