//===- Activations.cpp - Functions of 16-bit values -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Activations.h"

#include "Violation.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
namespace endian = llvm::support::endian;

/// The points that TFLite's int16 kernels interpolate: 65536 * sigmoid(i / 24),
/// each nudged to balance the error of the chords, so that no formula gives
/// them. Arm's compiler expects the NPU to agree with those kernels.
static constexpr uint16_t sigmoidPoints[256] = {
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498,
    40149, 40794, 41432, 42064, 42688, 43304, 43912, 44511, 45102, 45683, 46255,
    46817, 47369, 47911, 48443, 48964, 49475, 49975, 50464, 50942, 51409, 51865,
    52311, 52745, 53169, 53581, 53983, 54374, 54755, 55125, 55485, 55834, 56174,
    56503, 56823, 57133, 57433, 57724, 58007, 58280, 58544, 58800, 59048, 59288,
    59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110, 61279, 61441,
    61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886,
    62990, 63090, 63186, 63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835,
    63903, 63968, 64030, 64090, 64148, 64204, 64257, 64308, 64357, 64405, 64450,
    64494, 64536, 64576, 64614, 64652, 64687, 64721, 64754, 64786, 64816, 64845,
    64873, 64900, 64926, 64950, 64974, 64997, 65019, 65039, 65060, 65079, 65097,
    65115, 65132, 65149, 65164, 65179, 65194, 65208, 65221, 65234, 65246, 65258,
    65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360,
    65367, 65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425,
    65429, 65433, 65438, 65442, 65445, 65449, 65453, 65456, 65459, 65462, 65465,
    65468, 65471, 65474, 65476, 65479, 65481, 65483, 65485, 65488, 65489, 65491,
    65493, 65495, 65497, 65498, 65500, 65501, 65503, 65504, 65505, 65507, 65508,
    65509, 65510, 65511, 65512, 65513, 65514, 65515, 65516, 65517, 65517, 65518,
    65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524, 65525,
    65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529,
    65529, 65529, 65530, 65530, 65530, 65530, 65531, 65531, 65531, 65531, 65531,
    65532, 65532, 65532, 65532, 65532, 65532, 65533, 65533, 65533, 65533, 65533,
    65533, 65533, 65533, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534,
    65534, 65534, 65535};

llvm::ArrayRef<uint16_t> sim::getSigmoidPoints() { return sigmoidPoints; }

/// Interpolates the points at `position`, which has `bits` fractional bits, as
/// the result has. Returns nothing from the last point on.
static std::optional<int64_t> interpolateSigmoid(int64_t position,
                                                 unsigned bits) {
  int64_t index = position >> bits;
  if (index + 1 >= std::ssize(sigmoidPoints))
    return std::nullopt;
  int64_t base = sigmoidPoints[index];
  int64_t fraction = position - (index << bits);
  return (base << bits) + fraction * (sigmoidPoints[index + 1] - base);
}

int64_t sim::applyTanh(int64_t value) {
  // tanh(x) = 2 * sigmoid(2 * x) - 1, and it is odd.
  int64_t sigmoid =
      interpolateSigmoid(std::abs(value), 8).value_or(0xFFFF << 8);
  int64_t magnitude = (sigmoid - (1 << 23) + (1 << 7)) >> 8;
  return value >= 0 ? magnitude : -magnitude;
}

int64_t sim::applySigmoid(int64_t value) {
  int64_t sigmoid =
      interpolateSigmoid(std::abs(value), 9).value_or(0x7FFF << 10);
  int64_t upper = (sigmoid + (1 << 9)) >> 10;
  // sigmoid(-x) = 1 - sigmoid(x).
  return value >= 0 ? upper : (1 << 15) - upper;
}

llvm::Error sim::interpolate(llvm::ArrayRef<uint8_t> table,
                             llvm::MutableArrayRef<int64_t> indices) {
  for (int64_t &value : indices) {
    int64_t entry = value >> 7;
    int16_t base = endian::read16le(&table[4 * entry]);
    int16_t slope = endian::read16le(&table[4 * entry + 2]);
    value = base + ((slope * (value & 127) + 64) >> 7);
    if (!llvm::isInt<16>(value))
      return violation("unproven",
                       "entry {0} of the table interpolates to {1}, which "
                       "leaves 16 bits",
                       entry, value);
  }
  return llvm::Error::success();
}
