//===- Reciprocal.cpp - Fixed-point reciprocals ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reciprocal.h"
#include "Arithmetic.h"

using namespace mlir;
using namespace ethosu;

/// The first guess is the line `48/17 - 32/17 * x`.
constexpr int64_t intercept = 1515870810, slope = -1010580540;
constexpr int64_t one = 1 << 29;
constexpr int numSteps = 3;

int64_t ethosu::getReciprocal(int64_t d) {
  auto multiply = [](int64_t a, int64_t b) {
    return (a * b + (1 << 30)) >> 31;
  };
  int64_t r = multiply(d, slope) + intercept;
  for (int step = 0; step < numSteps; ++step)
    r += 4 * multiply(r, one - multiply(r, d));
  return r;
}

Value ethosu::emitReciprocal(Emitter &emit, Value d) {
  using enum BinaryKind;
  Value r = combine(emit, Add, combine(emit, Mul, d, slope, 31), intercept);
  for (int step = 0; step < numSteps; ++step) {
    Value product = combine(emit, Mul, r, d, 31);
    Value error = combine(emit, Sub, emit.scalar(r, one), product);
    Value correction = combine(emit, Mul, r, error, 31);
    r = combine(emit, Add, r, combine(emit, Mul, correction, 4));
  }
  return r;
}
