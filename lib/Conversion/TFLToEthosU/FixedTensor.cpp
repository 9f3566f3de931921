//===- FixedTensor.cpp - The kernels' fixed point, on the NPU -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FixedTensor.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;
using enum BinaryKind;

Fixed tfl::getInverseRoot(Fixed half) {
  constexpr int64_t threeHalves = 3 << 27;
  // All that the first step computes from its guess is constant.
  Fixed r = (half * (1 << 28) - threeHalves / 8).times(-8);
  for (int step = 1; step < 5; ++step) {
    Fixed cube = (r * r * r).times(64);
    Fixed scaled = r * threeHalves;
    r = (scaled - half * cube).times(8);
  }
  return r * rootHalf;
}

Value tfl::getScaledInverseRoot(Emitter &emit, Operand x) {
  Fixed wide{&emit, widen(emit, x)};
  Fixed zeros = wide.countLeadingZeros();
  // Twice this gain's bits bring `x` up to [2^29, 2^31).
  Fixed gain = zeros.apply(Add, 0, 1).getHalfPower();
  Fixed root =
      getInverseRoot(wide.times(gain).apply(Mul, gain, 4)).apply(Mul, gain, 23);
  // Only 0 has 32 leading zeros, and so a count that rounds to 64.
  return (root + zeros.apply(Shr, 6).times(1 << 30)).value;
}
