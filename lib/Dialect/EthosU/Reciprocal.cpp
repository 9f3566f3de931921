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
  // For any `d` that it may be given, `r` stays within 2^30.
  Value r = combineInRange(emit, Add, combineInRange(emit, Mul, d, slope, 31),
                           intercept);
  for (int step = 0; step < numSteps; ++step) {
    Value product = combineInRange(emit, Mul, r, d, 31);
    Value error = combineInRange(emit, Sub, emit.scalar(r, one), product);
    Value correction = combineInRange(emit, Mul, r, error, 31);
    r = combineInRange(emit, Add, r, combineInRange(emit, Mul, correction, 4));
  }
  return r;
}
